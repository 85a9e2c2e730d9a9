# What the project's own code uses beyond the public headers.
add_library(halokit_internal INTERFACE)
target_include_directories(halokit_internal INTERFACE .)
target_link_libraries(halokit_internal INTERFACE fmt::fmt halokit_warnings)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS core/*.cpp ops/*.cpp)
add_library(halokit STATIC ${sources})
add_library(halokit::halokit ALIAS halokit)
target_include_directories(halokit PUBLIC include)
target_compile_features(halokit PUBLIC cxx_std_20)
target_link_libraries(halokit PRIVATE halokit_internal halokit_kernels)
set_source_files_properties(core/machine.cpp PROPERTIES COMPILE_DEFINITIONS HALOKIT_VERSION="${PROJECT_VERSION}")

set_source_files_properties(ops/filter/tile_crop.cpp PROPERTIES COMPILE_DEFINITIONS
                                                                HALOKIT_HAS_CUDA=$<BOOL:${HALOKIT_HAS_CUDA}>)

if(HALOKIT_HAS_CUDA)
  file(GLOB cuda_sources CONFIGURE_DEPENDS cuda/*.cpp)
  list(FILTER cuda_sources EXCLUDE REGEX absent.cpp$)
  target_sources(halokit PRIVATE ${cuda_sources})
  target_include_directories(halokit SYSTEM PRIVATE ${HALOKIT_CUDA_INCLUDE})
else()
  target_sources(halokit PRIVATE cuda/absent.cpp)
endif()

add_subdirectory(fft)
add_subdirectory(io)
