#include <array>
#include <limits>

#include "catch.h"
#include "exec/call.h"
#include "fused_fft_variants.h"
#include "support/convolve_case.h"
#include "support/fir_case.h"

using namespace halokit;
using namespace halokit::test;

namespace {

/// Calls `body(variant, tile)` with each variant of the place forced.
template <class Body>
void for_each_variant(const Place& place, bool signal, Body body) {
  for (const auto& variant : variants::fused_fft) {
    if (variant.target != place.target || variant.knobs.signal != signal || variant.knobs.deconvolves)
      continue;
    if (place.target == Target::cuda && variant.knobs.shared_kib * 1024 > cuda::default_gpu().shared_bytes)
      continue;
    overrides().variant = variant.name;
    body(variant, Shape{variant.knobs.rows, variant.knobs.columns});
  }
}

}  // namespace

TEST_CASE("every fused transform of images is right across tiles, borders and layouts", "[devices][fused]") {
  for_each_place([](const Place& place) {
    Random random(31);
    for_each_variant(place, false, [&](const VariantInfo& variant, Shape tile) {
      const auto check = [&](Shape image, Shape kernel) {
        ConvolveCase drawn = ConvolveCase::random(random, image, kernel, ConvolveMethod::fft);
        drawn.sum_in(variant.dtype);
        REQUIRE(drawn.check(place).variant == describe(variant));
      };
      for (int i = 0; i < 6; ++i) {
        overrides().chunk_bytes = i == 0 ? 100000 : 0;
        check(
            {2 * tile.rows + random.between(9, 20), 4 * tile.columns + random.between(9, 40), i == 1 ? 3 : 1},
            {random.between(1, 4), random.between(1, 4)});
        check({random.between(1, 20), random.between(1, 40), random.between(1, 2)},
              {random.between(1, 16), random.between(1, 16)});
      }
      check({3, 37}, {tile.rows, 2});
      check({2, 70}, {2, tile.columns - 15});
    });
  });
}

TEST_CASE("every fused transform of signals is right across tiles and layouts", "[devices][fused]") {
  for_each_place([](const Place& place) {
    Random random(32);
    for_each_variant(place, true, [&](const VariantInfo& variant, Shape tile) {
      const auto check = [&](Shape signals, std::int64_t taps) {
        const DType dtype = variant.dtype == DType::float64
                                ? variant.dtype
                                : random.pick({DType::uint8, DType::int16, DType::float32});
        FirCase drawn{random.grid(signals, dtype),
                      random.grid({1, taps}, DType::float32),
                      {FirMethod::fft},
                      dtype,
                      variant.dtype};
        drawn.layout = Layout::random(random);
        drawn.out_layout = Layout::random(random);
        REQUIRE(drawn.check(place).variant == describe(variant));
      };
      for (int i = 0; i < 5; ++i) {
        overrides().chunk_bytes = i == 0 ? 100000 : 0;
        check({random.between(1, 3), 4 * tile.samples() + random.between(1, 99)}, random.between(1, 70));
        check({2, random.between(300, 700)}, random.between(1, 300));
      }
      check({1, tile.samples()}, std::min<std::int64_t>(tile.samples() - tile.columns + 1, 4097));
    });
  });
}

TEST_CASE("what a fused transform cannot take goes to another method", "[devices][fused]") {
  constexpr double nan = std::numeric_limits<double>::quiet_NaN();
  for_each_place([](const Place& place) {
    Random random(33);
    for_each_variant(place, false, [&](const VariantInfo& variant, Shape tile) {
      ConvolveCase job{random.grid({tile.rows + 9, 3 * tile.columns}, DType::float32),
                       random.grid({3, 4}, DType::float32)};
      job.sum_in(variant.dtype);
      for (const double bad : {nan, HUGE_VAL}) {
        ConvolveCase non_finite = job;
        non_finite.image.values[random.between(0, job.image.shape.samples() - 1)] = bad;
        non_finite.check(place);
      }
      for (double& tap : job.kernel.values) tap *= 0x1p-100;
      job.check(place);
    });
    for_each_variant(place, true, [&](const VariantInfo& variant, Shape tile) {
      if (variant.dtype != DType::float32) return;
      // The neighbours of a huge sample keep their digits.
      Grid signals({2, 3 * tile.samples()}, 1);
      Grid expected(signals.shape, 0.5);
      expected.at(0, 0) = expected.at(1, 0) = 0.25;
      const std::int64_t at = random.between(1, 3 * tile.samples() - 2);
      signals.at(1, at) = 0x1p100;
      expected.at(1, at) = expected.at(1, at + 1) = 0x1p98;
      const std::array taps{0.25, 0.25};
      const Operand out(signals.shape, DType::float32, place.memory);
      fir(Operand(signals, DType::float32, place.memory).view(), view(taps.data(), {1, 2}), out.view(), {},
          place.execution);
      require_close(out.read(), expected, 1e-5);

      FirCase non_finite{random.grid({3, 3 * tile.samples() + 5}, DType::float32),
                         random.grid({1, 37}, DType::float32),
                         {FirMethod::fft}};
      non_finite.layout = non_finite.out_layout = Layout::random(random);
      non_finite.signals.at(0, 0) = non_finite.signals.at(2, at) = non_finite.signals.values.back() = nan;
      non_finite.check(place);
    });
  });
}

TEST_CASE("a kept spectrum serves only the same taps", "[devices][fused]") {
  for_each_place([](const Place& place) {
    Random random(34);
    for_each_variant(place, false, [&](const VariantInfo& variant, Shape) {
      ConvolveCase job{random.grid({9, 11}, DType::float32), random.grid({2, 6}, DType::float32)};
      job.sum_in(variant.dtype);
      job.check(place);
      job.kernel.values.back() += 1;
      job.check(place);
      job.kernel.shape = {6, 2};
      job.check(place);
      job.correlation = true;
      job.check(place);
    });
  });
}
