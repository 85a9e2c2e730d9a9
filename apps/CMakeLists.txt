find_package(CLI11 REQUIRED GLOBAL)

add_subdirectory(bench)
add_subdirectory(cli)
add_subdirectory(examples)
add_subdirectory(explore)
if(HALOKIT_PYTHON)
  add_subdirectory(python)
endif()
