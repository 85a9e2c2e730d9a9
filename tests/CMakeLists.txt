find_package(Catch2 REQUIRED)
find_package(Python REQUIRED COMPONENTS Interpreter)

add_library(halokit_test_main STATIC main.cpp)
target_include_directories(halokit_test_main PUBLIC .)
target_link_libraries(halokit_test_main PUBLIC Catch2::Catch2 halokit halokit_warnings)
target_compile_options(halokit_test_main PRIVATE -O0)

# The references do the work, so only they are optimised.
file(GLOB sources CONFIGURE_DEPENDS support/*.cpp reference/*.cpp)
add_library(halokit_test_support STATIC ${sources})
target_link_libraries(halokit_test_support PUBLIC halokit_test_main halokit_internal halokit_kernels)
halokit_compile_by_folder(halokit_test_support)

# Tests that are tagged [devices] run once on the CPU's levels, and once more on the GPU.
file(GLOB sources CONFIGURE_DEPENDS */*_test.cpp)
list(FILTER sources EXCLUDE REGEX "/(definitions|io)/[^/]+$")
add_executable(halokit_tests ${sources})
target_link_libraries(halokit_tests PRIVATE halokit_test_support)
target_compile_options(halokit_tests PRIVATE -O0)
halokit_compile_by_folder(halokit_tests)
add_test(NAME cpu COMMAND halokit_tests "~[gpu]~[large]")
add_test(NAME gpu COMMAND halokit_tests "[devices],[gpu]")
add_test(NAME gpu_from_ptx COMMAND halokit_tests "[devices],[gpu]")
# One of them fills the GPU's memory.
set_tests_properties(gpu gpu_from_ptx PROPERTIES ENVIRONMENT HALOKIT_TEST_GPU=1 SKIP_RETURN_CODE 77 RUN_SERIAL ON)
set_property(TEST gpu_from_ptx APPEND PROPERTY ENVIRONMENT HALOKIT_FORCE_PTX=1)

# A program with Halide pipelines of its own, and so with a second copy of Halide's runtime.
add_executable(beside_halide exec/beside_halide.cpp)
target_link_libraries(beside_halide PRIVATE halokit::halokit convolve_3x3 halokit_warnings)
add_test(NAME beside_halide COMMAND beside_halide)

add_executable(host_program exec/host_program.cpp)
target_link_libraries(host_program PRIVATE halokit::halokit halokit_warnings)
add_test(NAME host_program COMMAND host_program)

function(halokit_add_pytest folder)
  add_test(NAME ${folder} COMMAND Python::Interpreter -m pytest -q -rs -p no:cacheprovider ${CMAKE_CURRENT_SOURCE_DIR}/${folder})
  set_tests_properties(${folder} PROPERTIES ENVIRONMENT "${ARGN}")
endfunction()

halokit_add_pytest(cli HALOKIT_BIN=${CMAKE_RUNTIME_OUTPUT_DIRECTORY})
halokit_add_pytest(install HALOKIT_BUILD=${PROJECT_BINARY_DIR})
if(HALOKIT_PYTHON)
  halokit_add_pytest(python PYTHONPATH=${PROJECT_BINARY_DIR}/python)
  halokit_add_pytest(pipeline PYTHONPATH=${PROJECT_BINARY_DIR}/python)
endif()

add_subdirectory(definitions)
add_subdirectory(extending)
add_subdirectory(io)
add_subdirectory(release)
add_subdirectory(sanitized)
