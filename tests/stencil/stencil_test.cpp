#include "reference/stencil.h"

#include <cmath>
#include <limits>

#include "catch.h"
#include "core/views.h"
#include "stencil_variants.h"
#include "support/places.h"

using namespace halokit;
using namespace halokit::test;

namespace {

const Grid jacobi{{0, 0.25, 0}, {0.25, 0, 0.25}, {0, 0.25, 0}};

ConstView view_of(const Grid& weights) { return view(weights.values.data(), weights.shape); }

/// Their magnitudes sum to just under 1, so that an error at the border does not die away.
Grid random_weights(Random& random, int taps) {
  Grid weights = random.grid({3, 3}, DType::float32);
  if (taps < 9) {
    const double side = weights.at(0, 1);
    weights = {{0, side, 0}, {side, taps == 5 ? weights.at(1, 1) : 0, side}, {0, side, 0}};
  }
  double total = 0;
  for (const double weight : weights.values) total += std::abs(weight);
  const bool smooths = random.one_in(2);
  for (double& weight : weights.values) weight = (smooths ? std::abs(weight) : weight) * 0.999 / total;
  return weights;
}

constexpr std::initializer_list<Border> borders{Border::constant, Border::nearest, Border::reflect,
                                                Border::mirror, Border::wrap};

struct StencilCase {
  Shape shape;
  int taps;
  std::int64_t steps;
  Border border;
  DType in_dtype;
  DType out_dtype;
  int steps_per_pass = 0;
  bool holds = false;

  Report check(Random& random, const Place& place) const {
    INFO(describe(shape) << ", " << taps << " taps, " << steps << " steps, border "
                         << static_cast<int>(border) << ", " << name_of(in_dtype) << " to "
                         << name_of(out_dtype));
    const Grid weights = random_weights(random, taps);
    const Grid image = random.grid(shape, in_dtype);
    const bool has_source = !random.one_in(4);
    const Grid source = has_source ? random.grid(shape, in_dtype) : Grid(shape);
    const Operand in(image, in_dtype, place.memory, Layout::random(random));
    const Operand added(source, in_dtype, place.memory, Layout::random(random));
    const Operand out(shape, out_dtype, place.memory, Layout::random(random));
    StencilOptions options{.border = border, .steps_per_pass = steps_per_pass};
    if (has_source) options.source = added.view();
    Grid fixed(shape);
    for (double& cell : fixed.values) cell = holds && random.one_in(9) ? 1 : 0;
    const Operand held(fixed, DType::uint8, place.memory);
    if (holds) options.fixed = held.view();
    Report report;
    Execution execution = place.execution;
    execution.report = &report;
    const Convergence outcome = stencil(in.view(), view_of(weights), out.view(), steps, options, execution);

    const Iterate expected = reference_stencil(image, weights, source, border, steps, &fixed);
    const auto narrow = [](DType dtype) { return dtype == DType::uint8 || dtype == DType::float32; };
    const double step_error =
        12 * (narrow(in_dtype) && narrow(out_dtype) ? 0x1p-24 : 0x1p-53) * expected.largest;
    const double bound = static_cast<double>(steps) * step_error;
    require_close(out.read(), expected.values, Grid(shape, bound), out_dtype);
    REQUIRE(outcome.iterations == steps);
    REQUIRE(outcome.converged);
    const double change = outcome.residual * norm(norm(source) > 0 ? source : image);
    REQUIRE(std::abs(change - expected.change) <=
            (2 * bound + step_error) * std::sqrt(shape.samples()) + 1e-12 * change);
    return report;
  }
};

}  // namespace

TEST_CASE("stencil matches the plain loop on random cases", "[devices][stencil]") {
  for_each_place([](const Place& place) {
    Random random(1);
    for (int i = 0; i < 200; ++i) {
      const Shape shape{random.pick({1, 2, 3, 5, 9, 13, 17, 33, 50}),
                        random.pick({1, 2, 4, 5, 9, 11, 17, 49, 67}), random.pick({1, 1, 3})};
      StencilCase{shape,
                  random.pick({4, 5, 9}),
                  random.pick({0, 1, 2, 3, 7, 8, 13, 16, 29, 37}),
                  random.pick(borders),
                  random.dtype(),
                  random.one_in(2) ? DType::float32 : random.dtype(),
                  random.pick({0, 0, 0, 1, 5})}
          .check(random, place);
    }
  });
}

TEST_CASE("every stencil variant is right for every border, across tiles and at its smallest size",
          "[devices][stencil]") {
  for_each_place([](const Place& place) {
    Random random(2);
    for (const auto& variant : variants::stencil) {
      if (variant.target != place.target) continue;
      INFO(describe(variant));
      overrides().variant = variant.name;
      const int depth = variant.knobs.depth;
      const int width = std::max(variant.knobs.tile_width, 32 * variant.knobs.group);
      const Shape smallest{depth + 1, depth + 1};
      const Shape wide{depth + 2, 2 * width + 3};
      const Shape tall{2 * variant.knobs.tile_height + depth + 1, std::max(depth + 1, 23)};
      for (const Border border : borders) {
        for (const Shape shape : {smallest, wide, tall}) {
          const StencilCase drawn{shape,  variant.knobs.taps, std::int64_t{2} * depth,
                                  border, variant.dtype,      variant.dtype,
                                  0,      variant.knobs.holds};
          REQUIRE(drawn.check(random, place).variant == describe(variant));
        }
      }
    }
  });
}

TEST_CASE("one step per pass runs the plain variant", "[devices][stencil]") {
  for_each_place([](const Place& place) {
    Random random(3);
    StencilCase drawn{{40, 40}, 4, 32, Border::constant, DType::float32, DType::float32, 1};
    REQUIRE_THAT(drawn.check(random, place).variant, has_text("/plain/"));
    drawn.steps_per_pass = 0;
    REQUIRE_THAT(drawn.check(random, place).variant, !has_text("/plain/"));
  });
}

