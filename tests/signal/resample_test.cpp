#include <complex>
#include <numeric>

#include "catch.h"
#include "core/dtypes.h"
#include "core/views.h"
#include "polyphase_variants.h"
#include "reference/signals.h"
#include "support/fir_case.h"

using namespace halokit;
using namespace halokit::test;

namespace {

struct ResampleCase {
  Ratio ratio;
  DType dtype, out_dtype;
  Grid signals, taps;
  Layout layout, out_layout;

  ResampleCase(Random& random, Shape shape, Ratio given)
      : ratio(given),
        dtype(random.dtype()),
        out_dtype(random.one_in(4) ? random.dtype() : DType::float32),
        signals(random.grid(shape, dtype)),
        taps(random.grid({1, random.between(1, 24 * std::max(ratio.up, ratio.down))}, DType::float64)),
        layout(signal_layout(random)),
        out_layout(random.one_in(2) ? layout : signal_layout(random)) {}

  [[nodiscard]] ResampleOptions options() const { return {view(taps.values.data(), taps.shape)}; }

  /// `run(in, out)` does the work.
  void check(const Place& place, const std::function<void(const ConstView&, const View&)>& run) const {
    CAPTURE(ratio.up, ratio.down, describe(signals.shape), taps.shape.columns, dtype, out_dtype);
    const Operand in(signals, dtype, place.memory, layout);
    const Operand out(resample_shape(signals.shape, ratio), out_dtype, place.memory, out_layout);
    run(in.view(), out.view());
    auto [expected, bound] = reference_resample(signals, ratio, taps);
    const double epsilon = sum_type(dtype, out_dtype) == DType::float64 ? 0x1p-53 : 0x1p-24;
    const std::int64_t roundings = taps.shape.columns / ratio.up + 4;
    for (double& own : bound.values) own *= static_cast<double>(roundings) * epsilon;
    require_close(out.read(), expected, bound, out_dtype);
  }

  void check(const Place& place) const {
    check(place, [&](const ConstView& in, const View& out) {
      resample(in, ratio, out, options(), place.execution);
    });
  }
};

Ratio random_ratio(Random& random) {
  return random.pick<Ratio>({{2, 1}, {1, 2}, {3, 2}, {7, 11}, {1, 19}, {20, 1}, {160, 147}, {3, 50}});
}

}  // namespace

TEST_CASE("resampling matches the reference, whole and in chunks", "[devices][resample]") {
  for_each_place([](const Place& place) {
    Random random(1);
    for (int i = 0; i < 120; ++i) {
      overrides().chunk_bytes = random.one_in(2) ? 0 : random.between(500, 20'000);
      const Shape shape{random.pick({1, 2, 3, 9, 37}), random.pick({1, 5, 90, 700})};
      ResampleCase(random, shape, random_ratio(random)).check(place);
    }
  });
}

TEST_CASE("every polyphase variant is right across its rows and tiles", "[devices][resample]") {
  for_each_place([](const Place& place) {
    Random random(2);
    for (const auto& variant : variants::polyphase) {
      if (variant.target != place.target) continue;
      overrides().variant = variant.name;
      for (const Ratio ratio : {Ratio{4, 3}, {1, 9}, {147, 160}}) {
        ResampleCase drawn(random, {random.pick({1, 2}), 30'011}, ratio);
        if (drawn.dtype != DType::float64) drawn.out_dtype = variant.dtype;
        drawn.check(place);
      }
    }
  });
}

TEST_CASE("a resampling stream gives what one call gives, for any split", "[devices][resample]") {
  for_each_place([](const Place& place) {
    Random random(3);
    for (int i = 0; i < 40; ++i) {
      const ResampleCase drawn(random, {random.pick({1, 2, 9}), random.between(1, 500)},
                               random_ratio(random));
      ResampleStream stream(drawn.ratio, drawn.signals.shape.rows, drawn.options());
      drawn.check(place, [&](const ConstView& in, const View& out) {
        std::int64_t written = 0;
        for_each_block(random, in.shape.columns, [&](std::int64_t first, std::int64_t count) {
          const std::int64_t outputs = stream.output_shape(count).columns;
          stream.process(crop_columns(in, first, count), crop_columns(out, written, outputs),
                         place.execution);
          written += outputs;
        });
        stream.flush(crop_columns(out, written, out.shape.columns - written), place.execution);
      });
    }
  });
}

TEST_CASE("complex samples and taps multiply as complex numbers", "[devices][resample]") {
  for_each_place([](const Place& place) {
    const std::vector<std::complex<double>> samples{{1, 2}, {3, -1}}, taps{{0, 1}, {2, 0}, {1, 1}};
    std::vector<std::complex<double>> out(4);
    resample(complex_view(samples.data(), {1, 2}), {2, 1}, complex_view(out.data(), {1, 4}),
             {complex_view(taps.data(), {1, 3})}, place.execution);
    REQUIRE(out == std::vector<std::complex<double>>{{4, 8}, {0, 12}, {12, -4}, {8, 4}});
    fir(complex_view(samples.data(), {1, 2}), complex_view(taps.data(), {1, 3}),
        complex_view(out.data(), {1, 2}), {}, place.execution);
    REQUIRE(std::vector(out.begin(), out.begin() + 2) == std::vector<std::complex<double>>{{-2, 1}, {3, 7}});
  });
}
