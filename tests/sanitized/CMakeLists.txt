# The tests again, under AddressSanitizer and UBSan; `make sanitize` builds and runs them. Only the libraries' own
# sources are compiled anew. Their objects come first in each link, and so take the place of the plain ones, while the
# generated kernels, ducc and the tests' objects are those of the plain build.
set(sanitizers -fsanitize=address,undefined,float-cast-overflow -fno-sanitize-recover=all)

set(objects)
foreach(library halokit halokit_io)
  get_target_property(folder ${library} SOURCE_DIR)
  get_target_property(sources ${library} SOURCES)
  list(FILTER sources INCLUDE REGEX [.]cpp$)
  add_library(${library}_sanitized OBJECT EXCLUDE_FROM_ALL)
  foreach(source IN LISTS sources)
    cmake_path(ABSOLUTE_PATH source BASE_DIRECTORY ${folder})
    target_sources(${library}_sanitized PRIVATE ${source})
    foreach(property COMPILE_DEFINITIONS COMPILE_OPTIONS)
      get_property(value SOURCE ${source} TARGET_DIRECTORY ${library} PROPERTY ${property})
      set_property(SOURCE ${source} PROPERTY ${property} ${value})
    endforeach()
  endforeach()
  target_include_directories(${library}_sanitized PRIVATE $<TARGET_PROPERTY:${library},INCLUDE_DIRECTORIES>)
  target_compile_definitions(${library}_sanitized PRIVATE $<TARGET_PROPERTY:${library},COMPILE_DEFINITIONS> _GLIBCXX_ASSERTIONS)
  target_compile_options(${library}_sanitized PRIVATE -O0 -g1 -w ${sanitizers})
  set_target_properties(${library}_sanitized PROPERTIES EXPORT_COMPILE_COMMANDS OFF)
  add_dependencies(${library}_sanitized ${library})
  list(APPEND objects $<TARGET_OBJECTS:${library}_sanitized>)
endforeach()

set(folder ${CMAKE_CURRENT_BINARY_DIR})
add_custom_target(halokit_sanitized_tests)
foreach(program halokit_tests halokit_io_tests dump_frames)
  add_executable(${program}_sanitized EXCLUDE_FROM_ALL ${objects} $<TARGET_OBJECTS:${program}>)
  get_target_property(libraries ${program} LINK_LIBRARIES)
  target_link_libraries(${program}_sanitized PRIVATE halokit_io ${libraries})
  target_link_options(${program}_sanitized PRIVATE ${sanitizers})
  set_target_properties(${program}_sanitized PROPERTIES OUTPUT_NAME ${program} RUNTIME_OUTPUT_DIRECTORY ${folder})
  add_dependencies(halokit_sanitized_tests ${program} ${program}_sanitized)
endforeach()

add_test(NAME sanitized_cpu CONFIGURATIONS sanitize COMMAND halokit_tests_sanitized "~[gpu]~[large]~[unsanitized]")
add_test(NAME sanitized_io CONFIGURATIONS sanitize COMMAND halokit_io_tests_sanitized)
add_test(NAME sanitized_formats CONFIGURATIONS sanitize
         COMMAND Python::Interpreter -m pytest -q -rs -p no:cacheprovider ${PROJECT_SOURCE_DIR}/tests/io)
# Some tests ask for more memory than exists.
set_tests_properties(sanitized_cpu sanitized_io sanitized_formats PROPERTIES
  ENVIRONMENT "ASAN_OPTIONS=allocator_may_return_null=1;UBSAN_OPTIONS=print_stacktrace=1;HALOKIT_BIN=${folder}")
