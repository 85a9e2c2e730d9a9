#include <algorithm>
#include <cmath>
#include <limits>

#include "catch.h"
#include "core/views.h"
#include "support/warp_case.h"

using namespace halokit;
using namespace halokit::test;

namespace {

constexpr double not_a_number = std::numeric_limits<double>::quiet_NaN();
constexpr auto inverse_mappings = {Interpolation::nearest, Interpolation::linear, Interpolation::cubic};

template <class Visit>
void for_each_pixel(Shape shape, Visit visit) {
  for (int y = 0; y < shape.rows; ++y) {
    for (int x = 0; x < shape.columns; ++x) visit(y, x);
  }
}

Grid quarter_turn(const Grid& image) {
  Grid rotated(Shape{image.shape.columns, image.shape.rows});
  for_each_pixel(image.shape,
                 [&](int y, int x) { rotated.at(image.shape.columns - 1 - x, y) = image.at(y, x); });
  return rotated;
}

}  // namespace

TEST_CASE("right angles are exact copies into which no fill leaks", "[devices][rotate]") {
  for_each_place([](const Place& place) {
    const Grid counted{{1, 2, 3, 4, 5}, {6, 7, 8, 9, 10}, {11, 12, 13, 14, 15}};
    require_close(WarpCase{counted, DType::uint8, {.expand = true}}.rotated(place, 90),
                  {{5, 10, 15}, {4, 9, 14}, {3, 8, 13}, {2, 7, 12}, {1, 6, 11}});
    require_close(WarpCase{counted, DType::uint8}.rotated(place, 90),
                  {{0, 4, 9, 14, 0}, {0, 3, 8, 13, 0}, {0, 2, 7, 12, 0}});

    Random random(1);
    for (const Shape shape : {Shape{3, 5}, Shape{4, 6}, Shape{3, 4}, Shape{70, 133}}) {
      Grid image = random.grid(shape, DType::float32);
      image.at(1, 1) = not_a_number;
      for (const double degrees : {0.0, 90.0, 180.0, -180.0, 270.0, 360.0, 450.0, 90 + 360e12}) {
        Grid expected = image;
        for (auto turns = static_cast<std::int64_t>(degrees / 90) & 3; turns > 0; --turns)
          expected = quarter_turn(expected);
        for (const Interpolation interpolation : inverse_mappings) {
          require_close(WarpCase{image, DType::float32, {interpolation, true, {}, not_a_number}}.rotated(
                            place, degrees),
                        expected);
        }
      }
    }
  });
}

TEST_CASE("rotation leaves a blob at the middle where it is", "[devices][rotate]") {
  Grid blob(Shape{64, 80});
  for_each_pixel(blob.shape, [&](int y, int x) {
    blob.at(y, x) = std::exp(-std::pow(std::hypot(y - 31.5, x - 39.5), 2) / 50);
  });
  for_each_place([&](const Place& place) {
    const Grid rotated = WarpCase{blob, DType::float32}.rotated(place, 33);
    double mass = 0;
    Point moment;
    for_each_pixel(blob.shape, [&](int y, int x) {
      mass += rotated.at(y, x);
      moment = {moment.x + x * rotated.at(y, x), moment.y + y * rotated.at(y, x)};
    });
    REQUIRE(std::hypot(moment.x / mass - 39.5, moment.y / mass - 31.5) < 1e-3);
  });
}

TEST_CASE("cubic rotation keeps NaN local", "[devices][rotate]") {
  for_each_place([](const Place& place) {
    for (const DType dtype : {DType::float32, DType::float64}) {
      Grid ones(Shape{33, 33}, 1);
      const Grid amid_nan =
          WarpCase{ones, dtype, {.interpolation = Interpolation::cubic, .fill = not_a_number}}.rotated(place,
                                                                                                       30);
      ones.at(16, 16) = not_a_number;
      const Grid around_nan = WarpCase{ones, dtype, {Interpolation::cubic}}.rotated(place, 30);
      REQUIRE(std::isnan(amid_nan.at(0, 0)));
      REQUIRE(std::isnan(around_nan.at(16, 16)));
      for_each_pixel(ones.shape, [&](int y, int x) {
        const double radius = std::hypot(y - 16, x - 16);
        if (radius < 14) REQUIRE(std::abs(amid_nan.at(y, x) - 1) < 1e-6);
        if (radius > 3) REQUIRE(std::isfinite(around_nan.at(y, x)));
      });
    }
  });
}

TEST_CASE("cubic overshoot saturates and never wraps", "[devices][rotate]") {
  Grid step(Shape{32, 32});
  for_each_pixel(step.shape, [&](int y, int x) { step.at(y, x) = x < 16 ? 0 : 255; });
  for_each_place([&](const Place& place) {
    WarpCase edge{step, DType::uint8, {Interpolation::cubic}};
    edge.check_rotation(place, 30);
    edge.out_dtype = DType::float32;
    const auto [least, most] = std::ranges::minmax(edge.rotated(place, 30).values);
    REQUIRE((least < -5 && most > 260));
  });
}

