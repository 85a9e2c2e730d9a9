# A C project of its own. It needs halokit's component `explore` to build, and nothing of halokit or Halide to run.
cmake_minimum_required(VERSION 3.25)
project(pipeline_in_c LANGUAGES C)

find_package(halokit 0.2 REQUIRED COMPONENTS explore)
halokit_add_pipeline(unsharp FILE ../unsharp.hkp CHANNELS 3)

add_executable(sharpen sharpen.c)
target_link_libraries(sharpen PRIVATE unsharp)
