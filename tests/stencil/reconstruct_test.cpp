#include <algorithm>
#include <cmath>

#include "catch.h"
#include "core/views.h"
#include "reference/stencil.h"
#include "support/places.h"

using namespace halokit;
using namespace halokit::test;

namespace {

using Method = ReconstructMethod;

double unit_roundoff(DType dtype) { return dtype == DType::float32 ? 0x1p-24 : 0x1p-53; }

double spectral_bound(Shape shape, DType dtype, double largest) {
  return (32 + 2 * static_cast<double>(std::min(shape.rows, shape.columns))) * unit_roundoff(dtype) * largest;
}

Shape random_shape(Random& random) {
  const auto side = [&] { return random.between(1, random.pick({2, 12, 70})); };
  return {side(), side(), random.pick({1, 1, 3})};
}

struct Rebuilt {
  Grid image;
  Convergence outcome;
  Report report;
};

Rebuilt rebuild(const Place& place, const Grid& edge_image, DType dtype, const ReconstructOptions& options) {
  const Operand in(edge_image, dtype, place.memory);
  const Operand out(edge_image.shape, dtype, place.memory);
  Report report;
  Execution execution = place.execution;
  execution.report = &report;
  const Convergence outcome = reconstruct(in.view(), out.view(), options, execution);
  return {out.read(), outcome, report};
}

}  // namespace

TEST_CASE("edges and an exact reconstruction give integer images back", "[devices][stencil]") {
  for_each_place([](const Place& place) {
    Random random(1);
    for (int i = 0; i < 24; ++i) {
      const Shape shape = i < 2 ? Shape{300, 420} : random_shape(random);
      const DType depth = i % 2 == 0 ? DType::uint8 : DType::uint16;
      INFO(describe(shape) << ' ' << name_of(depth));
      const Grid image = random.grid(shape, depth);
      const Operand in(image, depth, place.memory, Layout::random(random));
      const Operand edge_image(shape, DType::float32, place.memory, Layout::random(random));
      const Operand out(shape, depth, place.memory, Layout::random(random));
      edges(in.view(), edge_image.view(), place.execution);
      require_close(edge_image.read(), reference_edges(image));
      const Convergence outcome = reconstruct(edge_image.view(), out.view(), {}, place.execution);
      require_close(out.read(), image);
      REQUIRE(outcome.residual < (depth == DType::uint8 ? 1e-5 : 1e-13));
    }
  });
}

TEST_CASE("step and spectral match the plain loop", "[devices][stencil]") {
  for_each_place([](const Place& place) {
    Random random(2);
    for (int i = 0; i < 60; ++i) {
      const Shape shape = i == 0 ? Shape{1, 1} : random_shape(random);
      const DType dtype = random.pick({DType::float32, DType::float64});
      const std::int64_t steps = random.pick({0, 1, 2, 7, 31, 64, 211});
      INFO(describe(shape) << ' ' << name_of(dtype) << ", " << steps << " steps");
      const Grid edge_image = random.grid(shape, dtype);
      const bool has_start = random.one_in(2);
      const Grid start = has_start ? random.grid(shape, dtype) : edge_image;
      const Iterate expected = reference_jacobi(edge_image, start, steps);
      const double largest = std::max(expected.largest, largest_magnitude(edge_image));
      const auto loop_bound = [&](DType type) {
        return 12 * static_cast<double>(steps) * unit_roundoff(type) * largest;
      };

      for (const Method method : {Method::step, Method::spectral}) {
        const Operand in(edge_image, dtype, place.memory, Layout::random(random));
        const Operand first(start, dtype, place.memory, Layout::random(random));
        const Operand apart(shape, dtype, place.memory, Layout::random(random));
        const Operand& out = random.one_in(4) ? in : apart;
        ReconstructOptions options{.iterations = steps, .method = method};
        if (has_start) options.start = first.view();
        REQUIRE(reconstruct(in.view(), out.view(), options, place.execution).iterations == steps);
        require_close(out.read(), expected.values,
                      method == Method::step
                          ? loop_bound(dtype)
                          : spectral_bound(shape, dtype, largest) + loop_bound(DType::float64));
      }
    }
  });
}

TEST_CASE("spectral keeps the slowest frequency accurate over many steps", "[devices][stencil]") {
  for_each_place([](const Place& place) {
    // An eigenvector of the step, so that the iterate has a closed form.
    const Shape shape{400, 511};
    const double down = M_PI / 401, across = M_PI / 512;
    const double log_lambda =
        std::log1p(-std::pow(std::sin(down / 2), 2) - std::pow(std::sin(across / 2), 2));
    for (const std::int64_t steps : {std::int64_t{40'001}, std::int64_t{250'000}, std::int64_t{1} << 40}) {
      const double left = std::exp(static_cast<double>(steps) * log_lambda);
      Grid edge_image(shape), expected(shape);
      for (std::int64_t i = 0; i < shape.samples(); ++i) {
        const auto [y, x] = std::div(i, shape.columns);
        const double mode =
            std::sin(down * static_cast<double>(y + 1)) * std::sin(across * static_cast<double>(x + 1));
        edge_image.values[i] = 4 * std::expm1(log_lambda) * mode;
        expected.values[i] = left * edge_image.values[i] + (1 - left) * mode;
      }
      for (const DType dtype : {DType::float32, DType::float64}) {
        const Rebuilt rebuilt = rebuild(place, edge_image, dtype, {.iterations = steps});
        REQUIRE(rebuilt.report.method == "spectral");
        require_close(rebuilt.image, expected, 32 * unit_roundoff(dtype));
      }
    }
  });
}

