#pragma once

#include "generators/warp/patches.h"

/// Inverse mapping in two steps: copy the patch of each tile, fill included, then sample that. The image is
/// read along its rows at any angle, and no tap needs a test. For maps that shrink the picture little.
namespace halokit::algorithms {

// With `channels` over 1, a pixel has that many adjacent samples. Image and output then have flat rows, as
// (x * channels + channel, y, 0, item).

/// Each sample on its own.
inline WarpStages warp_from_patches(const Warp& warp, const Patches& patches, int channels) {
  using Halide::Expr;
  WarpStages stages{warp.taps};
  const auto sample = [&](const Expr& u, const Expr& y) { return warp.sample(u, y, stages.channel); };
  copy_patches(stages, warp, patches, {sample, warp.fill, channels});
  place_windows(stages, warp, patches, channels);
  const Expr pixel = stages.x / channels;
  const auto [fixed_x, fixed_y] = window_position(stages, warp, patches, pixel);
  std::vector<Expr> word(patches.word_taps);
  for (int i = 0; i < patches.word_taps; ++i) {
    const Expr tap = stages.word * patches.word_taps + i + stages.tap_y * patches.pitch;
    word[i] =
        from_patch(stages, patches, channels, pixel, tap * channels + stages.x % channels, stages.channel);
  }
  stages.window(stages.word, stages.tap_y, stages.x, stages.y, stages.channel, stages.item) =
      word.size() > 1 ? concat_bits(word) : word[0];
  define_value(stages, warp, patches, channels,
               blend_window(stages, warp.fill.type(), patches.word_taps, fixed_x, fixed_y));
  stages.output(stages.here()) = stages.value(stages.here());
  return stages;
}

// In the next two, the samples of a pixel share their positions and weights.

/// For uint8. A patch holds each pixel as one word. `zero` is 0, but the compiler must not know that.
inline WarpStages warp_packed_pixels(const Warp& warp, const Patches& patches, int channels,
                                     const Halide::Expr& zero) {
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
  place_windows(stages, warp, patches, 1);
  const auto [fixed_x, fixed_y] = window_position(stages, warp, patches, stages.x);
  stages.window(stages.word, stages.tap_y, stages.x, stages.y, stages.item) =
      from_patch(stages, patches, 1, stages.x, stages.word + stages.tap_y * patches.pitch, 0);
  // A byte is blended where it lies in its half of the word, and shifted down afterwards. In the mantissa of
  // 2^23 it needs no conversion. One instruction puts it there, provided that only one operand is a constant.
  const auto bits = [](const Expr& count) { return Halide::cast<std::uint32_t>(count); };
  const Expr unit = Expr(1U) << bits(8 * (stages.channel % 2));
  const auto tap = [&](int i, int j) {
    const Expr byte =
        stages.window(i, j, stages.x, stages.y, stages.item) >> bits(16 * (stages.channel / 2)) & unit * 0xff;
    return warp.taps == 1 ? byte : reinterpret(Halide::Float(32), byte | bits(0x4b000000 + zero));
  };
  const Halide::Type real = blend_type(warp.fill.type());
  const Expr blended = blend(warp.taps, tap, fraction_of(fixed_x, real), fraction_of(fixed_y, real), 0x1p23f);
  define_value(
      stages, warp, patches, 1,
      sample_of_blend(warp.fill.type(), blended / Halide::cast(blended.type(), unit), warp.taps > 2));
  stages.output(stages.x, stages.y, stages.channel, stages.item) =
      stages.value(stages.x / channels, stages.y, stages.x % channels, stages.item);
  return stages;
}

/// For vectors, in which a pixel has four lanes. Of three channels, the last lane holds what follows them in
/// the patch, and is dropped. `value` and `window` are indexed by such lanes.
inline WarpStages warp_pixels_in_lanes(const Warp& warp, const Patches& patches, int channels) {
  using Halide::Expr;
  WarpStages stages{warp.taps};
  const Halide::Var &x = stages.x, &y = stages.y, &item = stages.item;
  const Halide::Type type = warp.fill.type(), real = blend_type(type);
  copy_patches(stages, warp, patches,
               {[&](const Expr& u, const Expr& row) { return warp.sample(u, row, 0); }, warp.fill, channels});
  place_windows(stages, warp, patches, channels);
  const auto [fixed_x, fixed_y] = window_position(stages, warp, patches, stages.x);
  const Expr pixel = x / pixel_lanes, lane = x % pixel_lanes;
  Halide::FuncRef window = stages.window(stages.word, stages.tap_y, x, y, stages.channel, item);
  Expr blended;
  if (warp.taps == 1) {
    window = from_patch(stages, patches, channels, pixel, lane, 0);
    blended = stages.window(0, 0, x, y, stages.channel, item);
  } else {
    // The compiler would take the difference of two integer taps while they are narrow, and then widen twice.
    const auto by_fraction = [&](int axis) { return warp.taps == 2 && (axis == 0 || type.is_float()); };
    std::vector<Expr> weights;
    for (const int axis : {0, 1}) {
      const Expr fraction = fraction_of(axis == 0 ? fixed_x : fixed_y, real);
      const std::vector<Expr> own =
          by_fraction(axis) ? std::vector{fraction} : weights_at(warp.taps, fraction);
      weights.insert(weights.end(), own.begin(), own.end());
    }
    stages.weights(x, y, item) = Halide::Tuple(weights);
    const auto blend_along = [&](int axis, const Expr& at, const auto& tap) {
      const Halide::Tuple stored = stages.weights(at, y, item);
      const int first = axis * (by_fraction(0) ? 1 : warp.taps);
      if (by_fraction(axis)) return interpolate({tap(0), tap(1)}, stored[first]);
      Expr sum = stored[first] * tap(0);
      for (int k = 1; k < warp.taps; ++k) sum += stored[first + k] * tap(k);
      return sum;
    };
    // A row of a window is one load, so the rows are blended first.
    stages.rows(stages.word, x, stages.tap_y, y, item) =
        from_patch(stages, patches, channels, x, stages.word + stages.tap_y * patches.pitch * channels, 0);
    stages.columns(stages.word, x, y, item) =
        blend_along(1, x, [&](int j) { return Halide::cast(real, stages.rows(stages.word, x, j, y, item)); });
    window = stages.columns(stages.word * channels + lane, pixel, y, item);
    blended =
        blend_along(0, pixel, [&](int i) -> Expr { return stages.window(i, 0, x, y, stages.channel, item); });
  }
  define_value(stages, warp, patches, pixel_lanes, sample_in_lanes(type, blended, warp.taps > 2));
  // k * 43 / 128 is k / 3 below 128, but Halide would make that three overlapping loads, which stall, and not
  // one shuffle.
  const int samples = 3 * patches.group, lanes = pixel_lanes * patches.group;
  const Expr k = x % samples;
  stages.output(stages.here()) =
      stages.value(channels == 3 ? x / samples * lanes + k + k * 43 / 128 : x, y, stages.channel, item);
  return stages;
}

}  // namespace halokit::algorithms
