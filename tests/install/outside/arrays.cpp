// Prints a ramp's gradient by each method, and then the message of an error.

#include <halokit/halokit.h>

#include <array>
#include <cstdio>

int main() {
  const std::array<float, 4> ramp{0, 1, 4, 9};
  std::array<float, 4> out{};
  const halokit::Array kernel = *halokit::named_kernel("sobel-x");
  const auto run = [&](const halokit::ConvolveOptions& options) {
    halokit::convolve(halokit::view(ramp.data(), {1, 4}), kernel.view(), halokit::view(out.data(), {1, 4}),
                      options);
    std::printf("%.1f %.1f %.1f %.1f\n", out[0], out[1], out[2], out[3]);
  };
  run({.method = halokit::ConvolveMethod::direct});
  run({.method = halokit::ConvolveMethod::fft});
  try {
    run({.mode = halokit::Mode::valid});
  } catch (const halokit::Error& error) {
    std::puts(error.what());
  }
}
