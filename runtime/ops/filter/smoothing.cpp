#include <cmath>
#include <numeric>

#include "core/dtypes.h"
#include "exec/executor.h"
#include "ops/filter/arrays.h"
#include "ops/filter/factored.h"
#include "ops/filter/folding.h"
#include "ops/filter/geometry.h"
#include "ops/filter/skipping.h"
#include "ops/filter/smoothing.h"

namespace halokit {
namespace {

constexpr int max_order = 8;
constexpr std::int64_t max_smoothing_radius = 1'000'000;

}  // namespace

std::vector<double> folded_taps(std::vector<double> taps, std::int64_t image,
                                const ConvolveOptions& options) {
  const FoldedAxis axis(std::ssize(taps), image, 0, options);
  // A box would no longer be one, and is cheaper as it is unless it is huge.
  const bool is_box = taps.front() == taps[taps.size() / 2];
  if (!axis.folds() || (is_box && std::ssize(taps) <= 8 * image)) return taps;
  std::vector<double> sums(axis.length());
  for (std::int64_t tap = 0; tap < std::ssize(taps); ++tap) sums[axis.place_of(tap)] += taps[tap];
  return sums;
}

void check_weight(double weight, DType sums) {
  if (!(weight <= (sums == DType::float32 ? 0x1p127 : 0x1p1023)))
    fail("the taps are too large for {}", name_of(sums));
}

void smooth_images(std::string_view name, const nd::ConstView& images, const nd::View& out, ItemAxes axes,
                   const std::vector<std::vector<double>>& taps, const ConvolveOptions& options,
                   const Execution& execution) {
  Factors factors{taps.front(), taps.back()};
  if (!axes.rows) {
    const int along = axes.columns;
    axes = widened(axes, images);
    (axes.columns == along ? factors.column : factors.row) = {1};
  }
  const Batches batches(images, out, axes, axes.item_shape(images.shape), true);
  if (batches.count() == 0) return;
  const Shape shape = batches.in().shape;
  check_input(batches.in(), "image");
  check_output(batches.out(), shape);
  const DType sums = sum_type(images.dtype, out.dtype);
  const TapTotals totals = TapTotals::of(factors.column) * TapTotals::of(factors.row);
  check_weight(totals.weight, sums);
  factors = {folded_taps(std::move(factors.column), shape.rows, options),
             folded_taps(std::move(factors.row), shape.columns, options)};

  const Job job = filter_job(batches.in(), factors.shape(), batches.out(), options, Operation::correlate);
  FilterUse use(job);
  use.within_one_count = true;
  const auto key = [&] {
    return ProblemKey{fmt::format("{} {} {} by {} to {}, border {}", name, describe(shape),
                                  name_of(images.dtype), describe(factors.shape()),
                                  name_of(use.can_store_integers(0) ? out.dtype : sums),
                                  name_of(options.border))};
  };
  const auto make_filter = [&](const Call& call) -> std::unique_ptr<Kernel> {
    if (has_nan_to_skip(options.nan, job))
      return skipping_filter(separable_filter(call, factors, sums, inner_job(job, sums)), sums, totals);
    use.specialized = call.find_specialized(key);
    return factored_filter(call, factors, sums, use);
  };
  const auto cost = [&](const Call& cpu, bool on_gpu) {
    return factored_cost(cpu, Rates::expected(cpu, on_gpu, sums), factors, job);
  };
  Executor::on_best_device(
      execution, job.in, Traffic::of(batches), cost, Capture::allowed,
      [&](const Executor& executor) { executor.run(make_filter(executor.call()), batches, job); });
}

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

}  // namespace halokit
