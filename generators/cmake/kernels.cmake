# halokit_kernel(LIBRARY TABLE) builds the kernel that schedules/<family>/<kernel>.json lists the variants of.
#
# It compiles generators/<family>/<kernel>.cpp, runs that for each variant, target and type, and adds the results to
# LIBRARY. The header <kernel>_variants.h declares their table, halokit::variants::<kernel>.

set(HALOKIT_GENERATED ${PROJECT_BINARY_DIR}/generated)
file(MAKE_DIRECTORY ${HALOKIT_GENERATED})
set(HALOKIT_RUNTIME_NAMES ${HALOKIT_GENERATED}/private_runtime.names)

# These index with 64 bits. In the others that would cost the inner loops their constant offsets and wide loads.
set(HALOKIT_LARGE_BUFFER_KERNELS alpha centre convert gain noise scatter sparse_product)

function(_halokit_json_list out json key)
  string(JSON count ERROR_VARIABLE missing LENGTH "${json}" ${key})
  set(items)
  if(NOT missing AND count GREATER 0)
    math(EXPR last "${count} - 1")
    string(JSON kind TYPE "${json}" ${key})
    foreach(i RANGE ${last})
      if(kind STREQUAL OBJECT)
        string(JSON name MEMBER "${json}" ${key} ${i})
        string(JSON value GET "${json}" ${key} ${name})
        list(APPEND items "${name}:${value}")
      else()
        string(JSON value GET "${json}" ${key} ${i})
        list(APPEND items "${value}")
      endif()
    endforeach()
  endif()
  set(${out} "${items}" PARENT_SCOPE)
endfunction()

function(_halokit_check_entry table index)
  string(JSON entry GET "${table}" variants ${index})
  _halokit_json_list(unknown "${entry}" targets)
  list(REMOVE_ITEM unknown avx512 avx2 baseline cuda)
  foreach(key name targets vnni types hardware if knobs)
    string(JSON rest ERROR_VARIABLE absent REMOVE "${entry}" ${key})
    if(NOT absent)
      set(entry "${rest}")
    endif()
  endforeach()
  string(JSON key ERROR_VARIABLE none MEMBER "${entry}" 0)
  if(NOT none)
    list(APPEND unknown ${key})
  endif()
  if(unknown)
    message(FATAL_ERROR "${table_file}: variant ${index} has the unknown key or target ${unknown}")
  endif()
endfunction()

# The one reading of an entry's `if`: a C++ test of the kernel's `Facts`, so an unknown key does not compile.
function(_halokit_condition out entry)
  _halokit_json_list(tests "${entry}" if)
  list(TRANSFORM tests REPLACE "^(.+)_at_most:([0-9]+)$" "facts.\\1 <= \\2")
  list(TRANSFORM tests REPLACE "^(.+)_at_least:([0-9]+)$" "facts.\\1 >= \\2")
  list(TRANSFORM tests REPLACE "^(.+):ON$" "facts.\\1")
  list(JOIN tests " && " test)
  if(test)
    set(${out} "[](const Facts& facts) -> bool { return ${test}; }" PARENT_SCOPE)
  else()
    set(${out} nullptr PARENT_SCOPE)
  endif()
endfunction()

# Assembles the PTX of `function` for each architecture. Appends to `sources` and `declarations`, and sets `cubins`.
macro(_halokit_embed_cubins function)
  set(assembly "")
  set(cubin_files)
  set(cubin_rows "")
  set(limit)
  if(knobs MATCHES "(^|,)registers:([0-9]+)")
    set(limit -maxrregcount=${CMAKE_MATCH_2})
  endif()
  foreach(major IN LISTS HALOKIT_CUBINS)
    set(cubin ${function}_sm${major}0)
    add_custom_command(
      OUTPUT ${HALOKIT_GENERATED}/${cubin}.cubin
      COMMAND ${HALOKIT_PTXAS} -arch=sm_${major}0 ${limit} ${function}.device_code -o ${cubin}.cubin
      DEPENDS ${HALOKIT_GENERATED}/${function}.device_code
      WORKING_DIRECTORY ${HALOKIT_GENERATED}
      VERBATIM)
    list(APPEND cubin_files ${HALOKIT_GENERATED}/${cubin}.cubin)
    string(APPEND assembly ".globl ${cubin}\n.hidden ${cubin}\n.balign 16\n${cubin}:\n"
                           ".incbin \"${HALOKIT_GENERATED}/${cubin}.cubin\"\n")
    string(APPEND declarations "extern \"C\" const unsigned char ${cubin}[];\n")
    string(APPEND cubin_rows "{${major}, ${cubin}}, ")
  endforeach()
  set(embedding ${HALOKIT_GENERATED}/${function}_cubins.s)
  file(CONFIGURE OUTPUT ${embedding} CONTENT ".section .rodata\n${assembly}.section .note.GNU-stack,\"\"\n" @ONLY)
  set_source_files_properties(${embedding} PROPERTIES OBJECT_DEPENDS "${cubin_files}")
  list(APPEND sources ${embedding})
  set(cubins ${function}_cubins)
  string(APPEND declarations "constexpr Cubin ${cubins}[] = {${cubin_rows}};\n")
endmacro()

