find_package(ZLIB REQUIRED)

# What `--emit` compiles and links with lies at the same place beside bin/, in the build folder and once installed.
set(emit_folder ${CMAKE_INSTALL_LIBDIR}/halokit)
file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/${emit_folder})
foreach(folder runtime schedules generators)
  file(CREATE_LINK ${PROJECT_SOURCE_DIR}/${folder} ${PROJECT_BINARY_DIR}/${emit_folder}/${folder} SYMBOLIC)
endforeach()
find_path(HALOKIT_HALIDE_INCLUDE HalideRuntime.h HINTS ${Halide_DIR}/../../../include REQUIRED)
foreach(header HalideRuntime.h HalideRuntimeCuda.h)
  configure_file(${HALOKIT_HALIDE_INCLUDE}/${header} ${PROJECT_BINARY_DIR}/${emit_folder}/halide/${header} COPYONLY)
endforeach()
configure_file(toolchain.h.in toolchain.h @ONLY)

file(GLOB sources CONFIGURE_DEPENDS *.cpp emit/*.cpp problems/*.cpp)
add_library(halokit_explore STATIC ${sources})
target_include_directories(halokit_explore PUBLIC .. PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
target_link_libraries(halokit_explore PUBLIC halokit nlohmann_json::nlohmann_json
                                      PRIVATE halokit_bench halokit_io halokit_internal halokit_kernels ZLIB::ZLIB)
halokit_compile_by_folder(halokit_explore APART /compare.cpp$)
# Only the comparison of outputs does any work of its own.
target_compile_options(halokit_explore PRIVATE -O0)
set_source_files_properties(compare.cpp PROPERTIES COMPILE_OPTIONS -O2 )

add_executable(halokit-replay replay/main.cpp)
target_compile_options(halokit-replay PRIVATE -O0)
target_link_libraries(halokit-replay PRIVATE halokit_explore halokit_internal)

# `--emit` compiles these for its target. Here they are only held to the project's warnings.
file(GLOB emitted_sources CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/runtime/emitted/*.cpp)
add_library(halokit_emitted OBJECT ${emitted_sources})
target_include_directories(halokit_emitted PRIVATE ${PROJECT_SOURCE_DIR}/runtime/include)
target_compile_options(halokit_emitted PRIVATE -O1 -fno-exceptions)
target_link_libraries(halokit_emitted PRIVATE halokit_internal Halide::Runtime)

# The very objects that generate the shipped kernels. Candidates reach Halide's runtime by x86 jumps.
if(HALOKIT_PLATFORM STREQUAL x86-64-linux)
  set(generators direct separable warp stencil fir corr2 fused_fft)
  list(TRANSFORM generators REPLACE ".+" "halokit_\\0_generator")
  list(TRANSFORM generators REPLACE ".+" "$<TARGET_OBJECTS:\\0>" OUTPUT_VARIABLE objects)
  file(GLOB compiler_sources CONFIGURE_DEPENDS compiler/*.cpp)
  add_executable(halokit-compile ${compiler_sources} ${objects})
  halokit_compile_by_folder(halokit-compile)
  target_link_libraries(halokit-compile PRIVATE $<COMPILE_ONLY:halokit_generator_base> Halide::Halide nlohmann_json::nlohmann_json ${CMAKE_DL_LIBS})
  target_precompile_headers(halokit-compile REUSE_FROM halokit_runtime_generator)
  add_dependencies(halokit_explore halokit-compile halokit_static)

  if(SKBUILD)
    set_target_properties(halokit-compile PROPERTIES INSTALL_RPATH $ORIGIN/../../halide/lib64)
    install(FILES $<TARGET_FILE:halokit_static> DESTINATION ${CMAKE_INSTALL_LIBDIR} COMPONENT explore)
  else()
    set_target_properties(halokit-compile PROPERTIES INSTALL_RPATH $<TARGET_FILE_DIR:Halide::Halide>)
  endif()
  install(TARGETS halokit-compile DESTINATION bin COMPONENT explore)
  install(DIRECTORY ${PROJECT_BINARY_DIR}/${emit_folder}/halide DESTINATION ${emit_folder} COMPONENT explore)
  set(patterns runtime/emitted/* runtime/core/*.h runtime/include/halokit/*.h runtime/specialized/specialized.h runtime/ops/warp/maps.h
               runtime/ops/pipeline/tiles.h runtime/ops/pipeline/text/arithmetic.h generators/*/abi.h schedules/*/knobs.h)
  list(TRANSFORM patterns PREPEND ${PROJECT_SOURCE_DIR}/)
  file(GLOB files RELATIVE ${PROJECT_SOURCE_DIR} CONFIGURE_DEPENDS ${patterns})
  foreach(file IN LISTS files)
    cmake_path(GET file PARENT_PATH folder)
    install(FILES ${PROJECT_SOURCE_DIR}/${file} DESTINATION ${emit_folder}/${folder} COMPONENT explore)
  endforeach()
endif()
