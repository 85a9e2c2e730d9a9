find_package(JPEG REQUIRED GLOBAL)
find_package(PNG REQUIRED GLOBAL)
find_package(TIFF 4.5 REQUIRED GLOBAL)
find_library(SNDFILE_LIBRARY sndfile REQUIRED)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
add_library(halokit_io STATIC ${sources})
add_library(halokit::io ALIAS halokit_io)
target_link_libraries(halokit_io PUBLIC halokit PRIVATE halokit_internal JPEG::JPEG PNG::PNG TIFF::TIFF ${SNDFILE_LIBRARY})
