find_package(JPEG REQUIRED)
find_package(PNG REQUIRED)
find_package(TIFF 4.5 REQUIRED)
find_library(SNDFILE_LIBRARY sndfile REQUIRED)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
add_library(halokit_io STATIC ${sources})
target_link_libraries(halokit_io PUBLIC halokit PRIVATE halokit_internal JPEG::JPEG PNG::PNG TIFF::TIFF ${SNDFILE_LIBRARY})
