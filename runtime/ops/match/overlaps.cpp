#include "ops/match/overlaps.h"

#include <cmath>

#include "core/dtypes.h"
#include "exec/convert.h"
#include "exec/launch.h"
#include "exec/nested.h"
#include "exec/staging.h"
#include "ops/filter/graded.h"
#include "ops/filter/survey.h"
#include "ops/match/moments.h"
#include "ops/pointwise/combine.h"
#include "overlap_score_variants.h"

namespace halokit {
namespace {

/// The image has just the rows that the map needs.
void score_rows(const Call& call, const ConstView& image, double mean, const PatternGroup& pattern,
                MatchMethod method, const View& map) {
  const StagedInput centred(call, image, {DType::float64, Layout::adjacent, true});
  const Scratch presence(call, image.shape, DType::float64), squares(call, image.shape, DType::float64);
  combine(call, centred.view(), {abi::combine_presence}, presence.view());
  combine(call, centred.view(), {abi::combine_known, {}, mean}, centred.view());
  combine(call, centred.view(), {abi::combine_product, centred.view()}, squares.view());

  const ScratchBatch moments(call, map.shape, abi::moment_count, DType::float64);
  const auto sum = [&](abi::Moment moment, const ConstView& samples, const std::vector<double>& taps) {
    const auto how = method == MatchMethod::direct ? ConvolveMethod::direct
                     : method == MatchMethod::fft  ? ConvolveMethod::fft
                                                   : ConvolveMethod::automatic;
    correlate(samples, view(taps.data(), pattern.shape), crop_items(moments.batch(), moment, 1),
              {.mode = Mode::valid, .method = how}, NestedExecution(call));
  };
  const std::vector<double>& weights = pattern.members.front().weights;
  std::vector<double> weights_squared(weights.size());
  std::ranges::transform(weights, weights, weights_squared.begin(), std::multiplies());
  sum(abi::moment_pairs, presence.view(), pattern.mask);
  sum(abi::moment_b, presence.view(), weights);
  sum(abi::moment_bb, presence.view(), weights_squared);
  sum(abi::moment_a, centred.view(), pattern.mask);
  sum(abi::moment_ab, centred.view(), weights);
  sum(abi::moment_aa, squares.view(), pattern.mask);

  // Above the error of a transform, as a share of its largest sum. The weights have a norm of 1.
  constexpr double noise = 0x1p-44;
  drop_negatives(call, squares.view());
  const double loudest = Extremes(call, squares.view(), DType::float64).get().highest;
  const StagedOutput scores(call, map, {DType::float32, Layout::adjacent});
  launch(call, call.choose(variants::overlap_score, DType::float32), Buffer::of(moments.batch()),
         std::max(pattern.used_pixels() / 4, 2.0), noise * loudest * pattern.used_pixels(), noise,
         Buffer(scores.view()));
  scores.deliver(call);
}

}  // namespace

bool has_nan(const Samples& samples) {
  return std::ranges::any_of(samples.values, [](double value) { return std::isnan(value); });
}

PatternGroup known_pixels_of(const Samples& pattern, const Samples* mask) {
  Samples known = mask != nullptr ? *mask : Samples{pattern.shape, std::vector(pattern.values.size(), 1.0)};
  for (std::size_t i = 0; known.shape == pattern.shape && i < known.values.size(); ++i) {
    if (std::isnan(pattern.values[i])) known.values[i] = 0;
  }
  if (std::ranges::all_of(pattern.values, [](double value) { return std::isnan(value); }))
    fail("the template is NaN everywhere");
  return group_templates({pattern}, {&known}).front();
}

bool has_nan(const Call& call, const ConstView& image) {
  return is_float(image.dtype) && !KnownSamples(call, image).are_all;
}

void match_overlaps(const Call& call, const ConstView& image, double mean, const PatternGroup& pattern,
                    MatchMethod method, const View& map) {
  // A position takes about ten float64.
  const std::int64_t fitting =
      call.chunk_bytes(call.on_gpu() ? 1 << 30 : 128 << 20) / 80 / image.shape.columns;
  const std::int64_t rows = std::max(fitting, 2 * pattern.shape.rows);
  for (std::int64_t top = 0; top < map.shape.rows; top += rows) {
    const std::int64_t count = std::min(rows, map.shape.rows - top);
    score_rows(call, crop_rows(image, top, count + pattern.shape.rows - 1), mean, pattern, method,
               crop_rows(map, top, count));
  }
}

}  // namespace halokit
