# A project of its own, because libFuzzer needs clang and the parsers need no kernels. `make fuzz` builds and runs it.
cmake_minimum_required(VERSION 3.28)
project(halokit_fuzz LANGUAGES CXX)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
foreach(package fmt JPEG PNG TIFF ZLIB nlohmann_json pugixml)
  find_package(${package} REQUIRED)
endforeach()

set(runtime ${PROJECT_SOURCE_DIR}/../../runtime)
file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${runtime}/io/codecs/*.cpp ${runtime}/io/text/*.cpp ${runtime}/io/metadata/*.cpp
     ${runtime}/ops/pipeline/text/*.cpp ${runtime}/ops/pipeline/channels.cpp)
add_library(parsers STATIC ${sources} ${runtime}/io/formats.cpp ${runtime}/exec/array.cpp ${runtime}/core/host_memory.cpp
                           ${runtime}/core/process_wide.cpp ${runtime}/core/axes.cpp ${runtime}/core/views.cpp ${runtime}/cuda/absent.cpp)
target_include_directories(parsers PUBLIC ${runtime} ${runtime}/include ${runtime}/..)
target_link_libraries(parsers PUBLIC fmt::fmt JPEG::JPEG PNG::PNG TIFF::TIFF ZLIB::ZLIB nlohmann_json::nlohmann_json pugixml::pugixml)
target_compile_definitions(parsers PUBLIC _GLIBCXX_ASSERTIONS)
target_compile_options(parsers PUBLIC -O1 -gline-tables-only -fsanitize=fuzzer,address,undefined -fno-sanitize-recover=all)
target_link_options(parsers PUBLIC -fsanitize=fuzzer,address,undefined)

file(GLOB targets CONFIGURE_DEPENDS *.cpp)
foreach(target IN LISTS targets)
  cmake_path(GET target STEM parser)
  add_executable(fuzz_${parser} ${target})
  target_link_libraries(fuzz_${parser} PRIVATE parsers)
endforeach()
