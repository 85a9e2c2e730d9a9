#include <algorithm>
#include <cmath>
#include <numeric>
#include <vector>

#include "core/dtypes.h"
#include "exec/convert.h"
#include "exec/executor.h"
#include "halokit/match.h"
#include "halokit/nd.h"
#include "ops/match/centred.h"
#include "ops/match/moments.h"
#include "ops/match/rescaled.h"
#include "ops/match/tiled_products.h"

namespace halokit {
namespace {

double total_of(const Call& call, const ConstView& parts) {
  std::vector<double> values(parts.shape.samples());
  convert(call.unreported(), parts, view(values.data(), parts.shape));
  return std::reduce(values.begin(), values.end());
}

/// One of the two images, which goes through in chunks, and its sums so far.
struct Side {
  ConstView image;
  CentredImage chunk;
  double sum = 0;
  double squares = 0;

  void add_chunk(const Call& call, const WindowSums& sums, std::int64_t top, std::int64_t rows) {
    chunk.load(call, image, 0, top, chunk.view().shape);
    sums.run(call, chunk.view(), {rows, image.shape.columns}, {1, 1});
    const ConstView first = crop_columns(crop_rows(sums.view(), 0, 1), 0, 1);
    sum += total_of(call, channel_of(first, 0));
    squares += total_of(call, channel_of(first, 1));
  }

  [[nodiscard]] bool needs_rescaling() const {
    return image.dtype == DType::float64 && !(squares < max_safe_energy && squares > 1 / max_safe_energy);
  }
};

/// Each chunk of `b` is a template with one position in `a`.
double correlation(const Call& call, const ConstView& a, const ConstView& b, bool may_rescale = true) {
  const Shape shape = a.shape;
  const std::int64_t bytes = call.chunk_bytes(call.on_gpu() ? 128 << 20 : 2 << 20);
  const std::int64_t wanted_rows = std::max<std::int64_t>(bytes / 8 / padded(shape).columns, 48);
  const TemplateTiling tiling(
      call, {DType::float64, {std::min(wanted_rows, shape.rows), shape.columns}, 1, {1, 1}});
  const Shape chunk = tiling.padded_shape();
  Side first{a, {call, {chunk.rows + tiling.row_unit() - 1, chunk.columns}, DType::float64}};
  Side second{b, {call, chunk, DType::float64}};
  const WindowSums sums(call, DType::float64, shape, {1, 1});
  const Scratch slabs(call, {tiling.slabs, tiling.row_unit()}, DType::float64);
  const View numerators{
      slabs.data(), DType::float64, {1, 1, tiling.slabs}, {1, 1, tiling.row_unit()}, call.memory()};

  double products = 0;
  for (std::int64_t top = 0; top < shape.rows; top += chunk.rows) {
    for (Side* side : {&first, &second})
      side->add_chunk(call, sums, top, std::min(chunk.rows, shape.rows - top));
    tiling.run(call, first.chunk.view(), second.chunk.view(), numerators);
    products += total_of(call, crop_columns(slabs.view(), 0, 1));
  }
  if (may_rescale && (first.needs_rescaling() || second.needs_rescaling()))
    return correlation(call, Rescaled(call, a).view(), Rescaled(call, b).view(), false);
  if (call.report != nullptr) call.report->variant = describe(tiling.variant);
  if (std::max(first.sum, second.sum) > abi::missing_limit) return NAN;
  return Moments{{first.sum, second.sum, first.squares, second.squares, products}}.correlation(
      shape.samples());
}

/// Those of `count` items. `pair(index, length)` gives both batches of that length, which divides `run`.
template <class Pair>
std::vector<double> correlations(std::int64_t count, std::int64_t run, const Pair& pair, NanPolicy nan,
                                 const Execution& execution) {
  const ConstView a = pair(0, 1).first, b = pair(0, 1).second;
  check_input(a, "first image");
  check_input(b, "second image");
  if (a.shape != b.shape) fail("the images differ in size: {} and {}", describe(a.shape), describe(b.shape));
  // Reading the images is all the work, so sending them to a GPU never pays.
  const Executor executor(execution, a);
  executor.check_beside_input(b, "second image");
  std::vector<double> scores(count);
  const auto score_run = [&](const Call& call, std::int64_t index) {
    const auto [first, second] = pair(index * run, run);
    std::ranges::transform(moments_of(call, first, second), &scores[index * run],
                           [&](const Moments& moments) { return moments.correlation(a.shape.samples()); });
  };
  const auto score_skipping = [&](const Call& call, std::int64_t index) {
    const auto [first, second] = pair(index * run, run);
    std::ranges::transform(
        moments_skipping_nan(call, first, second), &scores[index * run],
        [](const Moments& moments) { return moments.correlation(std::llround(moments[abi::moment_pairs])); });
  };
  const auto score_item = [&](const Call& call, std::int64_t index) {
    const Needs flat{.layout = Layout::flat_rows};
    const StagedInput first(call, pair(index, 1).first, flat), second(call, pair(index, 1).second, flat);
    scores[index] = correlation(call, as_one_channel(first.view()), as_one_channel(second.view()));
  };
  executor.timed([&] {
    const Call& call = executor.call();
    if (nan == NanPolicy::skip && (is_float(a.dtype) || is_float(b.dtype)))
      return for_each_task(call, count / run, run * bytes_of(a), score_skipping);
    if (has_moments_kernel(call, a, b)) return for_each_task(call, count / run, run * bytes_of(a), score_run);
    for_each_task(call, count, bytes_of(a), score_item);
  });
  if (execution.report != nullptr) {
    execution.report->method = "direct";
    execution.report->flops = 8 * static_cast<double>(count * a.shape.samples());
  }
  return scores;
}

}  // namespace

double corr2(ConstView a, ConstView b, const Execution& execution) {
  return as_operation("corr2", [&] {
    return correlations(
        1, 1, [&](std::int64_t, std::int64_t) { return std::pair<ConstBatch, ConstBatch>(a, b); },
        NanPolicy::propagate, execution)[0];
  });
}

std::vector<double> nd::corr2(const ConstView& a, const ConstView& b, const Axes& axes,
                              const Execution& execution, NanPolicy nan) {
  return as_operation("corr2", [&] {
    const ItemAxes item = item_axes(a, "first image", axes, 1, 3);
    check_array(b, "second image");
    if (a.shape != b.shape)
      fail("the images differ in shape: ({}) and ({})", fmt::join(a.shape, ", "), fmt::join(b.shape, ", "));
    if (item.count(a.shape) == 0) return std::vector<double>();
    const auto pair = [&](std::int64_t index, std::int64_t length) {
      return std::pair(item.items(a, index, length), item.items(b, index, length));
    };
    return correlations(item.count(a.shape), item.run_length(std::array{a, b}), pair, nan, execution);
  });
}

}  // namespace halokit
