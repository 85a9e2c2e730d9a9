#include "catch.h"
#include "support/warp_case.h"
#include "warp_variants.h"

using namespace halokit;
using namespace halokit::test;

namespace {

Shape random_shape(Random& random) {
  return {random.pick({1, 2, 3, 7, 31, 64, 67}), random.pick({1, 2, 5, 17, 63, 65, 131}),
          random.pick({1, 1, 1, 2, 3, 4, 6})};
}

}  // namespace

TEST_CASE("rotation matches the reference on random cases", "[devices][rotate]") {
  for_each_place([](const Place& place) {
    Random random(1);
    for (int i = 0; i < 200; ++i) {
      const Shape shape = random_shape(random);
      auto drawn = WarpCase::random(random, shape, random.dtype());
      drawn.options.expand = random.one_in(3);
      if (random.one_in(3)) drawn.options.center = Point{random.real(-20, 100), random.real(-20, 60)};
      if (random.one_in(4)) drawn.out_dtype = random.dtype();
      drawn.check_rotation(place, random.one_in(5) ? 45.0 * static_cast<double>(random.between(-8, 8))
                                                   : random.real(-720, 720));
    }
  });
}

TEST_CASE("every warp variant is right inside, across and outside the image", "[devices][rotate]") {
  for_each_place([](const Place& place) {
    Random random(2);
    for (const auto& variant : variants::warp) {
      if (variant.target != place.target) continue;
      overrides().variant = variant.name;
      // Large enough for one whole patch, of the largest size at 45 degrees.
      const std::int64_t side = 3 * variant.knobs.tile_width + 1;
      for (const bool first : {true, false}) {
        const int channels =
            first || variant.knobs.channels > 1 ? variant.knobs.channels : random.pick({3, 4});
        WarpCase drawn{random.grid({side - 2, side, channels}, variant.dtype), variant.dtype};
        drawn.options = {static_cast<Interpolation>(variant.knobs.taps / 2), first, {}, 1};
        const double degrees = first ? random.pick({45, 135, 225, 315}) : random.real(0, 360);
        REQUIRE(drawn.check_rotation(place, degrees).variant == describe(variant));
      }
    }
  });
}

TEST_CASE("quarter turns and flips copy every type of pixel, in any layout", "[devices][rotate]") {
  for_each_place([](const Place& place) {
    Random random(7);
    for (const DType dtype : {DType::uint8, DType::uint16, DType::int16, DType::float32}) {
      for (int i = 0; i < 32; ++i) {
        const Shape shape{random.pick({15, 16, 33, 150}), random.pick({16, 32, 67, 131}), 1 + i % 4};
        WarpCase drawn{random.grid(shape, dtype), dtype};
        drawn.options.expand = true;
        for (Layout* const layout : {&drawn.layout, &drawn.out_layout})
          *layout =
              i < 16 ? Layout{} : Layout{.padding = random.between(0, 4), .flip_rows = random.one_in(2)};
        const int quarters = i / 4;
        drawn.check_rotation(place, 90.0 * quarters);
        // The first flips left and right, and the second transposes a part.
        drawn.check_warp(place, {{{-1, 0, static_cast<double>(shape.columns - 1)}, {0, 1, 0}}}, shape);
        drawn.check_warp(place, {{{0, 1, 0}, {1, 0, 1}}},
                         {shape.columns, shape.rows - i % 2, shape.channels});
      }
    }
  });
}

TEST_CASE("an affine warp matches the reference at any scale", "[devices][rotate]") {
  for_each_place([](const Place& place) {
    Random random(3);
    for (int i = 0; i < 120; ++i) {
      const Shape shape = random_shape(random);
      const auto drawn = WarpCase::random(random, shape, random.dtype());
      const auto entry = [&, scale = random.pick({0.0, 0.1, 1.0, 1.0, 3.0, 1e6})] {
        return random.real(-scale, scale);
      };
      const Affine to_source{
          {{entry(), entry(), random.real(-3, 40)}, {entry(), entry(), random.real(-3, 20)}}};
      drawn.check_warp(place, to_source, {random.between(1, 70), random.between(1, 140), shape.channels});
    }
  });
}

TEST_CASE("positions do not drift along very long sides", "[devices][rotate]") {
  for_each_place([](const Place& place) {
    Random random(4);
    WarpCase{random.grid({2, 300'001}, DType::float32), DType::float32}.check_rotation(place, 180.0003);
    WarpCase{random.grid({140'000, 1}, DType::float64)}.check_rotation(place, 0.0004);
  });
}

TEST_CASE("an image too large to index is warped in chunks", "[devices][rotate]") {
  for_each_place([](const Place& place) {
    Random random(5);
    for (int i = 0; i < 30; ++i) {
      overrides().max_span = random.pick({300, 2000});
      const auto drawn =
          WarpCase::random(random, {random.between(20, 50), 47, random.pick({1, 3})}, random.dtype());
      drawn.check_rotation(place, random.real(0, 360));
    }
  });
}

TEST_CASE("scatter gives the bits of the serial forward method", "[devices][rotate]") {
  for_each_place([](const Place& place) {
    Random random(6);
    const auto check = [&](Shape shape, double degrees) {
      auto drawn = WarpCase::random(random, shape, random.dtype());
      drawn.options = {Interpolation::scatter};
      for (double& value : drawn.image.values) value = random.one_in(8) ? 0 : value;
      drawn.check_rotation(place, degrees);
    };
    for (int i = 0; i < 100; ++i) {
      const Shape shape = random_shape(random);
      check(shape,
            random.one_in(3) ? 45.0 * static_cast<double>(random.between(-8, 8)) : random.real(-720, 720));
    }
    check({512, 512}, 100);
    check({2, 400'000}, 180.0001);  // Rounding errors here call for a wider search.
  });
}
