// Smooths a small image through the library.

#include <halokit/halokit.h>

#include <cstdio>
#include <vector>

int main() try {
  const halokit::Shape shape{.rows = 3, .columns = 5};
  std::vector<std::uint8_t> image(shape.samples(), 0);
  image[7] = 90;

  const halokit::Array box = halokit::make_kernel("box:3");
  std::vector<float> smooth(shape.samples());
  halokit::convolve(halokit::view(image.data(), shape), box.view(), halokit::view(smooth.data(), shape),
                    {.border = halokit::Border::reflect});

  for (std::int64_t i = 0; i < shape.samples(); ++i) {
    std::printf("%4.0f%s", smooth[i], (i + 1) % shape.columns == 0 ? "\n" : "");
  }
} catch (const halokit::Error& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
