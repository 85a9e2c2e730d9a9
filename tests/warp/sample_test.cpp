// The general warps, resizing and registration, at each level of the CPU.

#include <cmath>
#include <numbers>

#include "catch.h"
#include "reference/rotate.h"
#include "support/places.h"
#include "support/scenes.h"

using namespace halokit;
using namespace halokit::test;

namespace {

nd::Axes image_axes(Shape shape) {
  nd::Axes axes{0, 1};
  axes.channels_last = shape.channels > 1;
  return axes;
}

template <class Value>
Grid tabulated(Shape shape, const Value& value) {
  Grid grid(shape);
  for (std::int64_t y = 0; y < shape.rows; ++y) {
    for (std::int64_t x = 0; x < shape.columns; ++x) {
      for (std::int64_t c = 0; c < shape.channels; ++c)
        grid.at(y, x, c) = value(static_cast<double>(x), static_cast<double>(y), c);
    }
  }
  return grid;
}

}  // namespace

TEST_CASE("a map matches the reference inside, across and outside each border", "[devices][warp]") {
  for_each_place([](const Place& place) {
    Random random(1);
    for (int i = 0; i < 150; ++i) {
      const Shape shape{random.pick({1, 3, 40}), random.pick({1, 2, 5, 150}), random.pick({1, 1, 2, 3, 4})};
      const Shape canvas{random.between(1, 9), random.pick({1, 31, 32, 170}), shape.channels};
      const DType dtype = random.one_in(3) ? DType::uint8 : random.dtype();
      const Grid image = random.grid(shape, dtype);
      const WarpOptions options{static_cast<Interpolation>(i % 3), random.grid({1, 1}, dtype).values[0],
                                false, static_cast<Border>(i % 5)};
      // Odd sixteenths are exact in float32, and never midway between two pixels.
      const auto line = [&, slope = random.pick({0.25, 0.75, -2.0})](double start, double along) {
        return std::floor(8 * (start + slope * along)) / 8 + 0.0625;
      };
      const Point start{random.pick({2.0, 9.0, -200.0}), random.pick({1.0, 20.0, -45.0})};
      const auto source = [&](double x, double y) {
        return Point{line(start.x, x), line(start.y, y + x / 20)};
      };
      const auto map = [&](double Point::*axis) {
        const auto value = [&](double x, double y, std::int64_t) { return source(x, y).*axis; };
        return Operand(tabulated({canvas.rows, canvas.columns}, value),
                       i % 2 == 0 ? DType::float32 : DType::float64, place.memory, Layout::random(random));
      };
      const Operand in(image, dtype, place.memory, Layout::random(random)), xs = map(&Point::x),
                                                                            ys = map(&Point::y);
      const Operand out(canvas, dtype, place.memory, Layout::random(random));
      nd::remap(in.view(), {xs.view(), ys.view()}, out.view(), image_axes(shape), options, place.execution);

      INFO("case " << i);
      const Grid expected = tabulated(canvas, [&](double x, double y, std::int64_t c) {
        return reference::sample(image, source(x, y).x, source(x, y).y, c, options.interpolation,
                                 options.fill, options.border);
      });
      const double largest = dtype == DType::float32 || dtype == DType::float64 ? 1 : 65535;
      require_close(out.read(), expected, Grid(canvas, 32 * 0x1p-24 * largest), dtype);
    }
  });
}

TEST_CASE("away from the edges, a spline is exact for a polynomial of its degree", "[devices][warp]") {
  for_each_place([](const Place& place) {
    const Affine to_source{{{0.8, 0.3, 50.1}, {-0.2, 0.7, 60.3}}};
    for (const int degree : {2, 3, 4, 5}) {
      const auto polynomial = [&](double x, double y, std::int64_t) {
        return std::pow((x - 2 * y + 60) / 250, degree);
      };
      const auto interpolation =
          static_cast<Interpolation>(static_cast<int>(Interpolation::spline2) + degree - 2);
      for (const DType dtype : {DType::float32, DType::float64}) {
        const Operand in(tabulated({125, 145}, polynomial), dtype, place.memory),
            out(Shape{20, 40}, dtype, place.memory);
        warp_affine(in.view(), to_source, out.view(), {interpolation}, place.execution);
        const Grid expected = tabulated({20, 40}, [&](double x, double y, std::int64_t) {
          return polynomial(0.8 * x + 0.3 * y + 50.1, -0.2 * x + 0.7 * y + 60.3, 0);
        });
        require_close(out.read(), expected, dtype == DType::float32 ? 1e-6 : 1e-13);
      }
    }
  });
}

