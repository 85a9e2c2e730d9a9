#include "halokit/deconvolve.h"

#include <cfloat>
#include <cmath>
#include <numeric>

#include "core/dtypes.h"
#include "exec/convert.h"
#include "exec/executor.h"
#include "ops/filter/graded.h"
#include "ops/filter/survey.h"
#include "ops/volume/blur.h"

namespace halokit {
namespace {

/// The image, the estimate, the ratio, and the filters' own.
constexpr std::int64_t working_arrays = 5;

/// Scaled to a sum of 1. Throws for one that is no PSF.
VolumeTaps psf_taps(const ConstView& psf, const Execution& execution) {
  VolumeTaps taps = VolumeTaps::fetch(psf, DType::float64, "PSF", execution);
  const auto [lowest, highest] = std::ranges::minmax(taps.values);
  if (lowest < 0) fail("the PSF must not be negative, but holds {}; clip it at 0", lowest);
  if (highest == 0) fail("the PSF is zero everywhere");
  for (double& tap : taps.values) tap /= highest;
  const double sum = std::reduce(taps.values.begin(), taps.values.end());
  // Far tails would be slow denormals.
  for (double& tap : taps.values) tap = tap < 0x1p-60 ? 0 : tap / sum;
  return taps;
}

/// Of dense floats, and at least 0. Throws unless all can be summed.
std::vector<double> highest_of_each(const Call& call, const ConstBatch& items, std::string_view what) {
  std::vector<double> highest;
  for (const Extremes::Found& found : extremes_of_each(call, as_one_channel(items))) {
    if (!found.is_finite)
      fail("the {} holds a NaN or an infinity; fill its gaps first, as a filter with nan=skip does", what);
    if (found.highest > (items.dtype == DType::float32 ? 0x1p90 : 0x1p900))
      fail("the {} holds {}, whose sums would overflow {}", what, found.highest, name_of(items.dtype));
    highest.push_back(std::max(found.highest, 0.0));
  }
  return highest;
}

/// Tells the caller how far a run is. A GPU is waited for now and then, so that it never has much queued.
class Pace {
 public:
  Pace(const Call& call, const nd::DeconvolveOptions& options, double all, double expected_seconds)
      : call_(call), progress_(options.progress), all_(all), look_every_(all * 0.1 / expected_seconds) {}

  void advance(double iterations) {
    done_ += iterations;
    if (done_ < looked_ + look_every_) return;
    looked_ = done_;
    call_.wait();
    if (progress_) progress_(done_ / all_);
  }

 private:
  const Call& call_;
  const std::function<void(double)>& progress_;
  double all_, look_every_;
  double done_ = 0, looked_ = 0;
};

class RichardsonLucy {
 public:
  RichardsonLucy(const VolumeTaps& psf, bool of_volumes, const Batches& arrays, std::int64_t iterations,
                 const nd::DeconvolveOptions& options)
      : psf_(psf),
        of_volumes_(of_volumes),
        arrays_(arrays),
        iterations_(iterations),
        options_(options),
        dtype_(sum_type(sum_type(arrays.in().dtype, arrays.in(0, 1).dtype), arrays.out().dtype)) {}

  [[nodiscard]] Cost cost(const Call& call, const Rates& rates) const {
    const Cost one = problem(together(rates.gpu, call), true, call.memory()).cost(call, rates);
    const auto rounds =
        static_cast<double>(arrays_.count() * ceil_div(arrays_.out().items, together(rates.gpu, call)));
    return {2 * one.seconds * rounds * static_cast<double>(iterations_), one.needs_cufft};
  }

  [[nodiscard]] DType dtype() const { return dtype_; }

