add_library(halokit_generator_base INTERFACE)
target_include_directories(halokit_generator_base INTERFACE . ${PROJECT_SOURCE_DIR}/schedules)
target_link_libraries(halokit_generator_base INTERFACE Halide::Generator halokit_warnings)
# Generators spend their time inside libHalide, so optimising them only slows the build.
target_compile_options(halokit_generator_base INTERFACE -O0)

include(cmake/algorithm.cmake)

add_executable(halokit_runtime_generator runtime.cpp)
target_link_libraries(halokit_runtime_generator PRIVATE halokit_generator_base)
target_precompile_headers(halokit_runtime_generator PRIVATE <Halide.h>)
set_target_properties(halokit_runtime_generator PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})

set(runtime_target ${HALOKIT_PLATFORM})
if(HALOKIT_HAS_CUDA)
  set(runtime_target ${HALOKIT_TARGET_cuda})
endif()
add_custom_command(
  OUTPUT ${HALOKIT_GENERATED}/halide_runtime.o
  COMMAND halokit_runtime_generator -r halide_runtime -o ${HALOKIT_GENERATED} -e object target=${runtime_target}
  DEPENDS halokit_runtime_generator
  VERBATIM)
add_library(halokit_halide_runtime STATIC ${HALOKIT_GENERATED}/halide_runtime.o)
set_target_properties(halokit_halide_runtime PROPERTIES LINKER_LANGUAGE CXX)
target_link_libraries(halokit_halide_runtime PUBLIC Threads::Threads ${CMAKE_DL_LIBS})

add_library(halokit_kernels INTERFACE)
target_include_directories(halokit_kernels SYSTEM INTERFACE ${HALOKIT_GENERATED})
target_link_libraries(halokit_kernels INTERFACE Halide::Runtime)
include(cmake/variants.cmake)