TEST_CASE("repeated long runs on the same arrays follow their weights, in place too", "[devices][stencil]") {
  for_each_place([](const Place& place) {
    Random random(4);
    const Grid image = random.grid({21, 26}, DType::float32);
    const Operand in(image, DType::float32, place.memory);
    const Operand out(image.shape, DType::float32, place.memory);
    for (const Border border : {Border::wrap, Border::wrap, Border::reflect}) {
      const Grid weights = random_weights(random, 5);
      const Iterate expected = reference_stencil(image, weights, image, border, 301);
      const StencilOptions options{.source = in.view(), .border = border, .steps_per_pass = 1};
      for (const bool in_place : {false, false, false, true}) {
        copy(in.view(), out.view());
        stencil(in_place ? out.view() : in.view(), view_of(weights), out.view(), 301, options,
                place.execution);
        require_close(out.read(), expected.values, 12 * 301 * 0x1p-24 * expected.largest);
      }
    }
  });
}

TEST_CASE("a problem without a solution does not converge", "[devices][stencil]") {
  for_each_place([](const Place& place) {
    const Operand image(Grid(Shape{8, 8}), DType::float32, place.memory);
    const Operand source(Grid(Shape{8, 8}, -0.25), DType::float32, place.memory);
    const Convergence outcome = stencil(image.view(), view_of(jacobi), image.view(), 100,
                                        {1e-3, source.view(), Border::nearest}, place.execution);
    require_close(image.read(), Grid(Shape{8, 8}, -25));
    REQUIRE_FALSE(outcome.converged);
    REQUIRE(outcome.iterations == 100);
    REQUIRE(outcome.residual == 1);
  });
}

TEST_CASE("a chequerboard oscillates under plain Jacobi and settles under weighted", "[devices][stencil]") {
  for_each_place([](const Place& place) {
    const auto board = [](double amplitude) {
      Grid grid(Shape{8, 8});
      for (int i = 0; i < 64; ++i) grid.values[i] = (i / 8 + i) % 2 == 0 ? amplitude : -amplitude;
      return grid;
    };
    // The edges of 100 + board(20) are board(-160).
    const auto relax = [&](double weight, std::int64_t steps, const Grid& expected) {
      const double side = weight / 4;
      const Grid weights{{0, side, 0}, {side, 1 - weight, side}, {0, side, 0}};
      const Operand image(Grid(Shape{8, 8}), DType::float64, place.memory);
      const Operand source(board(160 * side), DType::float64, place.memory);
      const Convergence outcome = stencil(image.view(), view_of(weights), image.view(), steps,
                                          {1e-9, source.view(), Border::wrap}, place.execution);
      require_close(image.read(), expected, 1e-6);
      return outcome;
    };
    REQUIRE_FALSE(relax(1, 1000, board(0)).converged);
    REQUIRE_FALSE(relax(1, 1001, board(40)).converged);
    const Convergence weighted = relax(0.8, 1000, board(20));
    REQUIRE(weighted.converged);
    REQUIRE(weighted.iterations < 41 + 16);
  });
}

TEST_CASE("progress can end a run, which keeps its iterate", "[devices][stencil]") {
  for_each_place([](const Place& place) {
    Random random(5);
    const Grid image = random.grid({30, 30}, DType::float64);
    const Operand in(image, DType::float64, place.memory);
    int calls = 0;
    const StencilOptions options{.tolerance = 0, .progress = [&](const Convergence&) { return ++calls < 3; }};
    const Convergence outcome =
        stencil(in.view(), view_of(jacobi), in.view(), 1'000'000, options, place.execution);
    REQUIRE(calls == 3);
    REQUIRE_FALSE(outcome.converged);
    require_close(
        in.read(),
        reference_stencil(image, jacobi, Grid(image.shape), Border::constant, outcome.iterations).values,
        1e-13);
  });
}

TEST_CASE("stencil names what is wrong with its input", "[devices][stencil]") {
  for_each_place([](const Place& place) {
    const Grid good(Shape{40, 300, 2}, 1);
    const auto run = [&](const Grid& image, const Grid& weights, const Grid& source, std::int64_t steps = 1) {
      const Operand in(image, DType::float32, place.memory);
      const Operand added(source, DType::float32, place.memory);
      stencil(in.view(), view_of(weights), in.view(), steps, {.source = added.view()}, place.execution);
    };
    for (const double value : {std::nan(""), std::numeric_limits<double>::infinity()}) {
      Grid bad = good;
      bad.at(39, 299, 1) = value;
      REQUIRE_THROWS_WITH(run(bad, jacobi, good, 0),
                          has_text("stencil: the image is not finite") && has_text("at 299,39"));
      REQUIRE_THROWS_WITH(run(good, jacobi, bad), has_text("the source is not finite"));
      REQUIRE_THROWS_WITH(run(good, {{0, 0, value}, {0, 0, 0}, {0, 0, 0}}, good), has_text("weight at 2,0"));
    }
    REQUIRE_THROWS_WITH(run(good, jacobi, Grid(Shape{40, 300})),
                        has_text("is 300x40x2, but the source is 300x40"));
    REQUIRE_THROWS_WITH(run(good, {{1, 2}}, good), has_text("must be 3x3"));
    REQUIRE_THROWS_WITH(run(good, jacobi, good, -1), has_text("not -1"));
    REQUIRE_THROWS_WITH(run(good, Grid(Shape{3, 3}, 1), good, 100), has_text("diverged"));
  });
}