  void run(const Call& call) const {
    const std::int64_t most = together(call.on_gpu(), call);
    const bool fits = !call.on_gpu() || arrays_.in().memory == Memory::cuda ||
                      working_arrays * dense_bytes(arrays_.in().shape, dtype_) <=
                          call.chunk_bytes(call.queue.gpu->info.memory_bytes);
    const Call inner = call.unreported(), keeper = fits ? inner : call.on_host();
    const auto blur = problem(most, true, keeper.memory()).make(inner);
    const auto adjoint = problem(most, false, keeper.memory()).make(inner);
    Pace pace(inner, options_, static_cast<double>(arrays_.items()) * static_cast<double>(iterations_),
              cost(inner, Rates::of(inner, dtype_)).seconds);
    const Steps steps{inner, keeper, *blur, *adjoint, pace};
    const Snapshot images(inner, arrays_, 0), starts(inner, arrays_, 1);
    for (std::int64_t index = 0; index < arrays_.count(); ++index) {
      for (std::int64_t first = 0; first < arrays_.out().items; first += most) {
        solve(steps, crop_items(images[index], first, most), crop_items(starts[index], first, most),
              crop_items(arrays_.out(index), first, most));
      }
    }
    if (call.report == nullptr) return;
    Work work = blur->describe(arrays_.out().shape);
    call.report->method = work.method;
    call.report->variant = std::move(work.variant);
    call.report->flops =
        2 * work.flops * static_cast<double>(arrays_.items()) * static_cast<double>(iterations_);
  }

 private:
  struct Steps {
    const Call& call;
    const Call& keeper;  ///< The arrays are in its memory.
    const Blur& blur;
    const Blur& adjoint;
    Pace& pace;
  };

  void solve(const Steps& steps, const ConstBatch& given, const ConstBatch& start, const Batch& out) const {
    const Call& keeper = steps.keeper;
    const StagedInput images(keeper, given,
                             {dtype_, Layout::adjacent, !is_dense(given) || overlap(given, out)});
    const std::vector<double> highest = highest_of_each(keeper, images.view(), "image");
    const StagedOutput estimates(keeper, out,
                                 {dtype_, Layout::adjacent, !is_dense(out) || overlap(start, out)});
    if (options_.start) {
      convert(keeper, start, estimates.view());
      static_cast<void>(highest_of_each(keeper, estimates.view(), "start"));
      drop_negatives(keeper, crop_rows(as_one_channel(estimates.view()), 0, out.items * out.shape.rows));
    }

    // Items of about one brightness share a floor.
    for (std::int64_t first = 0, count = 0; first < out.items; first += count) {
      double dimmest = highest[first], brightest = dimmest;
      for (count = 1; first + count < out.items; ++count) {
        const double next = highest[first + count];
        if (std::max(brightest, next) > 16 * std::min(dimmest, next)) break;
        dimmest = std::min(dimmest, next);
        brightest = std::max(brightest, next);
      }
      iterate(steps, crop_items(images.view(), first, count), brightest,
              crop_items(estimates.view(), first, count));
    }
    estimates.deliver(keeper);
  }

  void iterate(const Steps& steps, const ConstBatch& images, double brightest, const Batch& estimates) const {
    if (!options_.start) {
      combine(steps.keeper, images, {abi::combine_presence}, estimates);
      combine(steps.keeper, estimates, {abi::combine_mean, estimates, 0, brightest}, estimates);
    }
    const bool wide = dtype_ == DType::float64;
    const double floor = std::max(brightest * (wide ? 0x1p-50 : 0x1p-21), wide ? DBL_MIN : FLT_MIN);
    const ScratchBatch ratios(steps.keeper, images.shape, images.items, dtype_);
    for (std::int64_t done = 0; done < iterations_; ++done) {
      steps.blur.run(steps.call, estimates, {abi::combine_ratio, images, floor}, ratios.batch());
      steps.adjoint.run(steps.call, ratios.batch(), {abi::combine_update, estimates, floor}, estimates);
      steps.pace.advance(static_cast<double>(images.items));
    }
  }

  /// The items that go through together.
  [[nodiscard]] std::int64_t together(bool gpu, const Call& call) const {
    const std::int64_t bytes = call.chunk_bytes(gpu ? 64 << 20 : std::int64_t{call.threads} << 20);
    return std::clamp<std::int64_t>(bytes / dense_bytes(arrays_.out().shape, dtype_), 1, arrays_.out().items);
  }

