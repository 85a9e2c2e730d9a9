file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_executable(halokit_cli ${sources})
set_target_properties(halokit_cli PROPERTIES OUTPUT_NAME halokit)
target_link_libraries(halokit_cli PRIVATE halokit halokit_io halokit_internal halokit_bench halokit_explore halokit_cli_support CLI11::CLI11)
# These files only parse and print; optimising CLI11 would triple their build time.
target_compile_options(halokit_cli PRIVATE -O0)
halokit_compile_by_folder(halokit_cli)

# These work on samples.
file(GLOB sources CONFIGURE_DEPENDS files/*.cpp piv/*.cpp)
add_library(halokit_cli_support OBJECT ${sources})
target_include_directories(halokit_cli_support PUBLIC .)
target_link_libraries(halokit_cli_support PRIVATE halokit_io halokit_internal ZLIB::ZLIB)
halokit_compile_by_folder(halokit_cli_support)

if(SKBUILD)
  list(TRANSFORM HALOKIT_CUFFT_WHEELS PREPEND $ORIGIN/../../ OUTPUT_VARIABLE folders)
  set_target_properties(halokit_cli PROPERTIES INSTALL_RPATH "${folders}")
endif()
install(TARGETS halokit_cli DESTINATION bin COMPONENT command)
