// Holds each fast formulation to its family's definition.h, which is compiled here and run in float64.

#include <cmath>
#include <numeric>

#include "catch.h"
#include "generators/filter/definition.h"
#include "generators/match/definition.h"
#include "generators/piv/definition.h"
#include "generators/pointwise/definition.h"
#include "generators/rank/definition.h"
#include "generators/signal/definition.h"
#include "generators/stencil/definition.h"
#include "generators/volume/definition.h"
#include "generators/warp/definition.h"
#include "support/places.h"
#include "support/scenes.h"

CATCH_TRANSLATE_EXCEPTION(const Halide::Error& error) { return error.what(); }

namespace halokit::test {
namespace {

using Halide::_;
using Halide::Expr;
using Halide::Func;

constexpr DType f32 = DType::float32;
constexpr double e32 = 0x1p-24;
constexpr std::array<std::pair<Border, abi::BorderCode>, 5> borders{{{Border::constant, abi::border_constant},
                                                                     {Border::nearest, abi::border_nearest},
                                                                     {Border::reflect, abi::border_reflect},
                                                                     {Border::mirror, abi::border_mirror},
                                                                     {Border::wrap, abi::border_wrap}}};

std::vector<int> sizes_of(Shape shape) {
  return {static_cast<int>(shape.columns), static_cast<int>(shape.rows), static_cast<int>(shape.channels)};
}

Halide::Region bounds_of(const Grid& grid) {
  return {{0, sizes_of(grid.shape)[0]}, {0, sizes_of(grid.shape)[1]}};
}

ConstView view_of(const Grid& grid) { return view(grid.values.data(), grid.shape); }

/// (x, y, channel)
Halide::Buffer<double> buffer_of(const Grid& grid) {
  Halide::Buffer<double> buffer(sizes_of(grid.shape));
  buffer.for_each_element([&](int x, int y, int c) { buffer(x, y, c) = grid.at(y, x, c); });
  return buffer;
}

Func image_of(const Grid& grid) { return lambda(buffer_of(grid)(_)); }

/// (x, y)
Func plane_of(const Grid& grid) {
  const Halide::Var x, y;
  return lambda(x, y, buffer_of(grid)(x, y, 0));
}

/// The plainest schedule: each stage is computed whole before the next.
Halide::Pipeline scheduled(const Func& definition) {
  Func out;
  out(_) = Halide::cast<double>(definition(_));
  for (const auto& [name, stage] : Halide::Internal::find_transitive_calls(out.function()))
    Func(stage).compute_root();
  return out;
}

/// Compiles `pipeline` at its first use.
Grid realize(Halide::Pipeline pipeline, Shape shape) {
  std::vector<int> sizes = sizes_of(shape);
  sizes.resize(pipeline.outputs().front().dimensions());
  Halide::Buffer<double> out =
      pipeline.realize(sizes, Halide::get_host_target().with_feature(Halide::Target::StrictFloat));
  while (out.dimensions() < 3) out.add_dimension();
  Grid result(shape);
  out.for_each_element([&](int x, int y, int c) { result.at(y, x, c) = out(x, y, c); });
  return result;
}

Grid evaluate(const Func& definition, Shape shape) { return realize(scheduled(definition), shape); }

double sum_of_magnitudes(const Grid& grid) {
  return std::accumulate(grid.values.begin(), grid.values.end(), 0.0,
                         [](double sum, double value) { return sum + std::abs(value); });
}

/// A formulation that no option selects: a variant by its name, or a library's FFT by the side of its tiles.
struct Forced {
  std::string variant = {};
  std::int64_t fft_side = 0;
};

struct Comparison {
  Grid input;
  Grid expected;
  double bound;
  DType from = f32;
  DType to = f32;

