find_package(Python 3.11 REQUIRED COMPONENTS Interpreter Development.Module ${SKBUILD_SABI_COMPONENT})
execute_process(COMMAND ${Python_EXECUTABLE} -m nanobind --cmake_dir OUTPUT_VARIABLE nanobind_ROOT
                OUTPUT_STRIP_TRAILING_WHITESPACE)
find_package(nanobind CONFIG REQUIRED)

# Of halokit_io it takes only the writers of vector fields, which need no codec's library.
set(io ${PROJECT_SOURCE_DIR}/runtime/io)
file(GLOB sources CONFIGURE_DEPENDS native/*.cpp ${io}/field_*.cpp ${io}/output_file.cpp)
nanobind_add_module(halokit_python STABLE_ABI NOMINSIZE NB_SUPPRESS_WARNINGS NB_DOMAIN halokit ${sources})
target_link_libraries(halokit_python PRIVATE halokit halokit_internal)
# Otherwise nanobind checks for the GIL whenever it counts a reference, which shows in a small call.
target_compile_definitions(halokit_python PRIVATE NDEBUG)
halokit_compile_by_folder(halokit_python)
target_link_options(halokit_python PRIVATE LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map)

# The package can be imported from the build folder's python/, where its sources are links.
set(package ${PROJECT_BINARY_DIR}/python/halokit)
set_target_properties(halokit_python PROPERTIES OUTPUT_NAME _native LIBRARY_OUTPUT_DIRECTORY ${package})
file(MAKE_DIRECTORY ${package})
file(GLOB old_links ${package}/*.py)  # One whose module is gone would dangle.
file(REMOVE ${old_links} ${package}/py.typed)
file(GLOB entries CONFIGURE_DEPENDS halokit/*.py* halokit/py.typed halokit/*/__init__.py)
list(TRANSFORM entries REPLACE "(/python/halokit/[^/]+)/__init__.py$" "\\1")
foreach(entry IN LISTS entries ITEMS ${CMAKE_RUNTIME_OUTPUT_DIRECTORY})
  cmake_path(GET entry FILENAME name)
  file(CREATE_LINK ${entry} ${package}/${name} SYMBOLIC)
endforeach()

if(SKBUILD)
  list(TRANSFORM HALOKIT_CUFFT_WHEELS PREPEND $ORIGIN/../ OUTPUT_VARIABLE folders)
  set_target_properties(halokit_python PROPERTIES INSTALL_RPATH "${folders}")
  install(TARGETS halokit_python DESTINATION . COMPONENT python)
endif()
