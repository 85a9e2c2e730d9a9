#include <cmath>

#include "catch.h"
#include "exec/call.h"
#include "fused_fft_variants.h"
#include "reference/convolve.h"
#include "reference/fir.h"
#include "support/convolve_case.h"

using namespace halokit;
using namespace halokit::test;

namespace {

/// Samples from 1 to 2, and what `kind` does to them.
enum class Trouble { spike, near_overflow, spike_and_nan, bright_half, dots_on_zeros, tails };
constexpr std::array troubles{Trouble::spike,       Trouble::near_overflow, Trouble::spike_and_nan,
                              Trouble::bright_half, Trouble::dots_on_zeros, Trouble::tails};

Grid troubled(Random& random, Shape shape, Trouble kind, DType dtype) {
  const bool wide = dtype == DType::float64;
  Grid grid(shape);
  const auto anywhere = [&]() -> double& { return grid.values[random.between(0, shape.samples() - 1)]; };
  for (std::int64_t i = 0; i < shape.samples(); ++i) {
    const double along =
        static_cast<double>(i / shape.channels % shape.columns) / static_cast<double>(shape.columns);
    const double level = kind == Trouble::dots_on_zeros                ? 0
                         : kind == Trouble::tails                      ? std::exp(-60 * along)
                         : kind == Trouble::bright_half && along > 0.5 ? (wide ? 1e14 : 1e5)
                                                                       : 1;
    grid.values[i] = stored_as(dtype, level * random.real(1, 2));
  }
  if (kind == Trouble::spike || kind == Trouble::spike_and_nan) anywhere() = wide ? 0x1p70 : 0x1p33;
  if (kind == Trouble::spike_and_nan) anywhere() = NAN;
  if (kind == Trouble::near_overflow) anywhere() = wide ? -0x1p1023 : -0x1p127;
  for (int dot = 0; dot < 3 && kind == Trouble::dots_on_zeros; ++dot) anywhere() = 60000;
  return grid;
}

/// They sum to under 1.
Grid positive_taps(Random& random, Shape shape) {
  Grid taps(shape);
  for (double& tap : taps.values)
    tap = stored_as(DType::float32, random.real(0.5, 1) / static_cast<double>(shape.samples()));
  return taps;
}

Grid share_of(Grid magnitudes) {
  for (double& value : magnitudes.values) value *= 1e-4;
  return magnitudes;
}

/// Calls `body(dtype)` with each fused variant forced, and then with a library's transforms of that side.
template <class Body>
void for_each_transform(const Place& place, bool signal, std::int64_t library_side, Body body) {
  for (const auto& variant : variants::fused_fft) {
    if (variant.target != place.target || variant.knobs.signal != signal || variant.knobs.deconvolves)
      continue;
    if (place.target == Target::cuda && variant.knobs.shared_kib * 1024 > cuda::default_gpu().shared_bytes)
      continue;
    INFO(describe(variant));
    overrides().variant = variant.name;
    body(variant.dtype, true);
  }
  overrides().variant.clear();
  overrides().fft_side = library_side;
  for (const DType dtype : {DType::float32, DType::float64}) body(dtype, false);
}

}  // namespace

TEST_CASE("under auto, each output of a transform is right to its own size", "[devices][outliers]") {
  for_each_place([](const Place& place) {
    if (place.target == Target::avx512) return;  // The differential test of the Python package runs it.
    Random random(41);
    for_each_transform(place, false, 128, [&](DType dtype, bool fused) {
      for (const Trouble kind : troubles) {
        INFO("trouble " << static_cast<int>(kind));
        const Shape image{random.between(50, 90), random.between(150, 230), kind == Trouble::spike ? 2 : 1};
        const Shape kernel = fused ? Shape{random.between(3, 12), random.between(3, 12)} : Shape{43, 41};
        ConvolveCase job = ConvolveCase::random(random, image, kernel, ConvolveMethod::automatic);
        job.image = troubled(random, image, kind, dtype);
        job.kernel = positive_taps(random, kernel);
        job.image_dtype = job.out_dtype = dtype;
        job.options.fill = 0;
        job.options.origin = {};
        if (job.options.mode == Mode::full) job.options.mode = Mode::same;
        overrides().chunk_bytes = fused && random.one_in(3) ? 100000 : 0;
        Report report;
        const Grid actual = job.run(place, &report);
        REQUIRE(report.method == "fft");
        const Sums expected = reference_convolve(job.image, job.kernel, job.options, job.correlation);
        require_close(actual, expected.values, share_of(expected.magnitudes));
      }
    });
  });
}

