#include <cmath>
#include <limits>

#include "catch.h"
#include "core/views.h"
#include "fir_variants.h"
#include "support/fir_case.h"

using namespace halokit;
using namespace halokit::test;

namespace {

constexpr double not_a_number = std::numeric_limits<double>::quiet_NaN();

Grid filtered(const Place& place, const Grid& signals, const Grid& taps, const FirOptions& options = {}) {
  const Operand in(signals, DType::float32, place.memory);
  const Operand out(fir_shape(signals.shape, taps.shape, options), DType::float32, place.memory);
  fir(in.view(), view(taps.values.data(), taps.shape), out.view(), options, place.execution);
  return out.read();
}

}  // namespace

TEST_CASE("each FIR method matches the reference on random cases", "[devices][fir]") {
  for_each_place([](const Place& place) {
    Random random(1);
    for (int i = 0; i < 240; ++i) {
      const FirMethod method = random.pick({FirMethod::direct, FirMethod::fft});
      const Shape shape{random.pick({1, 1, 2, 3, 8, 13, 70}), random.pick({1, 2, 7, 33, 125, 161, 700})};
      const Report report =
          FirCase::random(random, shape, random.between(1, random.pick({4, 40, 150})), method).check(place);
      REQUIRE(report.method == (method == FirMethod::fft ? "fft" : "direct"));
    }
  });
}

TEST_CASE("every FIR variant is right for every length of run, across tiles and passes", "[devices][fir]") {
  for_each_place([](const Place& place) {
    Random random(2);
    for (const auto& variant : variants::fir) {
      if (variant.target != place.target) continue;
      overrides().variant = variant.name;
      const bool aligned = variant.knobs.aligned;
      const auto check = [&](Shape shape, std::int64_t taps, std::int64_t decimate) {
        if (aligned) std::tie(shape.columns, decimate) = std::pair(round_up(shape.columns, 4), 1);
        auto drawn = FirCase::random(random, {shape.rows, shape.columns * decimate}, taps, FirMethod::direct);
        drawn.options.decimate = decimate;
        drawn.sum_in(variant.dtype);
        if (aligned) drawn.layout = drawn.out_layout = {};
        REQUIRE(drawn.check(place).variant == describe(variant));
      };
      const std::int64_t width = variant.knobs.tile_width;
      const std::int64_t depth = variant.knobs.max_depth;
      const std::int64_t phases = variant.knobs.max_phases;
      for (int taps = 1; taps <= 140; taps += taps < 70 ? 1 : 3)
        check({2, 150}, taps, random.pick({1, 1, 2, 3}));
      check({variant.knobs.tile_channels + 17, width + 1}, 9, 1);
      check({1, 3 * width + 5}, 37, 1);
      check({1, 2 * width + 5}, 37, 3);
      for (const int beyond : {0, 1}) {
        check({1, width + depth}, depth + beyond, 1);
        check({1, depth + 2}, 2 * depth + beyond, 2);
        check({2, 40}, 3 * phases + 2, phases + beyond);
      }
    }
  });
}

TEST_CASE("signals cut into chunks, segments and batches give the same result", "[devices][fir]") {
  for_each_place([](const Place& place) {
    Random random(3);
    for (int i = 0; i < 100; ++i) {
      overrides().chunk_bytes = random.between(200, 4000);
      overrides().max_span = random.pick({INT32_MAX, 900});
      overrides().fft_side = 64;
      const FirMethod method = random.pick({FirMethod::direct, FirMethod::fft});
      FirCase::random(random, {random.between(1, 11), random.between(1, 500)}, random.between(1, 60), method)
          .check(place);
    }
  });
}

