# A user's project in C, which is cross-compiled.
cmake_minimum_required(VERSION 3.25)
project(camera LANGUAGES C)

include(${HALOKIT_SOURCE}/generators/cmake/add_kernel.cmake)
halokit_add_kernel(blur ALGORITHM gaussian PROBLEM --sigma 2 --dtype uint8 --out-dtype uint8 --channels 3)
halokit_add_kernel(turn ALGORITHM rotate PROBLEM --angle 30 --arguments --dtype uint8 --channels 3)
halokit_add_pipeline(unsharp FILE ${HALOKIT_SOURCE}/apps/examples/unsharp.hkp CHANNELS 3)

add_executable(camera main.c)
target_compile_options(camera PRIVATE -Wall -Wextra -Werror)
target_link_libraries(camera PRIVATE blur turn unsharp)
