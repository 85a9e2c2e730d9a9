# A Halide project of its own, with halokit's definitions and the schedule that fuses them.
cmake_minimum_required(VERSION 3.28)
project(own_generator LANGUAGES C CXX)

find_package(halokit 0.2 REQUIRED COMPONENTS halide)

add_halide_generator(slope_generator SOURCES generator.cpp LINK_LIBRARIES halokit::halide)
add_halide_library(smoothed_slope FROM slope_generator)

add_executable(slope main.cpp)
target_link_libraries(slope PRIVATE smoothed_slope)
