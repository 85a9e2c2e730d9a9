find_package(JPEG REQUIRED GLOBAL)
find_package(PNG REQUIRED GLOBAL)
find_package(TIFF 4.5 REQUIRED GLOBAL)
find_package(ZLIB REQUIRED GLOBAL)
find_package(nlohmann_json REQUIRED GLOBAL)
find_library(PUGIXML_LIBRARY pugixml REQUIRED)
find_library(SNDFILE_LIBRARY sndfile REQUIRED)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
add_library(halokit_io STATIC ${sources})
add_library(halokit::io ALIAS halokit_io)
target_link_libraries(halokit_io PUBLIC halokit PRIVATE halokit_internal JPEG::JPEG PNG::PNG TIFF::TIFF
                      ZLIB::ZLIB ${PUGIXML_LIBRARY} ${SNDFILE_LIBRARY} $<BUILD_INTERFACE:nlohmann_json::nlohmann_json>)
halokit_compile_by_folder(halokit_io)