  /// Runs `call(input, out, execution)` in every place.
  void check(const Forced& forced, const std::function<void(ConstView, View, const Execution&)>& call) const {
    CAPTURE(forced.variant, forced.fft_side, from, to);
    for_each_place([&](const Place& place) {
      overrides().variant = forced.variant;
      overrides().fft_side = forced.fft_side;
      Report report;
      Execution execution = place.execution;
      execution.report = &report;
      const Operand in(input, from, place.memory), out(expected.shape, to, place.memory);
      call(in.view(), out.view(), execution);
      require_close(out.read(), expected, bound);
      // Only these two levels have every formulation.
      if (place.target == Target::avx2 || place.target == Target::avx512)
        REQUIRE_THAT(report.variant,
                     has_text(forced.fft_side > 0 ? std::to_string(forced.fft_side) : forced.variant));
    });
  }
};

/// `steps` is even: two are compiled, and run again and again.
Grid iterate(const Grid& image, abi::BorderCode border, const Grid& weights, const Grid& source, int steps) {
  std::array<Expr, 9> taps;
  std::transform(weights.values.begin(), weights.values.end(), taps.begin(),
                 [](double weight) { return Expr(weight); });
  Halide::Buffer<double> state = buffer_of(image);
  const Halide::Pipeline twice =
      scheduled(definitions::iterate(Func(state), bounds_of(image), border, taps, image_of(source), 2));
  for (; steps > 2; steps -= 2) state.copy_from(buffer_of(realize(twice, image.shape)));
  return realize(twice, image.shape);
}

}  // namespace

TEST_CASE("every method of filtering volumes gives the definition's sums") {
  Random random(1);
  const Grid volume = random.grid({12, 35, 70}, f32);
  Grid taps({3, 5, 3});
  for (std::size_t i = 0; i < taps.values.size(); ++i)
    taps.values[i] = std::ldexp(1.0, -static_cast<int>(i % 3 + i / 3 % 5 + 2 * (i / 15)));
  const Halide::Var x, y, z;
  const Func extended =
      definitions::extend(image_of(volume), {{0, 35}, {0, 12}, {0, 70}}, abi::border_reflect);
  const Func sums = definitions::correlate_volume(
      extended, lambda(x, y, z, buffer_of(taps)(x + 2, y + 1, z + 1)), {{-2, 5}, {-1, 3}, {-1, 3}});
  const Comparison comparison{volume, evaluate(sums, volume.shape), 64 * e32 * sum_of_magnitudes(taps)};
  for (const auto method : {ConvolveMethod::direct, ConvolveMethod::separable, ConvolveMethod::fft}) {
    comparison.check({}, [&](ConstView in, View out, const Execution& execution) {
      nd::correlate(in, view_of(taps), out, {}, {.border = Border::reflect, .method = method}, execution);
    });
  }
}

TEST_CASE("networks and selections give the definition's ranks") {
  const Grid image = Random(1).grid({40, 70}, f32);
  const Func extended = definitions::extend(image_of(image), bounds_of(image), abi::border_reflect);
  for (const abi::Rank rank : {abi::rank_median, abi::rank_maximum}) {
    for (const int side : {3, 4}) {
      const Func ranked = definitions::rank_filter(extended, rank, std::vector(side, std::vector(side, 1.0)),
                                                   side / 2, side / 2);
      Comparison{image, evaluate(ranked, image.shape), 0}.check(
          {}, [&](ConstView in, View out, const Execution& execution) {
            (rank == abi::rank_median ? nd::median : nd::maximum)(in, {side}, out, {0, 1}, {}, execution);
          });
    }
  }
}

TEST_CASE("every method of filtering gives the definition's sums, at every border") {
  Random random(1);
  const Grid image = random.grid({75, 141, 2}, f32);
  const Grid column = random.grid({5, 1}, f32), row = random.grid({1, 6}, f32);
  Grid kernel(Shape{5, 6});
  for (int i = 0; i < 30; ++i) kernel.values[i] = column.values[i / 6] * row.values[i % 6];
  const std::vector<std::pair<ConvolveMethod, Forced>> methods{{ConvolveMethod::direct, {}},
                                                               {ConvolveMethod::separable, {}},
                                                               {ConvolveMethod::fft, {.fft_side = 48}},
                                                               {ConvolveMethod::fft, {"image64"}},
                                                               {ConvolveMethod::matrix, {}}};
  for (const auto& [border, code] : borders) {
    const bool flips = code % 2 == 0;
    const Func extended = definitions::extend(image_of(image), bounds_of(image), code, 0.5F);
    const Func sums =
        (flips ? definitions::convolve : definitions::correlate)(extended, {plane_of(kernel), 6, 5, 4, 2});
    // For 30 taps, no method's bound is above the transform's.
    const Comparison comparison{image, evaluate(sums, image.shape), 32 * e32 * sum_of_magnitudes(kernel)};
    for (const auto& [method, forced] : methods) {
      CAPTURE(border, method);
      const ConvolveOptions options{Mode::same, border, 0.5, method, {1, 0}};
      comparison.check(forced, [&](ConstView in, View out, const Execution& execution) {
        flips ? convolve(in, view_of(kernel), out, options, execution)
              : correlate(in, view_of(kernel), out, options, execution);
      });
    }
  }
}

TEST_CASE("a box from chunks gives the definition's sums") {
  Random random(8);
  const Grid image = random.grid({75, 141, 2}, f32), kernel({35, 50}, 1.0 / (35 * 50));
  const Func extended = definitions::extend(image_of(image), bounds_of(image), abi::border_reflect);
  const Comparison comparison{
      image, evaluate(definitions::correlate(extended, {plane_of(kernel), 50, 35, 25, 17}), image.shape),
      (35 + 50 + 12) * e32};
  comparison.check({"box"}, [](ConstView in, View out, const Execution& execution) {
    nd::box(in, {35, 50}, out, {}, {}, execution);
  });
}

TEST_CASE("warps from patches and by gathering give the definition's blends") {
  Random random(2);
  const Grid image = random.grid({210, 230, 2}, f32);
  // Positions are odd multiples of 1/128, so they are exact, and none is halfway between two pixels.
  const Affine map{{{51 / 64.0, -37 / 64.0, 7809 / 128.0}, {35 / 64.0, 53 / 64.0, -5121 / 128.0}}};
  std::array<Expr, 6> m;
  for (int i = 0; i < 6; ++i) m.at(i) = Expr(map.at(i / 3).at(i % 3));
  for (const auto& [interpolation, name, taps] : {std::tuple{Interpolation::nearest, "nearest", 1},
                                                  {Interpolation::linear, "linear", 2},
                                                  {Interpolation::cubic, "cubic", 4}}) {
    const Func extended = definitions::extend(image_of(image), bounds_of(image), abi::border_constant, 0.5F);
    const Comparison comparison{image, evaluate(definitions::warp(extended, m, taps), {221, 203, 2}),
                                32 * e32};
    const WarpOptions options{interpolation, 0.5};
    for (const std::string form : {"patch_", "gather_"}) {
      comparison.check({form + name}, [&](ConstView in, View out, const Execution& execution) {
        warp_affine(in, map, out, options, execution);
      });
    }
  }
}

TEST_CASE("passes of several stencil steps give the definition's single steps") {
  constexpr int steps = 40;
  Random random(3);
  const Grid image = random.grid({37, 53, 2}, f32), source = random.grid(image.shape, f32);
  const auto check = [&](const std::string& variant, const Grid& weights, Border border,
                         abi::BorderCode code) {
    CAPTURE(border);
    const Grid expected = iterate(image, code, weights, source, steps);
    for (const auto& [dtype, e] : {std::pair{f32, e32}, {DType::float64, 0x1p-53}}) {
      Comparison{image, expected, 12 * steps * e * (steps + 1), dtype, dtype}.check(
          {variant}, [&](ConstView in, View out, const Execution& execution) {
            const Operand term(source, in.dtype, in.memory);
            stencil(in, view_of(weights), out, steps, {.source = term.view(), .border = border}, execution);
          });
    }
  };
  for (const auto& [border, code] : borders)
    check("general", {{0.05, 0.1, 0.15}, {0.2, -0.07, 0.03}, {0.12, 0.18, 0.09}}, border, code);
  check("cross", {{0, 0.2, 0}, {0.2, 0.15, 0.2}, {0, 0.2, 0}}, Border::constant, abi::border_constant);
}

TEST_CASE("Jacobi's passes and the spectral solver give the definition's iterate") {
  constexpr int steps = 40;
  const Grid edges = Random(4).grid({37, 53, 2}, f32);
  Grid source = edges;
  for (double& value : source.values) value /= -4;
  const Grid expected =
      iterate(edges, abi::border_constant, {{0, 0.25, 0}, {0.25, 0, 0.25}, {0, 0.25, 0}}, source, steps);
  const auto by = [&](ReconstructMethod method) {
    return [=](ConstView in, View out, const Execution& execution) {
      reconstruct(in, out, {.iterations = steps, .method = method}, execution);
    };
  };
  constexpr double largest = 1 + steps / 4.0;
  Comparison{edges, expected, 12 * steps * e32 * largest}.check({"jacobi"}, by(ReconstructMethod::step));
  Comparison{edges, expected, (32 + 2 * 37) * e32 * largest}.check({}, by(ReconstructMethod::spectral));
}

TEST_CASE("direct and transformed FIRs give the definition's sums") {
  Random random(5);
  const Grid signals = random.grid({3, 9001}, f32);
  for (const int decimate : {1, 3}) {
    // The fused transform takes one row of taps, and no decimation.
    const bool shared = decimate == 1;
    const Grid taps = random.grid({shared ? 1 : 3, 30}, f32);
    const Halide::Var k;
    const Func sums =
        definitions::fir(definitions::extend(plane_of(signals), {{0, 9001}}, abi::border_constant),
                         shared ? lambda(k, plane_of(taps)(k, 0)) : plane_of(taps), 30, decimate);
    const Comparison comparison{signals, evaluate(sums, {3, 9000 / decimate + 1}),
                                32 * e32 * sum_of_magnitudes(taps)};
    const auto by = [&](FirMethod method) {
      return [&, method](ConstView in, View out, const Execution& execution) {
        fir(in, view_of(taps), out, {method, decimate}, execution);
      };
    };
    comparison.check({}, by(FirMethod::direct));
    comparison.check({.fft_side = 256}, by(FirMethod::fft));
    if (shared) comparison.check({"signal4k"}, by(FirMethod::fft));
  }
}

TEST_CASE("polyphase resampling gives the definition's sums") {
  Random random(15);
  const Grid signals = random.grid({3, 3000}, f32), taps = random.grid({1, 75}, f32);
  const Halide::Var k;
  const Func sums =
      definitions::resample(definitions::extend(plane_of(signals), {{0, 3000}}, abi::border_constant),
                            lambda(k, 7 * plane_of(taps)(k, 0)), 75, 7, 5, 37);
  Comparison{signals, evaluate(sums, {3, 4200}), 15 * 7 * e32 * sum_of_magnitudes(taps)}.check(
      {}, [&](ConstView in, View out, const Execution& execution) {
        resample(in, {7, 5}, out, {view_of(taps)}, execution);
      });
}

TEST_CASE("a recursion in segments gives the definition's outputs") {
  Random random(16);
  const Grid signals = random.grid({2, 9001}, f32), section{{0.3, -0.2, 0.1, 1, -1.8, 0.9}};
  const Halide::Var k;
  const Func outputs = definitions::second_order_section(
      definitions::extend(plane_of(signals), {{0, 9001}}, abi::border_constant),
      lambda(k, plane_of(section)(k, 0)), 9001);
  Comparison{signals, evaluate(outputs, signals.shape), 8 * e32}.check(
      {}, [&](ConstView in, View out, const Execution& execution) {
        iir(in, view_of(section), out, {}, execution);
      });
}

TEST_CASE("every way of matching gives the definition's scores") {
  Random random(6);
  Grid image = random.grid({70, 150}, DType::uint8);
  fill(image, 30, 100, {30, 30}, 7);
  const auto check = [&](Shape shape, bool masked,
                         const std::vector<std::tuple<MatchMethod, DType, Forced>>& ways) {
    const Grid pattern = cut(image, 5, 9, shape);
    const Grid mask = integers(random, shape, masked ? 0 : 1, 2);
    const Func scores = definitions::match(plane_of(image), plane_of(pattern), plane_of(mask),
                                           sizes_of(shape)[0], sizes_of(shape)[1]);
    const Grid expected = evaluate(scores, match_shape(image.shape, shape));
    for (const auto& [method, dtype, forced] : ways) {
      const MatchOptions options{method, masked ? std::optional(view_of(mask)) : std::nullopt};
      Comparison{image, expected, 1e-4, dtype}.check(forced,
                                                     [&](ConstView in, View out, const Execution& execution) {
                                                       match(in, view_of(pattern), out, options, execution);
                                                     });
    }
  };
  // "general" and "bytes" are the tiled kernel's. A small template goes to convolution's direct filter.
  check({23, 25}, false,
        {{MatchMethod::direct, f32, {"general"}},
         {MatchMethod::direct, DType::uint8, {"bytes"}},
         {MatchMethod::fft, f32, {"image64"}},
         {MatchMethod::fft, f32, {.fft_side = 48}}});
  check({4, 5}, false, {{MatchMethod::direct, f32, {"deep"}}});
  check({9, 8}, true, {{MatchMethod::direct, f32, {}}, {MatchMethod::fft, DType::uint8, {}}});
}

TEST_CASE("one pass of PIV finds the definition's peaks") {
  const Particles particles(7, {96, 144}, 0.06, 0.9);
  const Grid a = particles.draw(), b = particles.draw({2.3, -1.6});
  // Sides of 32 have a fused transform on the CPU, and sides of 48 take the library's.
  for (const int side : {32, 48}) {
    const definitions::WindowGrid grid{side, side, 24, 16};
    const Func peaks =
        definitions::find_peaks(definitions::correlate_windows(plane_of(a), plane_of(b), grid), grid);
    const Halide::Var i, j, axis;
    const Shape windows{(96 - side) / 16 + 1, (144 - side) / 24 + 1, 2};
    const Grid expected = evaluate(lambda(i, j, axis, mux(axis, peaks(i, j))), windows);
    for_each_place([&](const Place& place) {
      const PivField field = piv(Operand(a, DType::float64, place.memory).view(),
                                 Operand(b, DType::float64, place.memory).view(),
                                 {.windows = {{side, side}}, .step = {24, 16}}, place.execution);
      Grid found(Shape{field.rows, field.columns, 2});
      found.values.clear();
      for (const PivVector& vector : field.vectors)
        found.values.insert(found.values.end(), {vector.u, vector.v});
      require_close(found, expected, 1e-3);
    });
  }
}

TEST_CASE("a copy converts as the definition does") {
  Grid image = Random(8).grid({5, 67}, DType::float64);
  for (double& value : image.values) value = std::round(value * 300) / 2 * (value > 0.5 ? 501 : 1);
  image.values[3] = NAN;
  image.values[4] = -HUGE_VAL;
  for (const auto& [dtype, type] : {std::pair{DType::uint8, Halide::UInt(8)},
                                    {DType::uint16, Halide::UInt(16)},
                                    {DType::int16, Halide::Int(16)},
                                    {f32, Halide::Float(32)}}) {
    Comparison{image, evaluate(definitions::convert(plane_of(image), type), image.shape), 0, DType::float64,
               dtype}
        .check({}, [](ConstView in, View out, const Execution& execution) { copy(in, out, execution); });
  }
}

TEST_CASE("noise of each kind is the definition's") {
  constexpr std::uint64_t seed = 0x0123456789abcdef;
  const Shape shape{9, 67, 3};
  for (const auto& [kind, code] : {std::pair{NoiseKind::binary, abi::noise_binary},
                                   {NoiseKind::uniform, abi::noise_uniform},
                                   {NoiseKind::normal, abi::noise_normal}}) {
    const Grid expected = evaluate(definitions::noise(Halide::Float(32), code, Expr(seed), 3), shape);
    const NoiseOptions options{kind, seed};
    Comparison{Grid(shape), expected, kind == NoiseKind::normal ? 1e-3 : 0}.check(
        {}, [&](ConstView, View out, const Execution& execution) { noise(out, options, execution); });
  }
}

}  // namespace halokit::test
