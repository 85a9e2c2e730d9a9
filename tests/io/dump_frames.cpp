// dump_frames PATH...: saves each frame as 0.npy, 1.npy..., for the tests that compare with other readers.

#include <fmt/core.h>

#include "halokit/error.h"
#include "halokit/io.h"

int main(int argc, char** argv) {
  try {
    const halokit::io::Frames frames({argv + 1, argv + argc});
    for (std::int64_t i = 0; i < frames.size(); ++i) {
      const halokit::io::Image frame = frames.read(i);
      halokit::io::write_image(fmt::format("{}.npy", i), frame.pixels.view());
      fmt::print("{}\n", frame.has_alpha ? "alpha" : "opaque");
    }
  } catch (const std::exception& error) {
    std::fprintf(stderr, "%s\n", error.what());
    constexpr int refused = 3;  // Not 1, which is what a sanitizer's finding gives.
    return refused;
  }
}
