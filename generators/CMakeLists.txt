add_library(halokit_generator_base INTERFACE)
target_include_directories(halokit_generator_base INTERFACE ${PROJECT_SOURCE_DIR})
target_link_libraries(halokit_generator_base INTERFACE Halide::Generator halokit_warnings)
# Generators spend their time inside libHalide, so optimising them only slows the build.
target_compile_options(halokit_generator_base INTERFACE -O0)

add_executable(halokit_runtime_generator common/runtime.cpp)
target_link_libraries(halokit_runtime_generator PRIVATE halokit_generator_base)
target_precompile_headers(halokit_runtime_generator PRIVATE <Halide.h>)
set_target_properties(halokit_runtime_generator PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})

set(runtime_target ${HALOKIT_PLATFORM})
if(HALOKIT_HAS_CUDA)
  set(runtime_target ${HALOKIT_TARGET_cuda})
endif()
set(runtime ${HALOKIT_GENERATED}/private_runtime)
add_custom_command(
  OUTPUT ${runtime}.o ${runtime}.h ${HALOKIT_RUNTIME_NAMES}
  COMMAND halokit_runtime_generator -r halide_runtime -o . -e object target=${runtime_target}
  COMMAND ${CMAKE_COMMAND} -DNM=${CMAKE_NM} -DOBJCOPY=${CMAKE_OBJCOPY} -DOBJECT=halide_runtime.o -DPRIVATE=${runtime}.o
          -DNAMES=${HALOKIT_RUNTIME_NAMES} -DHEADER=${runtime}.h -P ${CMAKE_CURRENT_SOURCE_DIR}/cmake/private_runtime.cmake
  DEPENDS halokit_runtime_generator cmake/private_runtime.cmake
  VERBATIM)

add_library(halokit_kernels STATIC ${runtime}.o ${runtime}.h)
target_include_directories(halokit_kernels SYSTEM PUBLIC ${HALOKIT_GENERATED})
target_include_directories(halokit_kernels PRIVATE ${PROJECT_SOURCE_DIR} ../runtime ../runtime/include)
target_compile_options(halokit_kernels PRIVATE -O0 $<$<CXX_COMPILER_ID:GNU>:-fno-gnu-unique>)
target_link_libraries(halokit_kernels PUBLIC Halide::Runtime Threads::Threads ${CMAKE_DL_LIBS})

file(GLOB tables CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/schedules/*/*.json)
foreach(table IN LISTS tables)
  halokit_kernel(halokit_kernels ${table})
  cmake_path(GET table STEM kernel)
  install(PROGRAMS $<TARGET_FILE:halokit_${kernel}_generator> DESTINATION ${CMAKE_INSTALL_LIBEXECDIR}/halokit COMPONENT generators)
endforeach()
halokit_compile_by_folder(halokit_kernels)