# The rule that generates `function`. Nothing runs it unless a target needs its outputs.
function(_halokit_generate function kernel target vnni type knobs)
  set(features no_runtime-no_bounds_query-user_context)
  if(kernel IN_LIST HALOKIT_LARGE_BUFFER_KERNELS)
    string(APPEND features -large_buffers)
  endif()
  # Halide has these instructions only as a part of Zen 4. The lint checks that no other part is used.
  if(vnni)
    string(APPEND features -avx512_zen4-tune_znver4)
  endif()
  set(parameters type=${type})
  if(knobs)
    list(APPEND parameters knobs=${knobs})
  endif()
  set(emit object,c_header)
  set(outputs .o .h)
  if(target STREQUAL cuda)
    # The lint reads the sizes of blocks in the statement.
    string(APPEND emit ,device_code,stmt)
    list(APPEND outputs .device_code .stmt)
  endif()
  list(TRANSFORM outputs PREPEND ${HALOKIT_GENERATED}/${function})
  add_custom_command(
    OUTPUT ${outputs}
    COMMAND halokit_${kernel}_generator -g ${kernel} -f ${function} -o ${HALOKIT_GENERATED} -e ${emit}
            target=${HALOKIT_TARGET_${target}}-${features} ${parameters}
    COMMAND ${CMAKE_OBJCOPY} --redefine-syms=${HALOKIT_RUNTIME_NAMES} ${HALOKIT_GENERATED}/${function}.o
    DEPENDS halokit_${kernel}_generator ${HALOKIT_RUNTIME_NAMES}
    COMMENT "Generating ${function}"
    VERBATIM)
endfunction()

function(halokit_kernel library table_file)
  string(REGEX MATCH "(.+)/schedules/([^/]+)/([^/]+)[.]json$" matched ${table_file})
  set(root ${CMAKE_MATCH_1})
  set(family ${CMAKE_MATCH_2})
  set(kernel ${CMAKE_MATCH_3})
  set(generator halokit_${kernel}_generator)
  add_executable(${generator} ${root}/generators/${family}/${kernel}.cpp)
  target_include_directories(${generator} PRIVATE ${root})
  target_link_libraries(${generator} PRIVATE halokit_generator_base)
  target_precompile_headers(${generator} REUSE_FROM halokit_runtime_generator)
  set_target_properties(${generator} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})

  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${table_file})
  file(READ ${table_file} table)
  string(JSON version GET "${table}" version)
  if(NOT version EQUAL 1)
    message(FATAL_ERROR "${table_file} has version ${version}, but only version 1 is known")
  endif()
  string(JSON count LENGTH "${table}" variants)
  math(EXPR last "${count} - 1")

  foreach(index RANGE ${last})
    _halokit_check_entry("${table}" ${index})
  endforeach()

  set(sources)
  set(declarations "")
  set(rows "")
  set(size 0)
  set(signature "")
  foreach(target avx512 avx2 baseline cuda)
    foreach(index RANGE ${last})
      string(JSON entry GET "${table}" variants ${index})
      _halokit_json_list(targets "${entry}" targets)
      if(NOT target IN_LIST targets)
        continue()
      endif()
      string(JSON name GET "${entry}" name)
      _halokit_json_list(types "${entry}" types)
      _halokit_json_list(knobs "${entry}" knobs)
      _halokit_condition(condition "${entry}")
      string(JSON vnni ERROR_VARIABLE absent GET "${entry}" vnni)
      set(needs_vnni false)
      if(vnni)
        set(needs_vnni true)
      endif()
      list(TRANSFORM knobs REPLACE "(.+):(.+)" "{\"\\1\", \\2}" OUTPUT_VARIABLE settings)
      list(JOIN settings ", " settings)
      list(LENGTH knobs knob_count)
      list(JOIN knobs "," knobs)

      foreach(type IN LISTS types)
        set(function halokit_${kernel}_${name}_${type}_${target})
        _halokit_generate(${function} ${kernel} ${target} ${needs_vnni} ${type} "${knobs}")
        # All variants have one signature. It is taken from one that every build can generate.
        if(NOT signature AND target MATCHES "baseline|cuda")
          set(signature ${function})
        endif()
        if(NOT target IN_LIST HALOKIT_TARGETS)
          continue()
        endif()
        math(EXPR size "${size} + 1")
        list(APPEND sources ${HALOKIT_GENERATED}/${function}.o)
        string(APPEND declarations "extern \"C\" ${kernel}_function ${function};\n"
                                   "constexpr std::array<Setting, ${knob_count}> ${function}_settings{{${settings}}};\n")
        set(cubins "{}")
        if(target STREQUAL cuda)
          _halokit_embed_cubins(${function})
        endif()
        string(APPEND rows "    ${kernel}_variant({\"${name}\", Target::${target}, DType::${type}, ${function}_settings, "
                           "${cubins}, ${needs_vnni}}, ${function}, ${condition}),\n")
      endforeach()
    endforeach()
  endforeach()

  string(REPLACE _ ";" words ${kernel})
  set(knobs_type "")
  foreach(word IN LISTS words)
    string(SUBSTRING ${word} 0 1 first)
    string(TOUPPER ${first} capital)
    string(SUBSTRING ${word} 1 -1 rest)
    string(APPEND knobs_type ${capital}${rest})
  endforeach()
  foreach(extension h cpp)
    configure_file(${CMAKE_CURRENT_FUNCTION_LIST_DIR}/variants.${extension}.in ${HALOKIT_GENERATED}/${kernel}_variants.${extension} @ONLY)
  endforeach()
  # A copy that keeps its time, so that a changed schedule compiles nothing of the runtime again.
  set(header ${HALOKIT_GENERATED}/${kernel}_signature.h)
  add_custom_command(
    OUTPUT ${header}
    COMMAND ${CMAKE_COMMAND} -E copy_if_different ${HALOKIT_GENERATED}/${signature}.h ${header}
    DEPENDS ${HALOKIT_GENERATED}/${signature}.h
    VERBATIM)
  target_sources(${library} PRIVATE ${sources} ${header} ${HALOKIT_GENERATED}/${kernel}_variants.cpp)
endfunction()
