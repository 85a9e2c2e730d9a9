find_package(PNG REQUIRED)

add_library(halokit_io STATIC
  codecs/npy.cpp
  codecs/png.cpp
  codecs/pnm.cpp
  convert.cpp
  formats.cpp
  input_file.cpp
  matrix_market.cpp
  output_file.cpp
  read.cpp
  text/brackets.cpp
  text/delimited.cpp
  text/syntax.cpp
  text/table.cpp
  text/text.cpp
  write.cpp)
target_link_libraries(halokit_io PUBLIC halokit PRIVATE halokit_internal PNG::PNG)
