# The libraries as they are installed. They are made of the objects of the build's own, so nothing is compiled twice.

function(_halokit_add_objects library)
  foreach(part IN LISTS ARGN)
    get_target_property(generated ${part} SOURCES)
    list(FILTER generated INCLUDE REGEX [.]o$)
    target_sources(${library} PRIVATE $<TARGET_OBJECTS:${part}> ${generated})
    add_dependencies(${library} ${part})
  endforeach()
endfunction()

function(_halokit_package_library library kind export_name file_name)
  add_library(${library} ${kind})
  set(folder ${PROJECT_BINARY_DIR}/${CMAKE_INSTALL_LIBDIR})
  set_target_properties(${library} PROPERTIES EXPORT_NAME ${export_name} OUTPUT_NAME ${file_name} LINKER_LANGUAGE CXX
                                              ARCHIVE_OUTPUT_DIRECTORY ${folder} LIBRARY_OUTPUT_DIRECTORY ${folder})
  target_include_directories(${library} INTERFACE $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
  # The headers need only C++17, but a project that names no standard may count on getting C++20.
  target_compile_features(${library} INTERFACE cxx_std_$<IF:$<STREQUAL:$<TARGET_PROPERTY:CXX_STANDARD>,17>,17,20>)
  target_link_libraries(${library} PRIVATE Threads::Threads ${CMAKE_DL_LIBS})
  if(kind STREQUAL SHARED)
    target_link_libraries(${library} PRIVATE fmt::fmt)
    set(exports ${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
    target_link_options(${library} PRIVATE LINKER:--version-script=${exports},--no-undefined,-Bsymbolic-functions)
    set_target_properties(${library} PROPERTIES VERSION ${PROJECT_VERSION} LINK_DEPENDS ${exports} INSTALL_RPATH $ORIGIN
                                                SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR})
  endif()
endfunction()

_halokit_package_library(halokit_static STATIC halokit halokit)
_halokit_package_library(halokit_shared SHARED shared halokit)
_halokit_package_library(halokit_io_static STATIC io halokit_io)
_halokit_package_library(halokit_io_shared SHARED io_shared halokit_io)
foreach(kind static shared)
  # Halide's runtime comes last, since the library replaces some of its weak functions.
  _halokit_add_objects(halokit_${kind} halokit halokit_kernels)
  _halokit_add_objects(halokit_io_${kind} halokit_io)
  target_link_libraries(halokit_io_${kind} PUBLIC halokit_${kind} PRIVATE JPEG::JPEG PNG::PNG TIFF::TIFF ZLIB::ZLIB
                        $<BUILD_INTERFACE:${PUGIXML_LIBRARY}> $<INSTALL_INTERFACE:pugixml>
                        $<BUILD_INTERFACE:${SNDFILE_LIBRARY}> $<INSTALL_INTERFACE:sndfile>)
endforeach()

add_library(halokit_fmt_functions OBJECT fmt_functions.cpp)
target_link_libraries(halokit_fmt_functions PRIVATE fmt::fmt-header-only)
target_compile_options(halokit_fmt_functions PRIVATE -O0 $<$<CXX_COMPILER_ID:GNU>:-fno-gnu-unique>)
_halokit_add_objects(halokit_static halokit_fmt_functions)

set(config ${CMAKE_INSTALL_LIBDIR}/cmake/halokit)
install(TARGETS halokit_static halokit_shared halokit_io_shared EXPORT halokit COMPONENT library)
install(TARGETS halokit_io_static EXPORT halokit_io COMPONENT library)
foreach(targets halokit halokit_io)
  install(EXPORT ${targets} FILE ${targets}Targets.cmake NAMESPACE halokit:: DESTINATION ${config} COMPONENT library)
endforeach()
install(DIRECTORY ../include/halokit TYPE INCLUDE COMPONENT library)
install(FILES ${PROJECT_SOURCE_DIR}/LICENSE ${PROJECT_SOURCE_DIR}/NOTICE.md TYPE DOC COMPONENT library)

# For Halide programs of one's own: the definitions, and the chain with its schedule.
set(halide_headers ${CMAKE_INSTALL_INCLUDEDIR}/halokit-halide)
install(DIRECTORY ${PROJECT_SOURCE_DIR}/generators DESTINATION ${halide_headers} COMPONENT generators
        FILES_MATCHING REGEX "/(definition|abi|common/(extend|keys|numbers|source)|rank/network|pipeline/(chain|tuples))[.]h$"
        REGEX "/(cmake|pipeline/definition[.]h)$" EXCLUDE)
install(DIRECTORY ${PROJECT_SOURCE_DIR}/schedules/pipeline DESTINATION ${halide_headers}/schedules COMPONENT generators)
install(FILES ${PROJECT_SOURCE_DIR}/schedules/common/knobs.h ${PROJECT_SOURCE_DIR}/schedules/common/prefetch.h
        DESTINATION ${halide_headers}/schedules/common COMPONENT generators)

# The files find their prefix from where they lie, so that an installation can be moved.
set(pkgconfig ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
file(RELATIVE_PATH to_prefix /${pkgconfig} /)
foreach(library halokit halokit_io)
  configure_file(${library}.pc.in ${library}.pc @ONLY)
  install(FILES ${CMAKE_CURRENT_BINARY_DIR}/${library}.pc DESTINATION ${pkgconfig} COMPONENT library)
endforeach()

include(CMakePackageConfigHelpers)
configure_package_config_file(halokitConfig.cmake.in halokitConfig.cmake INSTALL_DESTINATION ${config} PATH_VARS halide_headers)
write_basic_package_version_file(halokitConfigVersion.cmake COMPATIBILITY AnyNewerVersion)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/halokitConfig.cmake ${CMAKE_CURRENT_BINARY_DIR}/halokitConfigVersion.cmake
              ${PROJECT_SOURCE_DIR}/generators/cmake/add_kernel.cmake DESTINATION ${config} COMPONENT library)
