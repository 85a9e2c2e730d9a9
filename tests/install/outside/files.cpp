// Prints the size of an image.

#include <halokit/io.h>

#include <iostream>

int main(int, char** argv) {
  const halokit::Shape shape = halokit::io::read_image(argv[1]).pixels.shape();
  std::cout << shape.columns << 'x' << shape.rows << '\n';
}
