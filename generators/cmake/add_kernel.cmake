# halokit_add_kernel(NAME ALGORITHM <algorithm> PROBLEM <options>... [LOG <file>] [TARGET <Halide target>])
#
# Adds the static library NAME, with the header NAME.h, which `halokit specialize --emit` writes at build time.
# The knobs are the log's best, or else the shipped ones. Files that PROBLEM names are found from the current
# source folder, and the library is made again when one changes. A project that is cross-compiled for aarch64 has the
# TARGET arm-64-linux.

function(halokit_add_kernel name)
  cmake_parse_arguments(PARSE_ARGV 1 ARG "" "ALGORITHM;LOG;TARGET" "PROBLEM")
  if(NOT ARG_ALGORITHM OR ARG_UNPARSED_ARGUMENTS)
    message(FATAL_ERROR "halokit_add_kernel(${name}) takes ALGORITHM, PROBLEM, LOG and TARGET")
  endif()
  if(TARGET halokit_cli)
    set(command $<TARGET_FILE:halokit_cli>)
  else()
    find_program(HALOKIT_COMMAND halokit REQUIRED NO_CMAKE_FIND_ROOT_PATH)
    set(command ${HALOKIT_COMMAND})
  endif()
  if(ARG_LOG)
    list(APPEND ARG_PROBLEM --log ${ARG_LOG})
  endif()
  if(NOT ARG_TARGET AND CMAKE_CROSSCOMPILING AND CMAKE_SYSTEM_PROCESSOR MATCHES "aarch64|arm64")
    set(ARG_TARGET arm-64-linux)
  endif()
  if(ARG_TARGET)
    list(APPEND ARG_PROBLEM --target ${ARG_TARGET})
  endif()
  set(inputs)
  foreach(word IN LISTS ARG_PROBLEM)
    cmake_path(ABSOLUTE_PATH word OUTPUT_VARIABLE file)
    if(EXISTS "${file}")
      list(APPEND inputs "${file}")
    endif()
  endforeach()

  set(folder ${CMAKE_CURRENT_BINARY_DIR}/${name}.halokit)
  file(MAKE_DIRECTORY ${folder})
  add_custom_command(
    OUTPUT ${folder}/lib${name}.a ${folder}/${name}.h
    COMMAND ${command} specialize ${ARG_ALGORITHM} ${ARG_PROBLEM} --budget 0 --emit ${folder} --name ${name}
    DEPENDS ${command} ${inputs}
    WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}
    VERBATIM)
  add_custom_target(${name}_emit DEPENDS ${folder}/lib${name}.a ${folder}/${name}.h)
  add_library(${name} STATIC IMPORTED GLOBAL)
  set_target_properties(${name} PROPERTIES IMPORTED_LOCATION ${folder}/lib${name}.a INTERFACE_INCLUDE_DIRECTORIES ${folder}
                                           INTERFACE_LINK_LIBRARIES "m;pthread;dl")
  add_dependencies(${name} ${name}_emit)
endfunction()

# halokit_add_pipeline(NAME FILE <pipeline> [CHANNELS <count>] [DEVICE cuda] [TARGET <Halide target>] [LOG <file>])
#
# The same for a pipeline's text. CHANNELS is for inputs that declare none, and is 1 by default.

function(halokit_add_pipeline name)
  cmake_parse_arguments(PARSE_ARGV 1 ARG "" "FILE;CHANNELS;DEVICE;TARGET;LOG" "")
  if(NOT ARG_FILE OR ARG_UNPARSED_ARGUMENTS)
    message(FATAL_ERROR "halokit_add_pipeline(${name}) takes FILE, CHANNELS, DEVICE, TARGET and LOG")
  endif()
  set(problem ${ARG_FILE})
  foreach(option CHANNELS DEVICE TARGET LOG)
    if(ARG_${option})
      string(TOLOWER --${option} flag)
      list(APPEND problem ${flag} ${ARG_${option}})
    endif()
  endforeach()
  halokit_add_kernel(${name} ALGORITHM pipeline PROBLEM ${problem})
endfunction()