TEST_CASE("under auto, an outlier disturbs no output of a FIR filter outside its window",
          "[devices][outliers]") {
  for_each_place([](const Place& place) {
    Random random(42);
    for_each_transform(place, true, 2048, [&](DType dtype, bool fused) {
      for (const Trouble kind : troubles) {
        INFO("trouble " << static_cast<int>(kind));
        // Taps for each channel keep the fused transform out.
        const Grid signals = troubled(random, {2, 9000}, kind, dtype);
        const Grid taps = positive_taps(random, fused ? Shape{1, random.between(40, 90)} : Shape{2, 700});
        const FirOptions options{.decimate = fused ? 1 : random.between(1, 2)};
        const Operand in(signals, dtype, place.memory, Layout::random(random));
        const Operand out(fir_shape(signals.shape, taps.shape, options), dtype, place.memory,
                          Layout::random(random));
        Report report;
        Execution execution = place.execution;
        execution.report = &report;
        fir(in.view(), view(taps.values.data(), taps.shape), out.view(), options, execution);
        REQUIRE(report.method == "fft");
        auto [expected, bound] = reference_fir(signals, taps, options);
        // The first windows stick out of the signal, and are held to the first that does not.
        const std::int64_t whole = taps.shape.columns / options.decimate;
        for (const std::int64_t row : {0, 1}) {
          for (std::int64_t m = 0; m < whole; ++m) bound.at(row, m) = std::fmax(bound.at(row, m), 1);
        }
        require_close(out.read(), expected, share_of(bound));
      }
    });
  });
}

TEST_CASE("under auto, taps and samples without negatives give none", "[devices][outliers]") {
  for_each_place([](const Place& place) {
    Random random(43);
    for_each_transform(place, false, 128, [&](DType dtype, bool) {
      // No tile has a quiet part, but two taps leave a quarter of the outputs at 0.
      ConvolveCase job{Grid({100, 150}), Grid({43, 41})};
      for (double& sample : job.image.values) sample = random.one_in(2) ? 0 : 255;
      job.kernel.at(3, 5) = job.kernel.at(40, 30) = 0.5;
      job.image_dtype = DType::uint8;
      job.out_dtype = dtype;
      Report report;
      const Grid actual = job.run(place, &report);
      REQUIRE(report.method == "fft");
      CHECK(*std::ranges::min_element(actual.values) >= 0);
      require_close(actual, reference_convolve(job.image, job.kernel, {}, false).values, 1e-3);
    });
  });
}

TEST_CASE("a dark sample that is alone in its cell does not fail a tile", "[devices][outliers]") {
  for_each_place([](const Place& place) {
    Random random(45);
    for_each_transform(place, false, 128, [&](DType dtype, bool fused) {
      if (!fused) return;
      // After 15 rows and columns of border, the first sample is the last of its cell.
      ConvolveCase job{random.grid({49, 49}, dtype), random.grid({31, 31}, dtype)};
      job.image.values.front() = 0;
      job.image_dtype = job.out_dtype = dtype;
      const Grid by_auto = job.run(place);
      job.options.method = ConvolveMethod::fft;
      require_close(by_auto, job.run(place));
    });
  });
}

TEST_CASE("a kernel far larger than the image gives the same under every border", "[devices]") {
  for_each_place([](const Place& place) {
    Random random(44);
    for (int i = 0; i < 60; ++i) {
      const Shape image{random.between(1, 6), random.between(1, 6), random.between(1, 2)};
      ConvolveCase job = ConvolveCase::random(random, image, {random.between(1, 40), random.between(20, 40)},
                                              ConvolveMethod::direct);
      job.options.mode = Mode::same;
      job.options.origin = {random.between(-3, 3), 0};
      job.check(place);
    }
  });
}