TEST_CASE("enlarging samples the image where the edges of its pixels line up", "[devices][warp]") {
  for_each_place([](const Place& place) {
    Random random(2);
    for (int i = 0; i < 40; ++i) {
      const Shape shape{random.pick({1, 7, 33}), random.pick({1, 9, 130}), random.between(1, 4)};
      const Shape canvas{shape.rows + random.between(0, 40), shape.columns + random.between(0, 200),
                         shape.channels};
      const DType dtype = random.dtype();
      const Grid image = random.grid(shape, dtype);
      const Operand in(image, dtype, place.memory, Layout::random(random));
      const Operand out(canvas, dtype, place.memory, Layout::random(random));
      nd::resize(in.view(), out.view(), image_axes(shape), {}, place.execution);

      const auto source = [](double at, std::int64_t from, std::int64_t to) {
        return (at + 0.5) * static_cast<double>(from) / static_cast<double>(to) - 0.5;
      };
      const Grid expected = tabulated(canvas, [&](double x, double y, std::int64_t c) {
        return reference::sample(image, source(x, shape.columns, canvas.columns),
                                 source(y, shape.rows, canvas.rows), c, Interpolation::linear, 0,
                                 Border::nearest);
      });
      const double largest = dtype == DType::float32 || dtype == DType::float64 ? 1 : 65535;
      require_close(out.read(), expected, Grid(canvas, 24 * 0x1p-24 * largest), dtype);
    }
  });
}

TEST_CASE("frames are registered in one chunk or in many", "[devices][warp]") {
  const Shape shape{70, 93};
  const Particles scene(3, shape, 0.1, 1.5);
  const std::vector<Point> drifts{{0, 0}, {3.3, -1.75}, {-0.4, 5.1}};
  Grid frames({std::ssize(drifts) * shape.rows, shape.columns});
  for (auto next = frames.values.begin(); const Point drift : drifts)
    next = std::ranges::copy(scene.draw(drift).values, next).out;

  for_each_place([&](const Place& place) {
    for (const std::int64_t chunk_bytes : {0, 1}) {
      overrides().chunk_bytes = chunk_bytes;
      const Operand stack(frames, DType::float32, place.memory);
      const nd::Extents extents{std::ssize(drifts), shape.rows, shape.columns};
      const auto found = nd::register_frames(
          {stack.view().data, DType::float32, extents, nd::dense_strides(extents), place.memory}, {}, {}, {},
          place.execution);
      REQUIRE(found.size() == drifts.size());
      for (std::size_t i = 0; i < drifts.size(); ++i)
        CHECK(std::hypot(found[i].x - drifts[i].x, found[i].y - drifts[i].y) < 0.01);
    }
  });
}

TEST_CASE("a part is located at its place and angle", "[devices][warp]") {
  const Grid scene = Particles(4, {120, 150}, 0.05, 2).draw();
  const Placement truth{80.3, 55.6, 117};
  const double cosine = std::cos(truth.angle * std::numbers::pi / 180),
               sine = std::sin(truth.angle * std::numbers::pi / 180);
  const Grid part = tabulated({41, 41}, [&](double x, double y, std::int64_t) {
    return reference::sample(scene, truth.x + cosine * (x - 20) + sine * (y - 20),
                             truth.y - sine * (x - 20) + cosine * (y - 20), 0, Interpolation::cubic, 0);
  });
  for_each_place([&](const Place& place) {
    const Operand image(scene, DType::float32, place.memory), pattern(part, DType::float64, place.memory);
    const std::vector<Placement> found = locate(image.view(), pattern.view(), {}, place.execution);
    REQUIRE(found.size() == 1);
    CHECK(std::hypot(found[0].x - truth.x, found[0].y - truth.y) < 0.1);
    CHECK(std::abs(found[0].angle - truth.angle) < 0.3);
  });
}
