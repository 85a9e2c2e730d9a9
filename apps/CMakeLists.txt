find_package(CLI11 REQUIRED)
find_package(nlohmann_json REQUIRED)

add_subdirectory(bench)
add_subdirectory(examples)
add_subdirectory(piv)
add_subdirectory(explore)

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_executable(halokit_cli ${sources})
set_target_properties(halokit_cli PROPERTIES OUTPUT_NAME halokit)
target_link_libraries(halokit_cli PRIVATE halokit halokit_io halokit_internal halokit_bench halokit_explore halokit_piv_command CLI11::CLI11)
target_precompile_headers(halokit_cli PRIVATE <CLI/CLI.hpp>)
# These files only parse and print; optimising CLI11 would triple their build time.
target_compile_options(halokit_cli PRIVATE -O0)

if(SKBUILD)
  list(TRANSFORM HALOKIT_CUFFT_WHEELS PREPEND $ORIGIN/../../ OUTPUT_VARIABLE folders)
  set_target_properties(halokit_cli PROPERTIES INSTALL_RPATH "${folders}")
endif()
install(TARGETS halokit_cli DESTINATION bin COMPONENT command)
