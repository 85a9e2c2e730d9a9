cmake_minimum_required(VERSION 3.28)
project(halokit VERSION 0.1.0 LANGUAGES CXX ASM)

option(HALOKIT_CUDA "Build the CUDA kernels if the CUDA Toolkit is found" ON)
option(HALOKIT_TESTS "Build the tests" ${PROJECT_IS_TOP_LEVEL})
option(HALOKIT_WERROR "Treat compiler warnings as errors" OFF)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)

find_package(Threads REQUIRED)
find_package(fmt REQUIRED)
include(generators/cmake/toolchains.cmake)
include(generators/cmake/add_kernel.cmake)

add_library(halokit_warnings INTERFACE)
target_compile_options(halokit_warnings INTERFACE -Wall -Wextra -Wshadow $<$<BOOL:${HALOKIT_WERROR}>:-Werror>)

add_subdirectory(generators)
add_subdirectory(runtime)
add_subdirectory(apps)
if(HALOKIT_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
