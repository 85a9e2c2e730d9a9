# What the project's own code uses beyond the public headers. The root is for abi.h and knobs.h.
add_library(halokit_internal INTERFACE)
target_include_directories(halokit_internal INTERFACE . ${PROJECT_SOURCE_DIR})
target_link_libraries(halokit_internal INTERFACE fmt::fmt halokit_warnings)

file(GLOB_RECURSE kernel_sources CONFIGURE_DEPENDS ../generators/*.cpp ../generators/*.h ../schedules/*.h
     ops/pipeline/*)
add_custom_command(
  OUTPUT kernel_build.cc
  COMMAND ${CMAKE_COMMAND} -DVERSION=${PROJECT_VERSION} "-DSOURCES=${kernel_sources}" -DOUTPUT=kernel_build.cc
          -P ${CMAKE_CURRENT_SOURCE_DIR}/specialized/kernel_build.cmake
  DEPENDS ${kernel_sources}
  VERBATIM)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS core/*.cpp cuda/*.cpp exec/*.cpp fft/*.cpp ops/*.cpp specialized/*.cpp)
list(FILTER sources EXCLUDE REGEX /fft/ducc.cpp$)
if(cuda IN_LIST HALOKIT_TARGETS)
  list(FILTER sources EXCLUDE REGEX /cuda/absent.cpp$)
else()
  list(FILTER sources EXCLUDE REGEX "/runtime/cuda/[^/]+$")
  list(APPEND sources cuda/absent.cpp)
endif()
add_library(halokit STATIC ${sources} kernel_build.cc)
add_library(halokit::halokit ALIAS halokit)
# An emitted library holds a private copy of this one, and unique symbols cannot be made private.
target_compile_options(halokit PRIVATE $<$<CXX_COMPILER_ID:GNU>:-fno-gnu-unique>)
target_include_directories(halokit PUBLIC include)
target_compile_features(halokit PUBLIC cxx_std_20)
target_compile_definitions(halokit PRIVATE HALOKIT_VERSION="${PROJECT_VERSION}")
target_link_libraries(halokit PRIVATE halokit_internal halokit_kernels)
if(HALOKIT_HAS_CUDA)
  target_include_directories(halokit SYSTEM PRIVATE ${HALOKIT_CUDA_INCLUDE})
endif()
# The list of imports declares Halide's functions without their arguments, and the catalog links every operation.
halokit_compile_by_folder(halokit APART "/(shared_object|catalog).cpp$")

add_subdirectory(fft)
add_subdirectory(io)
add_subdirectory(package)
