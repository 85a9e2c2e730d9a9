#include "ops/pipeline/filters.h"

#include <cmath>

#include "halokit/kernels.h"
#include "halokit/nd.h"
#include "ops/filter/geometry.h"
#include "ops/filter/smoothing.h"
#include "ops/filter/taps.h"
#include "ops/pipeline/warps.h"
#include "ops/rank/window.h"
#include "ops/warp/geometry.h"
#include "ops/warp/interpolant.h"

namespace halokit::pipelines {
namespace {

using Rows = std::vector<std::vector<double>>;

/// Past these, the library's own methods win, and the code would take long to compile.
constexpr std::int64_t max_fused_taps = 121;
constexpr std::int64_t max_fused_factor = 65;
constexpr std::int64_t max_fused_rank_side = 15;
constexpr std::int64_t max_fused_median = 25;
/// Up to this many taps, factors save less than their stage costs.
constexpr std::int64_t max_unfactored_taps = 9;
/// Of all the kernels of a pipeline together.
constexpr std::int64_t max_kernel_taps = 1 << 22;

nd::Axes plane_axes() { return {1, 2}; }

std::vector<std::int64_t> whole_numbers(const std::vector<double>& values, std::string_view what) {
  std::vector<std::int64_t> whole;
  for (const double value : values) {
    if (!(std::abs(value) <= max_extent && value == std::floor(value)))
      fail("{} must be whole, and below 2^30, not {}", what, value);
    whole.push_back(static_cast<std::int64_t>(value));
  }
  return whole;
}

Offset offset_of(const std::vector<double>& values, std::string_view what) {
  const std::vector<std::int64_t> whole = whole_numbers(values, what);
  if (whole.size() != 2) fail("{} must be [x, y]", what);
  return {whole[0], whole[1]};
}

/// `anchor` is the tap that lies on the output's own pixel.
FilterStage with_window(const FilterCall& call, Shape taps, Offset anchor) {
  return {{},
          call.border,
          {std::max(anchor.x, taps.columns - 1 - anchor.x), std::max(anchor.y, taps.rows - 1 - anchor.y)},
          {}};
}

void add_factor(FilterStage& stage, Rows taps, Offset anchor) {
  stage.factors.push_back({std::move(taps), static_cast<int>(anchor.x), static_cast<int>(anchor.y),
                           static_cast<abi::BorderCode>(stage.border), stage.factors.empty()});
}

void add_factors(FilterStage& stage, const Factors& factors, Offset anchor) {
  const Shape shape = factors.shape();
  if (std::max(shape.rows, shape.columns) > max_fused_factor) return;
  const bool apart = shape.samples() > max_unfactored_taps && shape.rows > 1 && shape.columns > 1;
  Rows taps;
  for (const double weight : factors.column) {
    for (double& tap : taps.emplace_back(apart ? std::vector{1.0} : factors.row)) tap *= weight;
  }
  if (apart) add_factor(stage, {factors.row}, {anchor.x, 0});
  add_factor(stage, std::move(taps), {apart ? 0 : anchor.x, anchor.y});
}

Array kernel_array(const FilterCall& call) {
  if (call.numbers.empty()) return make_kernel(call.name);
  if (call.numbers.front().empty()) fail("the kernel is empty");
  Array kernel({std::ssize(call.numbers), std::ssize(call.numbers.front())}, DType::float64);
  auto* next = static_cast<double*>(kernel.data());
  for (const std::vector<double>& row : call.numbers) {
    if (row.size() != call.numbers.front().size()) fail("the rows of the kernel differ in length");
    next = std::copy(row.begin(), row.end(), next);
  }
  return kernel;
}

Array kernel_of(const FilterCall& call, std::int64_t& taps_so_far) {
  Array kernel = kernel_array(call);
  if ((taps_so_far += kernel.shape().samples()) > max_kernel_taps)
    fail("the kernels are over the limit of {} taps together", max_kernel_taps);
  return kernel;
}

FilterStage kernel_stage(const FilterCall& call, bool wide, std::int64_t& taps_so_far) {
  const auto kernel = std::make_shared<const Array>(kernel_of(call, taps_so_far));
  const Shape shape = kernel->shape();
  const bool flips = call.kind == FilterCall::convolve;
  const ConvolveOptions options{.border = call.border, .origin = offset_of(call.origin, "the origin")};
  const Job job = filter_job({}, shape, {}, options, flips ? Operation::convolve : Operation::correlate);
  const Offset anchor{-job.left, -job.top};
  FilterStage stage = with_window(call, shape, anchor);
  stage.unfused = [=](const UnfusedCall& run) {
    ConvolveOptions filled = options;
    filled.fill = run.fill;
    (flips ? nd::convolve : nd::correlate)(run.in, kernel->view(), run.out, plane_axes(), filled,
                                           run.execution);
  };

  const auto whole = [=](std::int64_t most_taps) {
    const Taps taps(Call::on_cpu({.threads = 1}), kernel->view(), flips,
                    wide ? DType::float64 : DType::float32, false);
    WholeFilter filter{
        {}, shape.samples() > max_unfactored_taps ? taps.rank_one_factors() : std::nullopt, anchor};
    for (std::int64_t y = 0; !filter.factors && shape.samples() <= most_taps && y < shape.rows; ++y)
      filter.taps.push_back(fetch_samples(crop_rows(taps.view(), y, 1), {.threads = 1}));
    return filter;
  };
  stage.whole = [=] { return whole(max_kernel_taps); };
  WholeFilter fused = whole(max_fused_taps);
  if (fused.factors) add_factors(stage, *fused.factors, anchor);
  if (!fused.taps.empty()) add_factor(stage, std::move(fused.taps), anchor);
  return stage;
}

FilterStage gaussian_stage(const FilterCall& call) {
  const std::vector<double> sigma = call.numbers.front();
  const std::vector<std::int64_t> order = whole_numbers(call.order, "the order");
  const nd::GaussianOptions options{{order.begin(), order.end()}, call.border, call.truncate};
  const auto radius = [&](int axis) {
    return gaussian_radius(for_axis(sigma, "sigma", axis, 2), call.truncate);
  };
  const Offset anchor{radius(1), radius(0)};
  const auto whole = [=](double truncate) {
    const auto taps = [&](int axis) {
      return gaussian_taps(for_axis(sigma, "sigma", axis, 2), for_axis(options.order, "order", axis, 2),
                           truncate);
    };
    const Factors factors{taps(0), taps(1)};
    return WholeFilter{{}, factors, {std::ssize(factors.row) / 2, std::ssize(factors.column) / 2}};
  };
  FilterStage stage{{}, call.border, anchor, {}, [=] { return whole(options.truncate); }};
  // Taps that are not fused are cut short here, where they serve only to check the order.
  const bool fuses = 2 * std::max(anchor.x, anchor.y) < max_fused_factor;
  const WholeFilter fused = whole(fuses ? call.truncate : 0);
  if (fuses) add_factors(stage, *fused.factors, fused.anchor);
  stage.unfused = [=](const UnfusedCall& run) {
    nd::gaussian(run.in, sigma, run.out, plane_axes(),
                 {options.order, options.border, options.truncate, run.fill}, run.execution);
  };
  return stage;
}

FilterStage box_stage(const FilterCall& call) {
  const nd::Extents size = whole_numbers(call.numbers.front(), "the size");
  const Shape shape{box_length(for_axis(size, "size", 0, 2)), box_length(for_axis(size, "size", 1, 2))};
  const Offset anchor{shape.columns / 2, shape.rows / 2};
  FilterStage stage = with_window(call, shape, anchor);
  stage.whole = [=] {
    return WholeFilter{{}, Factors{box_taps(shape.rows), box_taps(shape.columns)}, anchor};
  };
  if (std::max(shape.rows, shape.columns) <= max_fused_factor)
    add_factors(stage, *stage.whole().factors, anchor);
  stage.unfused = [size, border = call.border](const UnfusedCall& run) {
    nd::box(run.in, size, run.out, plane_axes(), {border, run.fill}, run.execution);
  };
  return stage;
}

nd::Footprint footprint_of(const FilterCall& call, std::int64_t& taps_so_far) {
  if (!call.has_footprint) {
    const nd::Extents size = whole_numbers(call.numbers.front(), "the size");
    return nd::Extents{for_axis(size, "size", 0, 2), for_axis(size, "size", 1, 2)};
  }
  const Array samples = kernel_of(call, taps_so_far);
  const auto* const first = static_cast<const double*>(samples.data());
  return {{samples.shape().rows, samples.shape().columns},
          std::vector<bool>(first, first + samples.shape().samples())};
}

FilterStage rank_stage(const FilterCall& call, std::int64_t& taps_so_far) {
  const auto rank = static_cast<abi::Rank>(call.kind - FilterCall::minimum);
  const nd::Footprint footprint = footprint_of(call, taps_so_far);
  const RankWindow window =
      RankWindow::of(footprint, {1, 0}).trimmed(rank, {max_extent, max_extent, 1}, call.border);
  const Offset anchor{window.size.x / 2, window.size.y / 2};
  FilterStage stage = with_window(call, {window.size.y, window.size.x}, anchor);
  stage.unfused = [=](const UnfusedCall& run) {
    std::array{nd::minimum, nd::median, nd::maximum}.at(rank)(
        run.in, footprint, run.out, plane_axes(), {call.border, run.fill, call.nan}, run.execution);
  };
  if (call.nan == NanPolicy::skip || std::max(window.size.x, window.size.y) > max_fused_rank_side)
    return stage;

  if (rank != abi::rank_median && window.kept.empty()) {
    add_factors(stage, {std::vector(window.size.y, 1.0), std::vector(window.size.x, 1.0)}, anchor);
  } else if (std::llround(window.count()) <= (rank == abi::rank_median ? max_fused_median : max_fused_taps)) {
    Rows taps(window.size.y, std::vector<double>(window.size.x));
    for (const Voxels& at : window.offsets()) taps[at.y][at.x] = 1;
    add_factor(stage, std::move(taps), anchor);
  }
  for (abi::Correlation& factor : stage.factors) std::tie(factor.ranks, factor.rank) = std::pair(true, rank);
  return stage;
}

/// Its weights are the same everywhere, so it is a filter.
FilterStage shift_stage(const FilterCall& call, bool wide) {
  const std::vector<double>& numbers = call.numbers.front();
  if (numbers.size() != 2) fail("the offset must be [x, y]");
  for (const double offset : numbers) check_offset(offset);
  FilterStage stage = warp_stage(call);
  if (is_spline(call.interpolation)) return stage;
  const Interpolant& interpolant = Interpolant::of(call.interpolation);
  const DType sums = wide ? DType::float64 : DType::float32;
  const Interpolant::Window across = interpolant.window_at(-numbers[0], sums),
                            down = interpolant.window_at(-numbers[1], sums);
  const WholeFilter filter{{}, Factors{down.weights, across.weights}, {-across.first, -down.first}};
  stage.reach = with_window(call, filter.factors->shape(), filter.anchor).reach;
  add_factors(stage, *filter.factors, filter.anchor);
  stage.whole = [=] {
    return filter.factors->shape().samples() > 1 ? filter : WholeFilter{{{1}}, {}, filter.anchor};
  };
  return stage;
}

}  // namespace

std::vector<FilterStage> filter_stages(const Graph& graph) {
  std::vector<FilterStage> stages(graph.filters.size());
  std::int64_t taps = 0;
  for (const Node& node : graph.nodes) {
    if (node.kind != Node::filter || stages[node.index].unfused) continue;
    const FilterCall& call = graph.filters[node.index];
    try {
      switch (call.kind) {
        case FilterCall::gaussian: stages[node.index] = gaussian_stage(call); break;
        case FilterCall::box: stages[node.index] = box_stage(call); break;
        case FilterCall::shift: stages[node.index] = shift_stage(call, node.wide); break;
        case FilterCall::convolve:
        case FilterCall::correlate: stages[node.index] = kernel_stage(call, node.wide, taps); break;
        default: stages[node.index] = call.is_warp() ? warp_stage(call) : rank_stage(call, taps);
      }
    } catch (const Error& error) {
      fail_at(node.place, "{}", error.what());
    }
  }
  return stages;
}

}  // namespace halokit::pipelines