TEST_CASE("integer results round half to even, and so does their fill", "[devices][rotate]") {
  for_each_place([](const Place& place) {
    const auto about = [&](double x, double fill) {
      return WarpCase{{{-2, -1, 2, 3}}, DType::int16, {.center = Point{x, 0}, .fill = fill}}.rotated(place,
                                                                                                     180);
    };
    require_close(about(1.25, 0), {{2, 0, -2, -1}});
    require_close(about(9, 2.5), {{2, 2, 2, 2}});
    require_close(about(9, 1e9), {{32767, 32767, 32767, 32767}});
    require_close(about(9, not_a_number), {{0, 0, 0, 0}});
  });
}

TEST_CASE("the colour of transparent pixels does not bleed", "[devices][rotate]") {
  Random random(2);
  Grid image = random.grid({21, 300, 3}, DType::uint8);
  for_each_pixel(image.shape, [&](int y, int x) {
    image.at(y, x, 2) = random.one_in(2) ? 0 : 255;
    if (image.at(y, x, 2) > 0) std::tie(image.at(y, x, 0), image.at(y, x, 1)) = std::pair(200, 30);
  });
  for_each_place([&](const Place& place) {
    for (const DType dtype : {DType::uint8, DType::float64}) {
      const Grid straight = WarpCase{image, dtype}.rotated(place, 3);
      const Grid rotated = WarpCase{image, dtype, {.has_alpha = true}}.rotated(place, 3);
      Grid expected = rotated;
      for_each_pixel(image.shape, [&](int y, int x) {
        expected.at(y, x, 2) = straight.at(y, x, 2);
        if (straight.at(y, x, 2) >= 1)
          std::tie(expected.at(y, x, 0), expected.at(y, x, 1)) = std::pair(200, 30);
      });
      require_close(rotated, expected, dtype == DType::uint8 ? 1 : 1e-3);
      REQUIRE(rotated.at(0, 0, 0) == 0);
    }
  });
}

TEST_CASE("an image can be rotated onto itself", "[devices][rotate]") {
  for_each_place([](const Place& place) {
    Random random(3);
    const WarpCase apart{random.grid({150, 170}, DType::uint16), DType::uint16};
    const Operand both(apart.image, apart.dtype, place.memory);
    rotate(both.view(), 100, both.view(), {}, place.execution);
    require_close(both.read(), apart.rotated(place, 100));
  });
}

TEST_CASE("an expanded canvas is the smallest that holds the picture", "[rotate]") {
  REQUIRE(describe(rotate_shape({100, 200, 3}, 30, {.expand = true})) == "224x187x3");
  REQUIRE(describe(rotate_shape({3, 4}, std::atan2(3, 4) * 45 / std::atan(1), {.expand = true})) == "5x5");
  REQUIRE(describe(rotate_shape({1, 1'000'000'000}, -90, {.expand = true})) == "1x1000000000");
}

TEST_CASE("rotation names what is wrong with its arguments", "[rotate]") {
  const Array image({4, 6}, DType::uint8);
  Array out({4, 6}, DType::uint8);
  const auto refused = [&](double degrees, const RotateOptions& options, const std::string& cause) {
    REQUIRE_THROWS_WITH(rotate(image.view(), degrees, out.view(), options), has_text(cause));
  };
  refused(not_a_number, {}, "rotate: the angle must be finite, not nan");
  refused(HUGE_VAL, {}, "the angle must be finite, not inf");
  refused(10, {.center = Point{1, not_a_number}}, "the center must be finite");
  refused(90, {.expand = true}, "the output is 6x4, but must be 4x6");
  refused(10, {.has_alpha = true}, "at least two channels");
  refused(10, {.interpolation = Interpolation::scatter, .fill = 1},
          "none of expand, center, border and fill");
  refused(1e300, {Interpolation::scatter}, "cannot hold the angle");
  REQUIRE_THROWS_WITH(rotate_shape({1, 1'000'000}, 45, {.expand = true}),
                      has_text("canvas would be 707108x707108"));
  REQUIRE_THROWS_WITH(rotate_shape({1, 20'000'000}, 1, {Interpolation::scatter}),
                      has_text("sides of at most"));
  REQUIRE_THROWS_WITH(warp_affine(image.view(), {{{1, 0, HUGE_VAL}, {0, 1, 0}}}, out.view()),
                      has_text("must be finite"));
  REQUIRE_THROWS_WITH(warp_affine(image.view(), {}, out.view(), {Interpolation::scatter}),
                      has_text("only to rotate"));
}
