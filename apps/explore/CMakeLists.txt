find_package(ZLIB REQUIRED)

add_library(halokit_emitted_fmt STATIC emitted_fmt.cpp)
target_link_libraries(halokit_emitted_fmt PRIVATE fmt::fmt-header-only)
target_compile_options(halokit_emitted_fmt PRIVATE -O0 $<$<CXX_COMPILER_ID:GNU>:-fno-gnu-unique>)

get_target_property(kernel_libraries halokit_kernels INTERFACE_LINK_LIBRARIES)
list(FILTER kernel_libraries INCLUDE REGEX ^halokit_)
set(emit_archives halokit ${kernel_libraries} halokit_halide_runtime halokit_emitted_fmt)
list(TRANSFORM emit_archives REPLACE ".+" "$<TARGET_FILE:\\0>")
set(emit_flags -std=c++20 -O1 -fPIC -w -I${PROJECT_SOURCE_DIR}/runtime -I${PROJECT_SOURCE_DIR}/runtime/include)
if(CMAKE_CXX_COMPILER_ID STREQUAL GNU)
  list(APPEND emit_flags -fno-gnu-unique)
endif()
configure_file(toolchain.h.in toolchain.h.template @ONLY)
file(GENERATE OUTPUT toolchain.h INPUT ${CMAKE_CURRENT_BINARY_DIR}/toolchain.h.template)

file(GLOB sources CONFIGURE_DEPENDS *.cpp problems/*.cpp)
list(FILTER sources EXCLUDE REGEX emitted_fmt.cpp$)
add_library(halokit_explore STATIC ${sources})
target_include_directories(halokit_explore PUBLIC .. PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
target_link_libraries(halokit_explore PUBLIC halokit nlohmann_json::nlohmann_json
                                      PRIVATE halokit_bench halokit_io halokit_internal halokit_kernels ZLIB::ZLIB)
target_precompile_headers(halokit_explore PRIVATE <nlohmann/json.hpp> <fmt/format.h> <filesystem>)
# Only the comparison of outputs does any work of its own.
target_compile_options(halokit_explore PRIVATE -O0)
set_source_files_properties(compare.cpp PROPERTIES COMPILE_OPTIONS -O2 SKIP_PRECOMPILE_HEADERS ON)

# The very objects that generate the shipped kernels. Candidates reach Halide's runtime by x86 jumps.
if(HALOKIT_PLATFORM STREQUAL x86-64-linux)
  set(generators direct separable warp stencil fir corr2)
  list(TRANSFORM generators REPLACE ".+" "halokit_\\0_generator")
  list(TRANSFORM generators REPLACE ".+" "$<TARGET_OBJECTS:\\0>" OUTPUT_VARIABLE objects)
  file(GLOB compiler_sources CONFIGURE_DEPENDS compiler/*.cpp)
  add_executable(halokit-compile ${compiler_sources} ${objects})
  target_link_libraries(halokit-compile PRIVATE $<COMPILE_ONLY:halokit_generator_base> Halide::Halide ${CMAKE_DL_LIBS})
  target_precompile_headers(halokit-compile REUSE_FROM halokit_runtime_generator)
  add_dependencies(halokit_explore halokit-compile halokit_emitted_fmt)
endif()
