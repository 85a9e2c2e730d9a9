add_executable(halokit_io_tests
  files_test.cpp
  npy_test.cpp
  png_test.cpp
  pnm_test.cpp
  text_test.cpp
  write_test.cpp)
target_link_libraries(halokit_io_tests PRIVATE halokit_io halokit_internal halokit_test_main)
add_test(NAME io COMMAND halokit_io_tests)