  /// Convolving, or its adjoint.
  [[nodiscard]] BlurProblem problem(std::int64_t items, bool convolves, Memory memory) const {
    const Voxels start = psf_.size.centred_start();
    return {convolves ? psf_.flipped() : psf_, convolves ? Voxels{1, 1, 1} - psf_.size - start : start,
            options_.border,
            laid_out(nullptr, memory, crop_items(arrays_.out(), 0, items), {dtype_, Layout::adjacent}),
            of_volumes_};
  }

  const VolumeTaps& psf_;
  bool of_volumes_;
  const Batches& arrays_;
  std::int64_t iterations_;
  const nd::DeconvolveOptions& options_;
  DType dtype_;
};

void deconvolve_array(const nd::ConstView& images, const nd::ConstView& psf, const nd::View& out,
                      std::int64_t iterations, const nd::Axes& named, const nd::DeconvolveOptions& options,
                      const Execution& execution) {
  if (iterations < 0) fail("iterations must be 0 or more, not {}", iterations);
  check_array(images, "image");
  check_array(psf, "PSF");
  const auto rank = static_cast<int>(psf.shape.size());
  if (rank != 2 && rank != 3)
    fail("the PSF has {} {}, but must have 2 or 3", rank, rank == 1 ? "axis" : "axes");
  if (!named.along.empty() && std::ssize(named.along) != rank)
    fail("the PSF has {} axes, but axes names {}", rank, named.along.size());
  if (std::ssize(images.shape) < rank)
    fail("the PSF has {} axes, but the image has only {}", rank, images.shape.size());
  if (psf.memory == Memory::cuda && images.memory == Memory::host)
    fail("the PSF is on the GPU, but the image is not");
  const nd::ConstView& start = options.start.value_or(images);
  check_array(start, "start");
  if (start.shape != images.shape)
    fail("the start has the shape ({}), but must have ({})", fmt::join(start.shape, ", "),
         fmt::join(images.shape, ", "));

  ItemAxes axes = rank == 2 ? item_axes(images.shape, named) : ItemAxes{};
  axes.channels.reset();
  ConstView kernel = as_volumes(ConstBatch(ItemAxes{0, 1}.item(psf)));
  if (rank == 3) {
    const VolumeAxes sorted(images, axes_along(images.shape, named, 3));
    axes = sorted.item;
    kernel = sorted.sorted(psf);
  }
  const Shape shape = axes.item_shape(images.shape);
  const Voxels size = rank == 3 ? voxels_of(shape) : Voxels{shape.columns, shape.rows, 1};
  const VolumeTaps taps = psf_taps(kernel, execution).folded(size, {}, {.border = options.border});
  const Batches arrays(images, out, axes, shape, false, &start);
  if (arrays.count() == 0) return;
  const auto check = rank == 3 ? check_volume : check_input;
  check(arrays.in(), "image");
  check(arrays.in(0, 1), "start");
  check(arrays.out(), "output");
  check_sample_count(shape, "image");

  const RichardsonLucy job(taps, rank == 3, arrays, iterations, options);
  const auto cost = [&](const Call& cpu, bool on_gpu) {
    return job.cost(cpu, Rates::expected(cpu, on_gpu, job.dtype()));
  };
  Executor::on_best_device(execution, arrays.in(), Traffic::of(arrays), cost, Capture::refused,
                           [&](const Executor& executor) {
                             executor.check_beside_input(arrays.in(0, 1), "start");
                             executor.check_beside_input(arrays.out(), "output");
                             executor.timed([&] { job.run(executor.call()); });
                           });
}

}  // namespace

void nd::deconvolve(const ConstView& images, const ConstView& psf, const View& out, std::int64_t iterations,
                    const Axes& axes, const DeconvolveOptions& options, const Execution& execution) {
  as_operation("deconvolve",
               [&] { deconvolve_array(images, psf, out, iterations, axes, options, execution); });
}

}  // namespace halokit
