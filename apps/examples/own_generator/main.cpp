// From raw 8-bit grey to raw float32: slope WIDTH HEIGHT < image.grey > slope.f32

#include <HalideBuffer.h>

#include <cstdio>
#include <string>

#include "smoothed_slope.h"

int main(int argc, char** argv) {
  if (argc != 3) return 2;
  const int width = std::stoi(argv[1]), height = std::stoi(argv[2]);
  Halide::Runtime::Buffer<std::uint8_t> image(1, width, height, 1);
  Halide::Runtime::Buffer<float> slope(1, width, height, 1);
  if (std::fread(image.data(), image.size_in_bytes(), 1, stdin) != 1 || smoothed_slope(image, slope) != 0)
    return 1;
  return std::fwrite(slope.data(), slope.size_in_bytes(), 1, stdout) == 1 ? 0 : 1;
}
