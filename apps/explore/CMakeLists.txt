find_package(ZLIB REQUIRED)

add_library(halokit_emitted_fmt STATIC emitted_fmt.cpp)
target_link_libraries(halokit_emitted_fmt PRIVATE fmt::fmt-header-only)
target_compile_options(halokit_emitted_fmt PRIVATE -O0 $<$<CXX_COMPILER_ID:GNU>:-fno-gnu-unique>)

# What `--emit` compiles and links with lies at the same place beside bin/, in the build folder and once installed.
set(emit_folder ${CMAKE_INSTALL_LIBDIR}/halokit)
set_target_properties(halokit_emitted_fmt PROPERTIES ARCHIVE_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/${emit_folder})
file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/${emit_folder})
foreach(folder runtime schedules)
  file(CREATE_LINK ${PROJECT_SOURCE_DIR}/${folder} ${PROJECT_BINARY_DIR}/${emit_folder}/${folder} SYMBOLIC)
endforeach()
configure_file(toolchain.h.in toolchain.h @ONLY)

file(GLOB sources CONFIGURE_DEPENDS *.cpp problems/*.cpp)
list(FILTER sources EXCLUDE REGEX emitted_fmt.cpp$)
add_library(halokit_explore STATIC ${sources})
target_include_directories(halokit_explore PUBLIC .. PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
target_link_libraries(halokit_explore PUBLIC halokit nlohmann_json::nlohmann_json
                                      PRIVATE halokit_bench halokit_io halokit_internal halokit_kernels ZLIB::ZLIB)
halokit_compile_by_folder(halokit_explore APART /compare.cpp$)
# Only the comparison of outputs does any work of its own.
target_compile_options(halokit_explore PRIVATE -O0)
set_source_files_properties(compare.cpp PROPERTIES COMPILE_OPTIONS -O2 )

# The very objects that generate the shipped kernels. Candidates reach Halide's runtime by x86 jumps.
if(HALOKIT_PLATFORM STREQUAL x86-64-linux)
  set(generators direct separable warp stencil fir corr2)
  list(TRANSFORM generators REPLACE ".+" "halokit_\\0_generator")
  list(TRANSFORM generators REPLACE ".+" "$<TARGET_OBJECTS:\\0>" OUTPUT_VARIABLE objects)
  file(GLOB compiler_sources CONFIGURE_DEPENDS compiler/*.cpp)
  add_executable(halokit-compile ${compiler_sources} ${objects})
  halokit_compile_by_folder(halokit-compile)
  target_link_libraries(halokit-compile PRIVATE $<COMPILE_ONLY:halokit_generator_base> Halide::Halide nlohmann_json::nlohmann_json ${CMAKE_DL_LIBS})
  target_precompile_headers(halokit-compile REUSE_FROM halokit_runtime_generator)
  add_dependencies(halokit_explore halokit-compile halokit_emitted_fmt halokit_static)

  if(SKBUILD)
    set_target_properties(halokit-compile PROPERTIES INSTALL_RPATH $ORIGIN/../../halide/lib64)
    install(FILES $<TARGET_FILE:halokit_static> DESTINATION ${CMAKE_INSTALL_LIBDIR} COMPONENT explore)
  else()
    set_target_properties(halokit-compile PROPERTIES INSTALL_RPATH $<TARGET_FILE_DIR:Halide::Halide>)
  endif()
  install(TARGETS halokit-compile DESTINATION bin COMPONENT explore)
  install(TARGETS halokit_emitted_fmt DESTINATION ${emit_folder} COMPONENT explore)
  # The headers of fmt go along, since those of another version would not match the library.
  find_path(HALOKIT_FMT_INCLUDE fmt/core.h HINTS ${fmt_DIR}/../../../include REQUIRED)
  set(headers core specialized include/halokit)
  list(TRANSFORM headers PREPEND ${PROJECT_SOURCE_DIR}/runtime/)
  install(DIRECTORY ${headers} ${HALOKIT_FMT_INCLUDE}/fmt DESTINATION ${emit_folder}/runtime COMPONENT explore
          FILES_MATCHING PATTERN *.h)
  install(FILES ${PROJECT_SOURCE_DIR}/schedules/common/knobs.h DESTINATION ${emit_folder}/schedules/common COMPONENT explore)
endif()
