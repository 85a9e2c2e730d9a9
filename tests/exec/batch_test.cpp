#include <cmath>
#include <numeric>

#include "catch.h"
#include "core/batches.h"
#include "reference/convolve.h"
#include "reference/fir.h"
#include "reference/match.h"
#include "reference/rotate.h"
#include "reference/stencil.h"
#include "support/stack.h"

using namespace halokit;
using namespace halokit::test;

namespace {

/// A random batch at a place, cut into small chunks some of the time.
struct Trial {
  Trial(const Place& where, Random& drawing, Shape image, DType type = DType::float32)
      : place(where), random(drawing), batch{random.between(1, 3), random.between(1, 5)}, dtype(type) {
    overrides().chunk_bytes = random.pick({0, 0, 300, 20'000});
    overrides().max_span = random.pick({INT32_MAX, INT32_MAX, 20'000});
    images = draw(image);
  }

  [[nodiscard]] std::vector<Grid> draw(Shape shape) const {
    std::vector<Grid> drawn;
    while (std::ssize(drawn) < batch[0] * batch[1]) drawn.push_back(random.grid(shape, dtype));
    return drawn;
  }
  [[nodiscard]] Stack stack(const std::vector<Grid>& values, DType type) const {
    return {values, type, place.memory, Stack::Arrangement::random(random, batch)};
  }
  [[nodiscard]] Stack output(Shape shape, DType type = DType::float32) const {
    return stack(std::vector(images.size(), Grid(shape, 57)), type);
  }
  /// `expected(index)` is the reference for an item.
  template <class Expected>
  void require(const Stack& out, const Expected& expected, double bound) const {
    const std::vector<Grid> actual = out.read();
    for (std::size_t index = 0; index < actual.size(); ++index) {
      INFO("item " << index << " of " << actual.size());
      require_close(actual[index], expected(index), Grid(actual[index].shape, bound), out.view().dtype);
    }
  }

  const Place& place;
  Random& random;
  std::array<std::int64_t, 2> batch;
  DType dtype;
  std::vector<Grid> images;
};

Shape small_image(Random& random) {
  return {random.pick({1, 5, 33, 70}), random.pick({1, 9, 64, 67}), random.pick({1, 1, 3})};
}

Border any_border(Random& random) { return static_cast<Border>(random.between(0, 4)); }

ConstView view_of(const Grid& grid) { return view(grid.values.data(), grid.shape); }

}  // namespace

TEST_CASE("a batch is convolved item by item, by every method", "[devices][batch][threads]") {
  for_each_place([](const Place& place) {
    Random random(1);
    for (int i = 0; i < 60; ++i) {
      const Trial trial(place, random, small_image(random),
                        random.pick({DType::float32, DType::float32, DType::uint8}));
      const auto method = static_cast<ConvolveMethod>(i % 5);
      Grid kernel = random.grid({random.between(1, 6), random.between(1, 6)}, DType::float32);
      if (method == ConvolveMethod::separable) kernel = Grid(kernel.shape, 0.25);
      const ConvolveOptions options{random.pick({Mode::same, Mode::full}), any_border(random), 0.5, method};
      const Stack out = trial.output(convolve_shape(trial.images[0].shape, kernel.shape, options.mode),
                                     random.pick({DType::float32, DType::float32, DType::int16}));
      INFO("case " << i);
      nd::convolve(trial.stack(trial.images, trial.dtype).view(), view_of(kernel), out.view(), {2, 3},
                   options, place.execution);
      trial.require(
          out,
          [&](auto index) { return reference_convolve(trial.images[index], kernel, options, false).values; },
          trial.dtype == DType::uint8 ? 2e-2 : 1e-4);
    }
  });
}

TEST_CASE("a NaN in one item of a batch reaches no other, by transform", "[devices][batch]") {
  for_each_place([](const Place& place) {
    Random random(2);
    Trial trial(place, random, {40, 50});
    trial.images.back().at(7, 9) = NAN;
    const Grid kernel = random.grid({9, 9}, DType::float32);
    const Stack out = trial.output({40, 50});
    nd::correlate(trial.stack(trial.images, trial.dtype).view(), view_of(kernel), out.view(), {},
                  {.method = ConvolveMethod::fft}, place.execution);
    trial.require(
        out, [&](auto index) { return reference_convolve(trial.images[index], kernel, {}, true).values; },
        2e-4);
  });
}

TEST_CASE("a filter along one axis, or along two in reverse order", "[devices][batch]") {
  for_each_place([](const Place& place) {
    Random random(3);
    for (int i = 0; i < 30; ++i) {
      const Trial trial(place, random, small_image(random));
      const nd::Axes axes = random.pick<nd::Axes>({{-2}, {2}, {3, 2}});
      const Grid kernel = random.grid({std::ssize(axes.along), 4}, DType::float32);
      const bool across = axes.along[0] == -2;
      ConvolveOptions options{.border = any_border(random), .origin = {1, 0}};
      const Stack out = trial.output(trial.images[0].shape);
      nd::convolve(trial.stack(trial.images, trial.dtype).view(), view_of(kernel), out.view(), axes, options,
                   place.execution);
      if (!across) options.origin = {0, 1};
      trial.require(
          out,
          [&](auto index) {
            return reference_convolve(trial.images[index], across ? kernel : kernel.transposed(), options,
                                      false)
                .values;
          },
          1e-5);
    }
  });
}

TEST_CASE("the output of a batch may be its input, or overlap it", "[devices][batch]") {
  for_each_place([](const Place& place) {
    Random random(4);
    for (int i = 0; i < 16; ++i) {
      const Trial trial(place, random, {12, 13, random.pick({1, 3})});
      const Grid kernel = random.grid({3, 3}, DType::float32);
      const Stack both = trial.stack(trial.images, trial.dtype);
      nd::ConstView in = both.view();
      const bool reverses = i % 2 == 1;
      for (int axis = 0; reverses && axis < 2; ++axis) {
        in.data = static_cast<const float*>(in.data) + (in.shape[axis] - 1) * in.strides[axis];
        in.strides[axis] *= -1;
      }
      const auto source = [&](std::size_t index) {
        return trial.images[reverses ? trial.images.size() - 1 - index : index];
      };
      if (i % 4 < 2) {
        nd::convolve(in, view_of(kernel), both.view(), {}, {}, place.execution);
        trial.require(
            both, [&](auto index) { return reference_convolve(source(index), kernel, {}, false).values; },
            1e-5);
      } else {
        nd::edges(in, both.view(), {}, place.execution);
        trial.require(
            both, [&](auto index) { return reference_edges(source(index)); }, 1e-5);
      }
    }
  });
}

TEST_CASE("a batch is rotated item by item", "[devices][batch][threads]") {
  for_each_place([](const Place& place) {
    Random random(5);
    for (int i = 0; i < 30; ++i) {
      const Trial trial(place, random, small_image(random), random.pick({DType::float32, DType::uint8}));
      const Shape image = trial.images[0].shape;
      const double degrees = random.real(-180, 180);
      RotateOptions options{
          random.pick({Interpolation::linear, Interpolation::cubic}), random.one_in(2), {}, 1};
      if (i % 10 == 0) options = {Interpolation::scatter};
      const Shape canvas = rotate_shape(image, degrees, options);
      const Stack out = trial.output(canvas, random.pick({trial.dtype, DType::float32}));
      INFO("case " << i);
      nd::rotate(trial.stack(trial.images, trial.dtype).view(), degrees, out.view(), {2, 3}, options,
                 place.execution);
      const auto [to_x, to_y] = reference::rotation(image, canvas, degrees, options);
      const auto expected = [&, to_x = to_x, to_y = to_y](std::size_t index) {
        if (options.interpolation == Interpolation::scatter)
          return reference::scatter(trial.images[index], degrees);
        Grid rotated(canvas);
        for (std::int64_t at = 0; at < canvas.samples(); ++at) {
          const auto [row, column] = std::div(at / canvas.channels, canvas.columns);
          const auto x = static_cast<double>(column), y = static_cast<double>(row);
          rotated.values[at] = reference::sample(trial.images[index], to_x[0] * x + to_x[1] * y + to_x[2],
                                                 to_y[0] * x + to_y[1] * y + to_y[2], at % canvas.channels,
                                                 options.interpolation, options.fill);
        }
        return rotated;
      };
      trial.require(out, expected, trial.dtype == DType::uint8 ? 0.11 : 1e-3);
    }
  });
}

TEST_CASE("each item of a batch is rotated by its own angle", "[devices][batch][threads]") {
  for_each_place([](const Place& place) {
    Random random(13);
    for (int i = 0; i < 30; ++i) {
      const Trial trial(place, random, small_image(random));
      const Shape shape = trial.images[0].shape;
      // Every other time, the items along the second axis share their angle.
      const std::int64_t sharing = i % 2 == 0 ? 1 : trial.batch[1];
      std::vector<double> angles(trial.images.size() / sharing);
      for (double& angle : angles) angle = random.one_in(4) ? 180 : random.real(-180, 180);
      const Stack out = trial.output(shape);
      nd::rotate_each(trial.stack(trial.images, trial.dtype).view(), angles, out.view(), {2, 3}, {},
                      place.execution);
      const auto alone = [&](std::size_t index) {
        Grid rotated(shape);
        rotate(view_of(trial.images[index]), angles[index / sharing], view(rotated.values.data(), shape));
        return rotated;
      };
      trial.require(out, alone, 1e-3);
    }
    const Trial trial(place, random, {2, 2});
    REQUIRE_THROWS_WITH(
        nd::rotate_each(trial.output({2, 2}).view(), std::vector(17, 1.0), trial.output({2, 2}).view()),
        has_text("there are 17 angles, but the batch has the shape"));
  });
}

TEST_CASE("a batch with opacity is rotated as its images are alone", "[devices][batch]") {
  for_each_place([](const Place& place) {
    Random random(6);
    for (int i = 0; i < 4; ++i) {
      const Trial trial(place, random, {20, 31, 4}, DType::uint8);
      const Stack out = trial.output({20, 31, 4});
      nd::rotate(trial.stack(trial.images, trial.dtype).view(), 25, out.view(), {2, 3}, {.has_alpha = true},
                 place.execution);
      const auto alone = [&](std::size_t index) {
        const Operand one({20, 31, 4}, DType::float32, place.memory);
        rotate(Operand(trial.images[index], trial.dtype, place.memory).view(), 25, one.view(),
               {.has_alpha = true}, place.execution);
        return one.read();
      };
      trial.require(out, alone, 0.1);
    }
  });
}

TEST_CASE("a stencil steps each item of a batch, with its own source or a shared one",
          "[devices][batch][threads]") {
  for_each_place([](const Place& place) {
    Random random(7);
    for (int i = 0; i < 24; ++i) {
      const Trial trial(place, random, small_image(random));
      const Shape image = trial.images[0].shape;
      const Grid weights = i % 3 == 0 ? Grid{{0.1, 0.2, 0}, {-0.1, 0.1, 0.1}, {0, 0.2, 0.1}}
                                      : Grid{{0, 0.25, 0}, {0.25, 0, 0.25}, {0, 0.25, 0}};
      const std::vector<Grid> sources = trial.draw(image);
      const Stack each = trial.stack(sources, trial.dtype), out = trial.output(image);
      const Operand shared(sources[0], trial.dtype, place.memory);
      const bool shares = i % 2 == 0;
      const std::int64_t steps = random.pick({0, 1, 7, 40});
      StencilOptions options{.border = any_border(random)};
      if (shares) options.source = shared.view();
      INFO("case " << i);
      const Convergence outcome = nd::stencil(
          trial.stack(trial.images, trial.dtype).view(), view_of(weights), out.view(), steps, {}, options,
          place.execution, shares ? std::nullopt : std::optional<nd::ConstView>(each.view()));
      REQUIRE(outcome.iterations == steps);
      trial.require(
          out,
          [&](auto index) {
            return reference_stencil(trial.images[index], weights, sources[shares ? 0 : index],
                                     options.border, steps)
                .values;
          },
          1.2e-3);
    }
  });
}

TEST_CASE("a batch is reconstructed from its edges, and each item meets the tolerance", "[devices][batch]") {
  for_each_place([](const Place& place) {
    Random random(8);
    for (const auto method :
         {ReconstructMethod::exact, ReconstructMethod::step, ReconstructMethod::spectral}) {
      const Trial trial(place, random, {9, 14, random.pick({1, 3})});
      std::vector<Grid> edge_images;
      for (const Grid& image : trial.images) edge_images.push_back(reference_edges(image));
      const Stack out = trial.output(trial.images[0].shape, DType::float64);
      const Convergence outcome =
          nd::reconstruct(trial.stack(edge_images, DType::float64).view(), out.view(), {},
                          {.tolerance = 1e-10, .method = method}, place.execution);
      REQUIRE(outcome.converged);
      trial.require(
          out, [&](auto index) { return trial.images[index]; }, 1e-6);
    }
  });
}

TEST_CASE("signals are filtered along any axis, with shared taps or a row for each channel",
          "[devices][batch][threads]") {
  for_each_place([](const Place& place) {
    Random random(9);
    for (int i = 0; i < 30; ++i) {
      const Trial trial(place, random, {random.between(1, 7), random.pick({1, 50, 333})});
      const Shape signals = trial.images[0].shape;
      const Grid taps =
          random.grid({random.pick<std::int64_t>({1, signals.rows}), random.between(1, 20)}, DType::float32);
      const FirOptions options{static_cast<FirMethod>(i % 3), random.pick({1, 1, 3})};
      const Stack in = trial.stack(trial.images, trial.dtype),
                  out = trial.output(fir_shape(signals, taps.shape, options));
      const bool time_first = random.one_in(2);
      const auto as_signals = [&](nd::View array) {
        for (nd::Extents* values : {&array.shape, &array.strides}) {
          values->pop_back();
          if (time_first) std::rotate(values->begin(), values->end() - 1, values->end());
        }
        return array;
      };
      INFO("case " << i);
      nd::fir(as_signals(in.view()), view_of(taps), as_signals(out.view()), time_first ? 0 : -1, options,
              place.execution);
      trial.require(
          out, [&](auto index) { return reference_fir(trial.images[index], taps, options).first; }, 1e-4);
    }
  });
}

TEST_CASE("a batch is matched and correlated item by item", "[devices][batch][threads]") {
  for_each_place([](const Place& place) {
    Random random(10);
    for (int i = 0; i < 6; ++i) {
      const Trial trial(place, random, {30, 41}, random.pick({DType::float32, DType::uint8}));
      const Grid pattern = random.grid({7, 5}, trial.dtype);
      const ConstView templates[] = {view_of(pattern)};
      const Stack in = trial.stack(trial.images, trial.dtype), map = trial.output({24, 37});
      nd::match(in.view(), templates, {&map.view(), 1}, {2, 3}, {}, place.execution);
      trial.require(
          map,
          [&](auto index) { return reference::match(trial.images[index], pattern, Grid(pattern.shape, 1)); },
          1e-4);

      const std::vector<Grid> others = trial.draw({30, 41});
      const std::vector<double> scores =
          nd::corr2(in.view(), trial.stack(others, trial.dtype).view(), {}, place.execution);
      REQUIRE(scores.size() == others.size());
      for (std::size_t index = 0; index < scores.size(); ++index)
        REQUIRE(std::abs(scores[index] -
                         reference::match(trial.images[index], others[index], Grid({30, 41}, 1)).at(0, 0)) <
                1e-6);
    }
  });
}

TEST_CASE("a batch is copied between any two arrangements, types and memories", "[devices][batch]") {
  for_each_place([](const Place& place) {
    Random random(11);
    for (int i = 0; i < 40; ++i) {
      const Trial trial(place, random, small_image(random), random.dtype());
      const Stack from(trial.images, trial.dtype, random.pick({Memory::host, place.memory}),
                       Stack::Arrangement::random(random, trial.batch));
      const Stack to = trial.output(trial.images[0].shape, random.pick({trial.dtype, DType::float64}));
      nd::copy(from.view(), to.view(), {.overrides = &overrides()});
      trial.require(
          to, [&](auto index) { return trial.images[index]; }, 0);
    }
  });
}

TEST_CASE("more items than a CUDA grid has blocks", "[gpu][batch]") {
  for_each_place([](const Place& place) {
    Random random(12);
    const Grid flat = random.grid({70'000, 4}, DType::float32);
    const Operand in(flat, DType::float32, place.memory), out(flat.shape, DType::float32, place.memory);
    const auto as_stack = [](const View& rows) {
      return nd::View(rows.data, rows.dtype, {70'000, 2, 2}, {4, 2, 1}, rows.memory);
    };
    const Grid one{{1}};
    Grid rotated = flat;
    for (auto item = rotated.values.begin(); item != rotated.values.end(); item += 4)
      std::reverse(item, item + 4);
    for (const auto method : {ConvolveMethod::direct, ConvolveMethod::separable}) {
      nd::convolve(as_stack(in.view()), view_of(one), as_stack(out.view()), {1, 2}, {.method = method},
                   place.execution);
      require_close(out.read(), flat);
      nd::rotate(as_stack(in.view()), 180, as_stack(out.view()), {1, 2}, {}, place.execution);
      require_close(out.read(), rotated);
    }
    nd::stencil(as_stack(in.view()), view_of({{0, 0, 0}, {0, 1, 0}, {0, 0, 0}}), as_stack(out.view()), 1,
                {1, 2}, {}, place.execution);
    require_close(out.read(), flat);
  });
}

TEST_CASE("a dense array of any rank is one batch, with inner axes as channels", "[batch]") {
  const nd::Extents shape{2, 3, 1, 4, 2, 5, 6, 7, 2, 3};
  std::vector<float> samples(std::accumulate(shape.begin(), shape.end(), std::size_t{1}, std::multiplies()));
  const nd::View array = nd::view(samples.data(), shape);
  const Batches batches(array, array, item_axes(shape, {6, 7}), {6, 7}, true);
  CHECK(batches.count() == 1);
  CHECK(batches.in().items == std::int64_t{2} * 3 * 4 * 2 * 5);
  CHECK(batches.in().shape == Shape{6, 7, 6});
}

TEST_CASE("bad axes and outputs of a batch are refused by name", "[batch]") {
  std::vector<float> samples(std::size_t{5} * 8 * 8), results(samples.size());
  const nd::View stack = nd::view(samples.data(), {5, 8, 8}), out = nd::view(results.data(), {5, 8, 8});
  const Grid kernel{{1, 2}, {3, 4}};
  const auto filter = [&](const nd::View& to, const nd::Axes& axes) {
    nd::convolve(stack, view_of(kernel), to, axes);
  };
  CHECK_THROWS_WITH(filter(out, {}), has_text("(5, 8, 8) would have 8 channels: name its axes"));
  CHECK_THROWS_WITH(filter(out, {1, 3}), has_text("no axis 3"));
  CHECK_THROWS_WITH(filter(out, {1, -2}), has_text("name an axis twice"));
  CHECK_THROWS_WITH(filter(out, {0, 1, 2}), has_text("the kernel has 2 axes, but axes names 3"));
  CHECK_THROWS_WITH(filter(out, {1}), has_text("it must be one row"));
  CHECK_THROWS_WITH(filter(nd::view(results.data(), {4, 8, 8}), {1, 2}), has_text("must have (5, 8, 8)"));
  CHECK_THROWS_WITH(filter({results.data(), DType::float32, {5, 8, 8}, {8, 8, 1}}, {1, 2}),
                    has_text("samples overlap"));
  CHECK_THROWS_WITH(filter({results.data(), DType::float32, {5, 8, 8}, {8, 1}}, {1, 2}),
                    has_text("3 axes, but 2 strides"));
  const nd::View empty = nd::view(static_cast<float*>(nullptr), {0, 8, 8});
  CHECK_NOTHROW(nd::convolve(empty, view_of(kernel), empty, {1, 2}));
}
