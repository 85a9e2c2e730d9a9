#pragma once

#include "generators/warp/patches.h"

/// Inverse mapping in two steps: copy the patch of each tile, fill included, then sample that. The image is
/// read along its rows at any angle, and no tap needs a test. For maps that shrink the picture little.
namespace halokit::algorithms {

/// Each channel on its own.
inline WarpStages warp_from_patches(const Warp& warp, const Patches& patches) {
  using Halide::Expr;
  WarpStages stages{warp.taps};
  const auto sample = [&](const Expr& x, const Expr& y) { return warp.sample(x, y, stages.channel); };
  copy_patches(stages, warp, patches, {sample, warp.fill, 1});
  const auto [fixed_x, fixed_y] = place_windows(stages, warp, patches, 1);
  std::vector<Expr> word(patches.word_taps);
  for (int i = 0; i < patches.word_taps; ++i) {
    word[i] = from_patch(stages, patches, 1, stages.x, stages.word * patches.word_taps + i + stages.tap_y * patches.pitch,
                         stages.channel);
  }
  stages.window(stages.word, stages.tap_y, stages.x, stages.y, stages.channel, stages.item) =
      word.size() > 1 ? concat_bits(word) : word[0];
  blend_window(stages, warp.fill.type(), patches.word_taps, fixed_x, fixed_y);
  return stages;
}

// The next two take pixels of several adjacent channels, which share their positions and weights. Image and
// output have flat rows, as (x * channels + channel, y, 0, item).

/// For uint8. A patch holds each pixel as one word.
inline WarpStages warp_packed_pixels(const Warp& warp, const Patches& patches, int channels) {
  using Halide::Expr;
  WarpStages stages{warp.taps};
  const auto packed = [&](const auto& sample) {
    Expr word = Halide::cast<std::uint32_t>(sample(0));
    for (int c = 1; c < channels; ++c) word += Halide::cast<std::uint32_t>(sample(c)) << 8 * c;
    return word;
  };
  const auto pixel = [&](const Expr& x, const Expr& y) {
    return packed([&](int c) { return warp.sample(x * channels + c, y, 0); });
  };
  copy_patches(stages, warp, patches, {pixel, packed([&](int) { return warp.fill; }), 1});
  const auto [fixed_x, fixed_y] = place_windows(stages, warp, patches, 1);
  stages.window(stages.word, stages.tap_y, stages.x, stages.y, stages.item) =
      from_patch(stages, patches, 1, stages.x, stages.word + stages.tap_y * patches.pitch, 0);
  // A byte is blended where it lies in its word, and shifted down afterwards.
  const Expr unit = Expr(1U) << Halide::cast<std::uint32_t>(8 * stages.channel);
  const auto tap = [&](int i, int j) { return stages.window(i, j, stages.x, stages.y, stages.item) & (unit * 0xff); };
  const Halide::Type real = blend_type(warp.fill.type());
  const Expr blended = blend(warp.taps, tap, fraction_of(fixed_x, real), fraction_of(fixed_y, real));
  stages.value(stages.x, stages.y, stages.channel, stages.item) =
      sample_of_blend(warp.fill.type(), blended / Halide::cast(blended.type(), unit), warp.taps > 2);
  stages.output(stages.x, stages.y, stages.channel, stages.item) =
      stages.value(stages.x / channels, stages.y, stages.x % channels, stages.item);
  return stages;
}

/// For vectors, in which a pixel has four lanes. Of three channels, the last lane holds what follows them in the
/// patch, and is dropped. `value` and `window` are indexed by such lanes.
inline WarpStages warp_pixels_in_lanes(const Warp& warp, const Patches& patches, int channels) {
  using Halide::Expr;
  WarpStages stages{warp.taps};
  const Halide::Var &x = stages.x, &y = stages.y, &item = stages.item;
  const Halide::Type type = warp.fill.type(), real = blend_type(type);
  copy_patches(stages, warp, patches, {[&](const Expr& u, const Expr& row) { return warp.sample(u, row, 0); }, warp.fill, channels});
  const auto [fixed_x, fixed_y] = place_windows(stages, warp, patches, channels);
  stages.fractions(x, y, item) = Halide::Tuple(fraction_of(fixed_x, real), fraction_of(fixed_y, real));

  const Expr offset = (stages.word + stages.tap_y * patches.pitch) * channels + x % pixel_lanes;
  stages.window(stages.word, stages.tap_y, x, y, stages.channel, item) =
      from_patch(stages, patches, channels, x / pixel_lanes, offset, 0);
  // Strict, or Halide would subtract narrow integers, and widen twice.
  const auto tap = [&](int i, int j) {
    const Expr sample = stages.window(i, j, x, y, stages.channel, item);
    return warp.taps == 1 ? sample : strict_float(Halide::cast(real, sample));
  };
  const Halide::Tuple fractions = stages.fractions(x / pixel_lanes, y, item);
  stages.value(x, y, stages.channel, item) = sample_of_blend(type, blend(warp.taps, tap, fractions[0], fractions[1]), true);
  stages.output(x, y, stages.channel, item) = stages.value(x / channels * pixel_lanes + x % channels, y, stages.channel, item);
  return stages;
}

}  // namespace halokit::algorithms
