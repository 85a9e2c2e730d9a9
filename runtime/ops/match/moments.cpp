#include "ops/match/moments.h"

#include <cmath>

#include "core/dtypes.h"
#include "exec/constants.h"
#include "exec/convert.h"
#include "exec/kernel.h"
#include "exec/launch.h"
#include "moments_variants.h"

namespace halokit {
namespace {

/// The items that go through together may have to be copied.
constexpr std::int64_t bytes_together = 256 << 20;

/// With `as_one_row`, for dense images, rows are just more samples too.
ConstBatch flattened(ConstBatch batch, bool as_one_row) {
  batch = as_one_channel(batch);
  if (as_one_row) batch.shape = {1, batch.shape.samples()};
  return batch;
}

/// Given two `centres` for each item, it leaves out the places with a NaN.
void add_moments(const Call& call, const ConstBatch& a, const ConstBatch& b, const double* centres,
                 Moments* totals) {
  const bool skips = centres != nullptr;
  const DType dtype = skips ? sum_type(a.dtype, b.dtype) : a.dtype;
  const auto staged = [&](const ConstBatch& batch) {
    return StagedInput(call, batch,
                       {dtype, Layout::adjacent, !is_indexable(batch, call.overrides->max_span)});
  };
  const StagedInput first = staged(a), second = staged(b);
  const bool as_one_row =
      is_dense(crop_items(first.view(), 0, 1)) && is_dense(crop_items(second.view(), 0, 1));
  const Shape shape = flattened(a, as_one_row).shape;
  const std::int64_t group_rows = std::clamp<std::int64_t>(abi::moment_segment / shape.columns,
                                                           ceil_div(shape.rows, max_grid_blocks), max_extent);
  const std::int64_t segments = ceil_div(shape.columns, abi::moment_segment),
                     groups = ceil_div(shape.rows, group_rows);
  const std::int64_t parts = segments * groups;
  const Scratch sums(call, {a.items * parts, abi::moment_count}, DType::float64);
  const auto& variant = call.choose(variants::moments, dtype, {skips});
  std::optional<Constants> uploaded;
  const ConstView given = skips ? uploaded.emplace(call, view(centres, {a.items, 2})).view() : sums.view();
  launch(call, variant, Buffer::of(flattened(first.view(), as_one_row)),
         Buffer::of(flattened(second.view(), as_one_row)), Buffer(given),
         static_cast<int>(std::min(group_rows, shape.rows)),
         Buffer(sums.data(), DType::float64, call.memory(),
                {{abi::moment_count, 1},
                 {segments, abi::moment_count},
                 {groups, segments * abi::moment_count},
                 {a.items, parts * abi::moment_count}}));
  std::vector<Moments> found(a.items * parts);
  download(call, sums.view(), found.data());
  for (std::int64_t part = 0; part < std::ssize(found); ++part) {
    for (int moment = 0; moment < abi::moment_count; ++moment)
      totals[part / parts].at(moment) += found[part].at(moment);
  }
  if (call.report != nullptr) call.report->variant = describe(variant);
}

std::vector<Moments> all_moments(const Call& call, const ConstBatch& a, const ConstBatch& b,
                                 const std::vector<double>& centres) {
  std::vector<Moments> totals(a.items, Moments{});
  const std::int64_t together = std::clamp<std::int64_t>(
      std::min(call.chunk_bytes(bytes_together) / size_of(a.dtype), call.overrides->max_span) /
          a.shape.samples(),
      1, max_grid_blocks);
  for (std::int64_t first = 0; first < a.items; first += together) {
    add_moments(call, crop_items(a, first, together), crop_items(b, first, together),
                centres.empty() ? nullptr : &centres[2 * first], &totals[first]);
  }
  return totals;
}

/// The first pass of `moments_skipping_nan`, which centres on 0.
std::vector<Moments> plain_moments(const Call& call, const ConstBatch& a, const ConstBatch& b) {
  if (a.shape.samples() > max_extent)
    fail("with nan=skip, an image has at most {} samples, not {}", max_extent, a.shape.samples());
  return all_moments(call, a, b, std::vector<double>(2 * a.items));
}

double finite_mean(const Moments& sums, abi::Moment sum) {
  const double mean = sums.at(sum) / sums[abi::moment_pairs];
  return std::isfinite(mean) ? mean : 0;
}

}  // namespace

KnownSamples::KnownSamples(const Call& call, const ConstView& image) {
  const Moments sums = plain_moments(call, image, image).front();
  mean = finite_mean(sums, abi::moment_a);
  are_all = sums[abi::moment_pairs] == static_cast<double>(image.shape.samples());
}

double Moments::correlation(std::int64_t samples) const {
  const auto count = static_cast<double>(samples);
  const auto& sums = *this;
  const double first = std::sqrt(sums[abi::moment_aa] - sums[abi::moment_a] * sums[abi::moment_a] / count);
  const double second = std::sqrt(sums[abi::moment_bb] - sums[abi::moment_b] * sums[abi::moment_b] / count);
  if (!(first > 0 && second > 0)) return NAN;
  return std::clamp(
      (sums[abi::moment_ab] - sums[abi::moment_a] * sums[abi::moment_b] / count) / first / second, -1.0, 1.0);
}

bool has_moments_kernel(const Call& call, const ConstView& a, const ConstView& b) {
  return a.dtype == b.dtype && a.dtype != DType::float64 &&
         a.shape.samples() <= std::min(max_extent, call.overrides->max_span);
}

std::vector<Moments> moments_of(const Call& call, const ConstBatch& a, const ConstBatch& b) {
  return all_moments(call, a, b, {});
}

std::vector<Moments> moments_skipping_nan(const Call& call, const ConstBatch& a, const ConstBatch& b) {
  std::vector<double> centres;
  for (const Moments& sums : plain_moments(call, a, b))
    centres.insert(centres.end(), {finite_mean(sums, abi::moment_a), finite_mean(sums, abi::moment_b)});
  std::vector<Moments> totals = all_moments(call, a, b, centres);
  for (Moments& sums : totals) {
    // All that a flat image leaves is the rounding of its mean.
    for (const auto& [sum, squares] :
         {std::pair(abi::moment_a, abi::moment_aa), {abi::moment_b, abi::moment_bb}}) {
      if (sums.at(sum) * sums.at(sum) / sums[abi::moment_pairs] > (1 - 1e-9) * sums.at(squares))
        sums.at(sum) = sums.at(squares) = 0;
    }
  }
  return totals;
}

}  // namespace halokit
