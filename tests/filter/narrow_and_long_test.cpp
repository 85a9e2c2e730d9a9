// The filters that store integers, that stage nothing, or that take long factors and boxes.

#include <cmath>

#include "box_variants.h"
#include "catch.h"
#include "column_box_variants.h"
#include "column_taps_variants.h"
#include "core/dtypes.h"
#include "core/views.h"
#include "direct_variants.h"
#include "separable_variants.h"
#include "support/convolve_case.h"

using namespace halokit;
using namespace halokit::test;

namespace {

/// A random case whose types suit a kernel with this output. Its rows have adjacent samples.
ConvolveCase case_for(Random& random, DType out, Shape image, const Grid& kernel, ConvolveMethod method,
                      bool from_bytes = false) {
  ConvolveCase drawn = ConvolveCase::random(random, image, kernel.shape, method);
  drawn.out_dtype = out;
  drawn.image_dtype = from_bytes || random.one_in(3) ? DType::uint8
                      : is_float(out)                ? random.pick({out, out, DType::uint16, DType::int16})
                                                     : out;
  drawn.image = random.grid(image, drawn.image_dtype);
  drawn.kernel = kernel;
  drawn.options.fill = from_bytes ? 200 : drawn.options.fill;
  for (Layout* const layout : {&drawn.image_layout, &drawn.out_layout})
    *layout = {.padding = random.between(0, 3), .flip_rows = random.one_in(4)};
  return drawn;
}

/// Whole taps, or others whose sums seldom saturate.
Grid taps_for(Random& random, Shape shape, bool whole, bool rank_one) {
  const auto draw = [&](std::int64_t count) {
    return whole ? static_cast<double>(random.between(-1, 2))
                 : random.real(-0.5, 2) / static_cast<double>(count);
  };
  Grid kernel(shape), column({shape.rows, 1}), row({1, shape.columns});
  for (Grid* const factor : {&column, &row}) {
    for (double& tap : factor->values) tap = draw(factor->shape.samples());
    if (whole) factor->values.front() = 1;
  }
  for (std::int64_t j = 0; j < shape.rows; ++j) {
    for (std::int64_t i = 0; i < shape.columns; ++i)
      kernel.at(j, i) = rank_one ? column.at(j, 0) * row.at(0, i) : draw(shape.samples());
  }
  return kernel;
}

/// A NaN or two, where the types allow.
void spoil(Random& random, ConvolveCase& drawn) {
  if (!is_float(drawn.image_dtype) || !is_float(drawn.out_dtype)) return;
  for (int count = 0; count < 2; ++count)
    drawn.image.values[random.between(0, drawn.image.shape.samples() - 1)] = NAN;
}

template <class Variants>
void check_short_variants(const Place& place, const Variants& table, ConvolveMethod method) {
  Random random(1);
  for (const auto& variant : table) {
    const schedules::FilterKnobs& knobs = variant.knobs;
    const bool is_general = knobs.staged && is_float(variant.dtype);
    if (variant.target != place.target || is_general || knobs.sums == abi::sums_fixed_point) continue;
    overrides().variant = variant.name;
    const bool whole = knobs.sums == abi::sums_whole;
    const int most = std::min(knobs.max_along, whole ? 5 : 25);
    for (int rows = 1; rows <= most; rows += rows < 5 || most < 10 ? 1 : most / 4) {
      // Each channel takes a part of the reach.
      const std::int64_t channels = random.between(1, std::min(4, knobs.max_reach / (most - 1)));
      const Shape taps{rows, random.one_in(2) ? most : random.between(1, most)};
      const Shape image{random.pick({2, 17, 37}), random.pick({0, 1, 70, 290}) + 64 + taps.columns, channels};
      ConvolveCase drawn =
          case_for(random, variant.dtype, image,
                   taps_for(random, taps, whole, method == ConvolveMethod::separable), method, whole);
      // A kernel that is folded or flat is another problem.
      if (drawn.options.mode == Mode::same && image.rows == 2)
        drawn.image = random.grid({19, image.columns, channels}, drawn.image_dtype);
      spoil(random, drawn);
      REQUIRE(drawn.check(place).variant == describe(variant));
    }
  }
}

template <class Variants>
void check_long_variants(const Place& place, const Variants& table, bool boxes) {
  Random random(2);
  for (const auto& variant : table) {
    if (variant.target != place.target) continue;
    overrides().variant = variant.name;
    for (int i = 0; i < 5; ++i) {
      overrides().chunk_bytes = i == 4 ? 9000 : 0;
      const std::int64_t longest = random.pick({34, 48, 49, 63});
      std::int64_t other = random.pick({1, 7, 16, 17, 33});
      if constexpr (requires { variant.knobs.band; }) other = variant.knobs.band + random.pick({0, 1, 17});
      const Shape taps = random.one_in(2) ? Shape{longest, other} : Shape{other, longest};
      const Shape image = i == 0 ? Shape{420, 64 + taps.columns}
                                 : Shape{random.pick({33, 70}), random.pick({128, 215}), i + 1};
      const Grid kernel =
          boxes ? Grid(taps, 1 / static_cast<double>(taps.samples())) : taps_for(random, taps, false, true);
      ConvolveCase drawn = case_for(random, variant.dtype, image, kernel, ConvolveMethod::separable);
      if (i > 1) drawn.image_layout = drawn.out_layout = Layout::random(random);
      spoil(random, drawn);
      REQUIRE(drawn.check(place).variant == describe(variant));
    }
  }
}

}  // namespace

TEST_CASE("every direct variant that stores integers is right", "[devices]") {
  for_each_place(
      [](const Place& place) { check_short_variants(place, variants::direct, ConvolveMethod::direct); });
}

TEST_CASE("every separable variant that stores integers or stages nothing is right", "[devices]") {
  for_each_place([](const Place& place) {
    check_short_variants(place, variants::separable, ConvolveMethod::separable);
  });
}

TEST_CASE("every variant for boxes is right, and keeps a NaN to its windows", "[devices]") {
  for_each_place([](const Place& place) {
    check_long_variants(place, variants::box, true);
    check_long_variants(place, variants::column_box, true);
  });
}

TEST_CASE("every variant for long factors is right, and keeps a NaN to its windows", "[gpu]") {
  for_each_place([](const Place& place) { check_long_variants(place, variants::column_taps, false); });
}

TEST_CASE("sums too large for a narrow kernel still saturate, and a fill of NaN gives 0", "[devices]") {
  for_each_place([](const Place& place) {
    Random random(3);
    for (const auto method : {ConvolveMethod::direct, ConvolveMethod::separable}) {
      for (const double tap : {3.0, 15.0, 1e12, -1e12}) {
        ConvolveCase drawn = case_for(random, DType::int16, {9, 80}, Grid({3, 3}, tap), method, true);
        drawn.image = Grid(drawn.image.shape, 255);
        drawn.check(place);
      }
      const ConvolveCase drawn{Grid({3, 80}, 8), Grid({3, 1}, 0.5), {.fill = NAN, .method = method}, false,
                               DType::uint8,     DType::uint8};
      Grid expected({3, 80});
      std::fill_n(&expected.at(1, 0), 80, 12);
      require_close(drawn.run(place), expected);
    }
  });
}