TEST_CASE("a hundred steps from zero are far from the image, and a thousand close", "[devices][stencil]") {
  for_each_place([](const Place& place) {
    Random random(4);
    const Grid image = random.grid({16, 24}, DType::uint8);
    const Operand zero(Grid(image.shape), DType::float64, place.memory);
    for (const Method method : {Method::step, Method::spectral}) {
      const auto worst_error = [&](std::int64_t steps) {
        Grid error =
            rebuild(place, reference_edges(image), DType::float64, {steps, {}, method, zero.view()}).image;
        for (std::size_t i = 0; i < error.values.size(); ++i) error.values[i] -= image.values[i];
        return largest_magnitude(error);
      };
      REQUIRE(std::abs(worst_error(100) - 61) < 6);
      REQUIRE(std::abs(worst_error(1000) - 7.9e-4) < 1e-4);
    }
  });
}

TEST_CASE("a tolerance ends a run, and so does a residual that rounding holds up", "[devices][stencil]") {
  for_each_place([](const Place& place) {
    Random random(5);
    const Grid edge_image = reference_edges(random.grid({16, 24}, DType::uint8));
    const auto true_residual = [&](std::int64_t steps) {
      return 4 * reference_jacobi(edge_image, edge_image, steps).change / norm(edge_image);
    };
    for (const Method method : {Method::step, Method::spectral}) {
      const Convergence met = rebuild(place, edge_image, DType::float64, {{}, 1e-6, method}).outcome;
      REQUIRE(met.converged);
      REQUIRE(met.residual <= 1e-6);
      REQUIRE(std::abs(met.residual - true_residual(met.iterations)) < 1e-12);
      REQUIRE(true_residual(method == Method::step ? met.iterations * 8 / 9 : met.iterations / 2) > 1e-6);

      const Convergence cut_short = rebuild(place, edge_image, DType::float64, {50, 1e-6, method}).outcome;
      REQUIRE_FALSE(cut_short.converged);
      REQUIRE(cut_short.iterations == 50);
    }
    const Grid irregular = random.grid(edge_image.shape, DType::float32);
    for (const Method method : {Method::step, Method::spectral, Method::exact}) {
      const Convergence stalled = rebuild(place, irregular, DType::float32, {{}, 1e-12, method}).outcome;
      REQUIRE_FALSE(stalled.converged);
      REQUIRE(stalled.residual < 1e-4);
    }
  });
}

TEST_CASE("the residual is that of the last step, for narrow and for wide images", "[devices][stencil]") {
  for_each_place([](const Place& place) {
    Random random(6);
    for (const std::int64_t columns : {40, 300, 2101}) {
      CAPTURE(columns);
      const Grid edge_image = reference_edges(random.grid({37, columns}, DType::uint8));
      const double expected = 4 * reference_jacobi(edge_image, edge_image, 3).change / norm(edge_image);
      const Convergence result = rebuild(place, edge_image, DType::float32, {3, {}, Method::step}).outcome;
      REQUIRE(std::abs(result.residual - expected) < 1e-6 * expected);
    }
  });
}

TEST_CASE("reconstruct chooses its method, and refuses what makes no sense", "[devices][stencil]") {
  for_each_place([](const Place& place) {
    Grid edge_image(Shape{200, 200}, 1);
    const auto method_for = [&](const ReconstructOptions& options) {
      return rebuild(place, edge_image, DType::float32, options).report.method;
    };
    REQUIRE(method_for({}) == "exact");
    REQUIRE(method_for({.iterations = 3}) == "step");
    REQUIRE(method_for({.iterations = 5000}) == "spectral");
    REQUIRE(method_for({.iterations = 5000, .steps_per_pass = 8}) == "step");

    const Operand other(Shape{200, 199}, DType::float32, place.memory);
    REQUIRE_THROWS_WITH(method_for({.start = other.view()}),
                        has_text("the start is 199x200, but the edge image is 200x200"));
    REQUIRE_THROWS_WITH(method_for({.iterations = 1, .method = Method::exact}),
                        has_text("takes no iterations"));
    REQUIRE_THROWS_WITH(method_for({.method = Method::step}), has_text("need iterations or a tolerance"));
    REQUIRE_THROWS_WITH(method_for({.steps_per_pass = 2}), has_text("only to method step"));
    REQUIRE_THROWS_WITH(method_for({.tolerance = std::nan("")}), has_text("tolerance must be"));
    edge_image.at(7, 5) = std::nan("");
    REQUIRE_THROWS_WITH(method_for({}),
                        has_text("reconstruct: the edge image is not finite: it holds nan at 5,7"));
  });
}