TEST_CASE("auto sums short filters and transforms long ones", "[devices][fir]") {
  for_each_place([](const Place& place) {
    Random random(4);
    const auto method_for = [&](std::int64_t taps) {
      return FirCase{random.grid({1, 20'000}, DType::float32), random.grid({1, taps}, DType::float32)}
          .check(place)
          .method;
    };
    REQUIRE(method_for(9) == "direct");
    REQUIRE(method_for(6001) == "fft");
  });
}

TEST_CASE("a sample that is not finite reaches only the outputs whose window covers it", "[devices][fir]") {
  for_each_place([](const Place& place) {
    Random random(5);
    for (int i = 0; i < 40; ++i) {
      overrides().fft_side = 128;
      auto drawn = FirCase::random(random, {3, 900}, random.between(1, 70),
                                   random.pick({FirMethod::direct, FirMethod::fft}));
      drawn.dtype = DType::float64;
      drawn.sum_in(random.pick({DType::float32, DType::float64}));
      drawn.signals.at(0, random.between(0, 899)) = random.pick({not_a_number, HUGE_VAL});
      drawn.check(place);
    }
    FirCase huge{random.grid({2, 500}, DType::float32), Grid({1, 20}, 1.0 / 32), {FirMethod::fft}};
    for (int n = 100; n < 200; ++n) huge.signals.at(1, n) = 0x1p126;
    huge.check(place);
  });
}

TEST_CASE("every output of a long transform with a NaN is redone", "[devices][fir]") {
  Random random(12);
  for (const std::int64_t taps : {129, 2500}) {
    FirCase drawn{
        random.grid({2, 26000}, DType::float32), random.grid({1, taps}, DType::float32), {FirMethod::fft}};
    drawn.signals.at(0, 3000) = drawn.signals.at(1, 25999) = not_a_number;
    for_each_place([&](const Place& place) { drawn.check(place); });
  }
}

TEST_CASE("F3: the output is not limited to [-1, 1]", "[devices][fir]") {
  for_each_place([](const Place& place) {
    for (const FirMethod method : {FirMethod::direct, FirMethod::fft}) {
      require_close(filtered(place, {{0.75, 0.75, -0.75, -0.75}}, {{1, 1}}, {method}), {{0.75, 1.5, 0, -1.5}},
                    1e-6);
    }
  });
}

TEST_CASE("signals can be filtered in place", "[devices][fir]") {
  for_each_place([](const Place& place) {
    Random random(6);
    for (const bool interleaved : {false, true}) {
      const FirCase drawn{random.grid({9, 6000}, DType::float32), random.grid({1, 33}, DType::float32)};
      const Operand both(drawn.signals, DType::float32, place.memory, {.column_major = interleaved});
      fir(both.view(), view(drawn.taps.values.data(), drawn.taps.shape), both.view(), {}, place.execution);
      drawn.require_right(both.read(), "");
    }
  });
}

TEST_CASE("bad FIR arguments are refused with the cause", "[fir]") {
  const Place place{"cpu", Target::baseline, Memory::host, {}};
  const Grid two({2, 5});
  const auto refused = [&](const Grid& signals, const Grid& taps, const FirOptions& options,
                           const std::string& cause) {
    REQUIRE_THROWS_WITH(filtered(place, signals, taps, options), has_text(cause));
  };
  refused(two, Grid({1, 0}), {}, "fir: there are no taps");
  refused(two, {{1, not_a_number}}, {}, "tap at 1,0 is not a finite float32");
  refused(two, {{1e300}}, {}, "not a finite float32");
  refused(two, Grid({3, 4}), {}, "3 rows of taps do not fit 2 channels");
  refused(Grid({1, 5}), Grid({3, 4}), {}, "as a bank");
  refused(two, Grid({3, 4}), {.bank = true}, "single channel");
  refused(two, {{1, 1}}, {.zero_phase = true}, "odd number of taps");
  refused(two, {{1, 2, 3}}, {.zero_phase = true}, "tap 0 is 1 and tap 2 is 3");
  refused(two, {{1}}, {.decimate = 0}, "decimate must be from 1 to 65536");

  REQUIRE_THROWS_WITH(fir_taps({.cutoff = 500, .rate = 1000}), has_text("Nyquist frequency, 500"));
  REQUIRE_THROWS_WITH(fir_taps({FirBand::bandpass, 0.5, 0.25}), has_text("must rise"));
  REQUIRE_THROWS_WITH(fir_taps({.band = FirBand::highpass, .cutoff = 0.5, .length = 4}),
                      has_text("must be odd"));
}
