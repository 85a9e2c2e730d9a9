# Builds the operation of docs/extending.md from that page's own code. Its objects come before the library in each link,
# so the command and the Python module get its catalog, and are otherwise those of the plain build.
set(tree ${CMAKE_CURRENT_BINARY_DIR}/tree)
execute_process(COMMAND ${Python_EXECUTABLE} ${CMAKE_CURRENT_SOURCE_DIR}/write_tree.py ${PROJECT_SOURCE_DIR} ${tree}
                OUTPUT_VARIABLE written COMMAND_ERROR_IS_FATAL ANY)
string(REGEX MATCHALL "[^\n]+" written "${written}")
foreach(file IN LISTS written ITEMS docs/extending.md)
  if(EXISTS ${PROJECT_SOURCE_DIR}/${file})
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/${file})
  endif()
endforeach()

add_library(extended_kernels STATIC)
target_include_directories(extended_kernels PUBLIC ${tree} ${tree}/runtime/include)
target_link_libraries(extended_kernels PUBLIC halokit halokit_internal halokit_kernels)
halokit_kernel(extended_kernels ${tree}/schedules/filter/local_range.json)

add_library(extended_operation OBJECT ${tree}/runtime/ops/filter/local_range.cpp ${tree}/runtime/ops/catalog.cpp)
target_compile_options(extended_operation PRIVATE -O0)
target_link_libraries(extended_operation PUBLIC extended_kernels)

add_executable(extended_program program.cpp)
target_link_libraries(extended_program PRIVATE extended_operation)

add_executable(extended_command $<TARGET_OBJECTS:halokit_cli> $<TARGET_OBJECTS:halokit_cli_support>)
target_link_libraries(extended_command PRIVATE extended_operation $<TARGET_PROPERTY:halokit_cli,LINK_LIBRARIES>)
set_target_properties(extended_program extended_command PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})

if(HALOKIT_PYTHON)
  add_library(extended_module MODULE $<TARGET_OBJECTS:halokit_python>)
  target_link_libraries(extended_module PRIVATE extended_operation $<TARGET_PROPERTY:halokit_python,LINK_LIBRARIES>)
  target_link_options(extended_module PRIVATE $<TARGET_PROPERTY:halokit_python,LINK_OPTIONS>)
  add_test(NAME extending COMMAND Python::Interpreter -m pytest -q -p no:cacheprovider ${CMAKE_CURRENT_SOURCE_DIR})
  set_tests_properties(extending PROPERTIES ENVIRONMENT
                       "HALOKIT_EXTENDED=${CMAKE_CURRENT_BINARY_DIR};HALOKIT_PACKAGE=${PROJECT_BINARY_DIR}/python/halokit")
endif()
