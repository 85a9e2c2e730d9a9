#include <cmath>
#include <numeric>

#include "core/dtypes.h"
#include "exec/executor.h"
#include "halokit/nd.h"
#include "ops/filter/factored.h"
#include "ops/filter/folding.h"
#include "ops/filter/geometry.h"
#include "ops/filter/smoothing.h"

namespace halokit {
namespace {

constexpr int max_order = 8;
constexpr std::int64_t max_smoothing_radius = 1'000'000;

/// Taps that reach far beyond the image are added to those that meet the same samples.
std::vector<double> folded(std::vector<double> taps, std::int64_t image, const ConvolveOptions& options) {
  const FoldedAxis axis(std::ssize(taps), image, 0, options);
  // A box would no longer be one, and is cheaper as it is unless it is huge.
  const bool is_box = taps.front() == taps[taps.size() / 2];
  if (!axis.folds() || (is_box && std::ssize(taps) <= 8 * image)) return taps;
  std::vector<double> sums(axis.length());
  for (std::int64_t tap = 0; tap < std::ssize(taps); ++tap) sums[axis.place_of(tap)] += taps[tap];
  return sums;
}

/// Correlates with `taps_for(axis, axes)` along each of the one or two axes.
template <class TapsFor>
void smooth(std::string_view name, const nd::ConstView& images, const nd::View& out, const nd::Axes& named,
            const ConvolveOptions& options, const Execution& execution, const TapsFor& taps_for) {
  ItemAxes axes = item_axes(images, "image", named, 1, 2);
  Factors factors{{1}, {1}};
  if (axes.rows) {
    factors = {taps_for(0, 2), taps_for(1, 2)};
  } else {
    const int along = axes.columns;
    axes = widened(axes, images);
    (axes.columns == along ? factors.row : factors.column) = taps_for(0, 1);
  }
  const Batches batches(images, out, axes, axes.item_shape(images.shape), true);
  if (batches.count() == 0) return;
  const Shape shape = batches.in().shape;
  check_input(batches.in(), "image");
  check_output(batches.out(), shape);
  const DType sums = sum_type(images.dtype, out.dtype);
  if (!(factors.weight() <= (sums == DType::float32 ? 0x1p127 : 0x1p1023)))
    fail("the taps are too large for {}", name_of(sums));
  factors = {folded(std::move(factors.column), shape.rows, options),
             folded(std::move(factors.row), shape.columns, options)};

  const Job job = filter_job(batches.in(), factors.shape(), batches.out(), options, Operation::correlate);
  FilterUse use(job);
  use.within_one_count = true;
  const auto key = [&] {
    return ProblemKey{fmt::format("{} {} {} by {} to {}, border {}", name, describe(shape),
                                  name_of(images.dtype), describe(factors.shape()),
                                  name_of(use.can_store_integers(0) ? out.dtype : sums),
                                  name_of(options.border))};
  };
  const auto cost = [&](const Call& cpu, bool on_gpu) {
    return factored_cost(cpu, on_gpu ? Rates::cuda(nullptr, sums) : Rates::of(cpu, sums), factors, job);
  };
  Executor::on_best_device(execution, job.in, Traffic::of(batches), cost, Capture::allowed,
                           [&](const Executor& executor) {
                             use.specialized = executor.call().find_specialized(key);
                             executor.run(factored_filter(executor.call(), factors, sums, use), batches, job);
                           });
}

}  // namespace

std::int64_t gaussian_radius(double sigma, double truncate) {
  if (!(sigma >= 0 && std::isfinite(sigma))) fail("sigma must be finite and at least 0, not {}", sigma);
  if (!(truncate >= 0 && std::isfinite(truncate)))
    fail("truncate must be finite and at least 0, not {}", truncate);
  if (truncate * sigma > max_smoothing_radius)
    fail("sigma {} times truncate {} is over the limit of {} pixels", sigma, truncate, max_smoothing_radius);
  return static_cast<std::int64_t>(std::floor(truncate * sigma + 0.5));
}

// The derivative of q(x) exp(-x^2 / 2 sigma^2) has q' - q x / sigma^2 in place of q.
std::vector<double> gaussian_taps(double sigma, int order, double truncate) {
  const std::int64_t radius = gaussian_radius(sigma, truncate);
  if (order < 0 || order > max_order) fail("order must be from 0 to {}, not {}", max_order, order);
  if (sigma <= 1e-15) return {1};
  // Of powers of x / sigma.
  std::array<double, max_order + 2> polynomial{1};
  for (int derivative = 0; derivative < order; ++derivative) {
    const auto before = polynomial;
    for (int power = 0; power <= max_order; ++power)
      polynomial.at(power) =
          ((power + 1) * before.at(power + 1) - (power > 0 ? before.at(power - 1) : 0)) / sigma;
  }
  std::vector<double> taps(2 * radius + 1);
  double total = 0;
  for (std::int64_t x = radius; x >= 0; --x) {
    const double scaled = static_cast<double>(x) / sigma, bell = std::exp(-0.5 * scaled * scaled);
    double factor = 0;
    for (int power = order; power >= 0; --power) factor = factor * scaled + polynomial.at(power);
    taps[radius + x] = (order % 2 == 0 ? bell : -bell) * factor;
    taps[radius - x] = bell * factor;
    total += x == 0 ? bell : 2 * bell;
  }
  for (double& tap : taps) tap /= total;
  return taps;
}

std::int64_t box_length(std::int64_t size) {
  if (size < 1 || size > 2 * max_smoothing_radius + 1)
    fail("size must be from 1 to {}, not {}", 2 * max_smoothing_radius + 1, size);
  return size;
}

std::vector<double> box_taps(std::int64_t size) {
  return std::vector(box_length(size), 1 / static_cast<double>(size));
}

void nd::gaussian(const ConstView& images, const std::vector<double>& sigma, const View& out,
                  const Axes& axes, const GaussianOptions& options, const Execution& execution) {
  as_operation("gaussian", [&] {
    smooth("gaussian", images, out, axes, {.border = options.border, .fill = options.fill}, execution,
           [&](int axis, int count) {
             return gaussian_taps(for_axis(sigma, "sigma", axis, count),
                                  for_axis(options.order, "order", axis, count), options.truncate);
           });
  });
}

void nd::box(const ConstView& images, const Extents& size, const View& out, const Axes& axes,
             const BoxOptions& options, const Execution& execution) {
  as_operation("box", [&] {
    smooth("box", images, out, axes, {.border = options.border, .fill = options.fill}, execution,
           [&](int axis, int count) { return box_taps(for_axis(size, "size", axis, count)); });
  });
}

}  // namespace halokit
