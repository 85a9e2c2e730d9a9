#include "reference/piv.h"

#include <algorithm>
#include <cmath>
#include <deque>

#include "catch.h"
#include "support/places.h"
#include "support/scenes.h"

using namespace halokit;
using namespace halokit::test;

namespace {

using Flow = std::function<Point(Point)>;

constexpr Point drift{2.3, -1.6};
Point drifting(Point /*at*/) { return drift; }

/// Two frames, between which what is at a place halfway has moved by `flow` of it.
std::array<Grid, 2> pair_of(const Particles& particles, const Flow& flow) {
  const auto at = [&](double share) {
    return particles.draw([&](Point place) { return Point{share * flow(place).x, share * flow(place).y}; });
  };
  return {at(-0.5), at(0.5)};
}

PivField field_of(const Place& place, const std::array<Grid, 2>& frames, const PivOptions& options = {},
                  DType dtype = DType::float32, Layout layout = {}) {
  return piv(Operand(frames[0], dtype, place.memory, layout).view(),
             Operand(frames[1], dtype, place.memory).view(), options, place.execution);
}

double error_of(const PivVector& vector, const Flow& flow) {
  const Point truth = flow({vector.x, vector.y});
  return std::hypot(vector.u - truth.x, vector.v - truth.y);
}

std::int64_t count_of(const PivField& field, PivStatus status) {
  return std::count_if(field.vectors.begin(), field.vectors.end(),
                       [&](const PivVector& vector) { return vector.status == status; });
}

double median_of(const PivField& field, double PivVector::*component) {
  std::vector<double> values;
  values.reserve(field.vectors.size());
  for (const PivVector& vector : field.vectors) values.push_back(vector.*component);
  std::sort(values.begin(), values.end());
  return values[values.size() / 2];
}

Point centroid_of(const Grid& mask, Offset corner, Shape window) {
  Point sum;
  double count = 0;
  for (std::int64_t y = corner.y; y < corner.y + window.rows; ++y) {
    for (std::int64_t x = corner.x; x < corner.x + window.columns; ++x) {
      if (mask.at(y, x) == 0) continue;
      sum = {sum.x + static_cast<double>(x), sum.y + static_cast<double>(y)};
      ++count;
    }
  }
  return {sum.x / count, sum.y / count};
}

const Particles seeding(3, {128, 128}, 0.043, 1);

}  // namespace

TEST_CASE("one pass matches plain sums", "[devices][piv]") {
  auto frames = pair_of(Particles(1, {70, 93}, 0.06, 0.8), drifting);
  for (Grid& frame : frames) {
    for (double& value : frame.values) value = std::round(60000 + 100 * value);
  }
  Random random(1);
  const Grid mask = integers(random, frames[0].shape, 0, 20);
  const Grid background = integers(random, frames[0].shape, 0, 9);
  auto seen = frames;
  for (std::size_t i = 0; i < mask.values.size(); ++i) {
    for (Grid& frame : seen)
      frame.values[i] = mask.values[i] == 0 ? NAN : frame.values[i] - background.values[i];
  }
  for (const auto& sizes :
       {std::array<Shape, 2>{{{32, 32}, {32, 32}}}, {{{31, 17}, {32, 32}}}, {{{16, 33}, {16, 48}}}}) {
    const Shape window = sizes[0];
    const Offset step{19, 13};
    const Shape count{(70 - window.rows) / step.y + 1, (93 - window.columns) / step.x + 1};
    std::vector<PivVector> expected;
    for (std::int64_t i = 0; i < count.samples(); ++i)
      expected.push_back(reference::interrogate(
          seen[0], seen[1], {i % count.columns * step.x, i / count.columns * step.y}, window, sizes[1]));
    for_each_place([&](const Place& place) {
      overrides().chunk_bytes = random.pick({0, 1, 200000});
      PivOptions options{
          {window}, step, view(mask.values.data(), mask.shape), view(background.values.data(), mask.shape)};
      options.second_peak = false;
      const PivField field = field_of(place, frames, options, random.pick({DType::uint16, DType::float64}),
                                      Layout::random(random));
      REQUIRE((field.rows == count.rows && field.columns == count.columns));
      REQUIRE(count_of(field, PivStatus::ok) > count.samples() * 3 / 4);
      for (std::int64_t i = 0; i < count.samples(); ++i) {
        const PivVector& vector = field.vectors[i];
        CAPTURE(i, window.rows, vector.u, vector.v, expected[i].u, expected[i].v);
        const Point centroid =
            centroid_of(mask, {i % count.columns * step.x, i / count.columns * step.y}, window);
        REQUIRE(std::hypot(vector.x - centroid.x, vector.y - centroid.y) < 1e-3);
        REQUIRE(std::abs(vector.quality / expected[i].quality - 1) < 1e-3);
        REQUIRE(std::hypot(vector.raw_u - expected[i].u, vector.raw_v - expected[i].v) < 1e-3);
        if (vector.status == PivStatus::ok) REQUIRE((vector.u == vector.raw_u && vector.v == vector.raw_v));
      }
    });
  }
}

TEST_CASE("odd windows do not shift the vectors", "[devices][piv]") {
  const std::array frames{seeding.draw(), seeding.draw(drift)};
  for_each_place([&](const Place& place) {
    for (const Shape window : {Shape{31, 31}, {32, 32}, {33, 33}, {24, 41}}) {
      for (const int passes : {1, 3}) {
        const PivField field = field_of(place, frames, {std::vector(passes, window), {16, 16}});
        CAPTURE(window.rows, passes);
        REQUIRE(std::hypot(median_of(field, &PivVector::u) - drift.x,
                           median_of(field, &PivVector::v) - drift.y) < (passes == 1 ? 0.05 : 0.01));
      }
    }
  });
}

TEST_CASE("deformation follows a strong shear to the edge, alike on every device", "[devices][piv]") {
  const Flow shear = [](Point at) { return Point{9 + 0.06 * (at.y - 100), 3 * std::sin(at.x / 60)}; };
  const auto frames = pair_of(Particles(2, {203, 277}, 0.05, 0.75), shear);
  const PivField on_cpu = field_of({"", Target::baseline, Memory::host, {Device::cpu}}, frames);
  for_each_place([&](const Place& place) {
    const PivField field = field_of(place, frames);
    REQUIRE(count_of(field, PivStatus::ok) == 176);
    for (std::size_t i = 0; i < field.vectors.size(); ++i) {
      const PivVector& vector = field.vectors[i];
      CAPTURE(vector.x, vector.y);
      REQUIRE(error_of(vector, shear) < 0.1);
      REQUIRE(std::hypot(vector.u - on_cpu.vectors[i].u, vector.v - on_cpu.vectors[i].v) < 0.01);
    }
  });
}

TEST_CASE("blank and masked windows are flagged, and disturb no others", "[devices][piv]") {
  for_each_place([](const Place& place) {
    // Blank; not finite; and a bright object that stands still, under a mask.
    for (const double level : {0.0, double{NAN}, 50.0}) {
      std::array frames{seeding.draw(), seeding.draw(drift)};
      Grid mask(frames[0].shape, 1);
      if (level > 0) fill(mask, 0, 0, {64, 64}, 0);
      for (Grid& frame : frames) fill(frame, 0, 0, {64, 64}, level);
      const PivField field = field_of(place, frames, {.mask = view(mask.values.data(), mask.shape)});
      for (const PivVector& vector : field.vectors) {
        CAPTURE(level, vector.x, vector.y, vector.u, vector.v);
        if (vector.x < 48 && vector.y < 48) {
          REQUIRE(vector.status == (level == 0 ? PivStatus::blank : PivStatus::masked));
          REQUIRE((std::isnan(vector.u) && std::isnan(vector.v) && std::isnan(vector.quality)));
        } else {
          const bool straddles = vector.x < 79 && vector.y < 79;
          REQUIRE((straddles || vector.status == PivStatus::ok));
          REQUIRE(error_of(vector, drifting) < (straddles && level == 0 ? 0.3 : 0.06));
        }
      }
    }
    const Grid grey({64, 70, 1}, 0.1);
    REQUIRE(count_of(field_of(place, {grey, grey}), PivStatus::blank) == 9);
  });
}

TEST_CASE("an outlier is flagged and takes its neighbours' value", "[devices][piv]") {
  const Particles particles(4, {160, 160}, 0.05, 0.8);
  std::array frames{particles.draw(), particles.draw(drift)};
  const Grid astray = particles.draw({-5, 4});
  for (std::int64_t y = 64; y < 96; ++y) std::copy_n(&astray.values[y * 160 + 64], 32, &frames[1].at(y, 64));
  for_each_place([&](const Place& place) {
    const PivField field = field_of(place, frames, {{{32, 32}}, {32, 32}});
    REQUIRE(count_of(field, PivStatus::outlier) == 1);
    REQUIRE(field.vectors[12].status == PivStatus::outlier);
    REQUIRE(error_of(field.vectors[12], drifting) < 0.1);
  });
}

TEST_CASE("a batch gives what its pairs give, in groups of any size", "[devices][piv]") {
  constexpr std::int64_t pairs = 5;
  const Shape shape{75, 90};
  std::array<Grid, 2> stacks{Grid({pairs * shape.rows, shape.columns}),
                             Grid({pairs * shape.rows, shape.columns})};
  std::vector<std::array<Grid, 2>> each;
  for (unsigned pair = 0; pair < pairs; ++pair) {
    each.push_back(pair_of(Particles(pair, shape, 0.05, 0.8), [&](Point) { return Point{0.7 * pair, -1}; }));
    for (const int frame : {0, 1})
      std::ranges::copy(each.back()[frame].values, &stacks[frame].at(pair * shape.rows, 0));
  }
  for_each_place([&](const Place& place) {
    const Operand a(stacks[0], DType::float32, place.memory), b(stacks[1], DType::float32, place.memory);
    const auto batch_of = [&](const ConstView& stack) {
      return nd::ConstView{stack.data,
                           stack.dtype,
                           {pairs, shape.rows, shape.columns},
                           {shape.rows * stack.strides.row, stack.strides.row, 1},
                           stack.memory};
    };
    for (const PivOptions& options : {PivOptions{{{32, 32}, {16, 16}}}, PivOptions{{{48, 48}, {20, 24}}}}) {
      for (const int bytes : {0, 1, 300000}) {
        overrides().chunk_bytes = bytes;
        const std::vector<PivField> fields =
            PivPlan(shape, options, pairs, place.execution).run_each(batch_of(a.view()), batch_of(b.view()));
        REQUIRE(fields.size() == pairs);
        for (std::size_t pair = 0; pair < pairs; ++pair) {
          const PivField alone = field_of(place, each[pair], options);
          for (std::size_t i = 0; i < alone.vectors.size(); ++i) {
            const PivVector &got = fields[pair].vectors[i], &wanted = alone.vectors[i];
            REQUIRE((got.status == wanted.status && std::hypot(got.u - wanted.u, got.v - wanted.v) < 1e-3));
          }
        }
      }
    }
  });
}

TEST_CASE("a dense field follows a wave that the windows blur", "[devices][piv]") {
  const Flow wave = [](Point at) { return Point{2 + std::sin(at.y / 9), 0.5 * std::cos(at.x / 8)}; };
  const Shape shape{117, 131};
  const auto frames = pair_of(Particles(5, shape, 0.07, 0.7), wave);
  const PivField on_cpu =
      field_of({"", Target::baseline, Memory::host, {Device::cpu}}, frames, {.dense = true});
  for_each_place([&](const Place& place) {
    const PivField field = field_of(place, frames, {.dense = true});
    REQUIRE((field.rows == shape.rows && field.columns == shape.columns));
    double errors = 0, count = 0;
    for (std::size_t i = 0; i < field.vectors.size(); ++i) {
      const PivVector& vector = field.vectors[i];
      CAPTURE(vector.x, vector.y);
      REQUIRE(std::isfinite(vector.u + vector.v));
      if (std::abs(vector.x - 65) > 55 || std::abs(vector.y - 58) > 48) continue;
      REQUIRE(std::hypot(vector.u - on_cpu.vectors[i].u, vector.v - on_cpu.vectors[i].v) < 0.01);
      errors += error_of(vector, wave);
      ++count;
    }
    REQUIRE(errors / count < 0.06);
  });
}

TEST_CASE("gradients are exact for a linear field, off its grid and beside gaps", "[piv]") {
  Random random(6);
  PivField field{5, 6, {}};
  for (int i = 0; i < 30; ++i) {
    const std::div_t place = std::div(i, 6);
    const double x = 8 * place.rem + random.real(-2, 2), y = -8 * place.quot + random.real(-2, 2);
    field.vectors.push_back({x, y, i == 14 ? NAN : 2 * x + 3 * y, 5 * x - 7 * y});
  }
  const std::vector<PivGradient> gradients = piv_gradients(field);
  for (int i = 0; i < 30; ++i) {
    const PivGradient& gradient = gradients[i];
    const double error =
        std::hypot(gradient.vorticity() - 2, gradient.divergence() + 5, gradient.shear_strain() - 4);
    REQUIRE((i == 14 ? std::isnan(error) : error < 1e-12));
  }
}

TEST_CASE("an ensemble measures a flow too sparse for one pair", "[devices][piv]") {
  for_each_place([](const Place& place) {
    std::deque<Operand> frames;
    for (unsigned seed = 0; seed < 40; ++seed) {
      for (const Grid& frame : pair_of(Particles(seed, {64, 80}, 0.002, 0.8), drifting))
        frames.emplace_back(frame, DType::float32, place.memory);
    }
    PivPlan plan({64, 80}, {{{32, 32}, {16, 16}, {16, 16}}}, 1, place.execution);
    REQUIRE(count_of(plan.run(frames[0].view(), frames[1].view()), PivStatus::ok) < 50);
    const PivField field = plan.ensemble(40, [&](std::int64_t i) {
      return std::array<ConstView, 2>{frames[2 * i].view(), frames[2 * i + 1].view()};
    });
    REQUIRE(count_of(field, PivStatus::ok) == 63);
    for (const PivVector& vector : field.vectors) REQUIRE(error_of(vector, drifting) < 0.05);
  });
}

TEST_CASE("piv gives units and y upward, and names what is wrong", "[piv]") {
  const Place place{"", Target::baseline, Memory::host, {}};
  const std::array frames{seeding.draw(), seeding.draw(drift)};
  const PivVector plain = field_of(place, frames).vectors[8];
  const PivVector scaled = field_of(place, frames, {.y_up = true, .scale = 0.5, .dt = 0.125}).vectors[8];
  REQUIRE((scaled.x == 15.75 && scaled.y == 47.75 && scaled.u == 4 * plain.u && scaled.v == -4 * plain.v));

  const Grid small({40, 50, 1});
  REQUIRE_THROWS_WITH(field_of(place, {frames[0], small}),
                      has_text("piv: the frames differ in size: 128x128 and 50x40"));
  REQUIRE_THROWS_WITH(field_of(place, {small, small}),
                      has_text("the 64x64 window is larger than the 50x40 frame"));
  REQUIRE_THROWS_WITH(field_of(place, frames, {{{4, 4}}}), has_text("sides must be from 8"));
  REQUIRE_THROWS_WITH(field_of(place, frames, {.mask = view(small.values.data(), small.shape)}),
                      has_text("the mask is 50x40"));
  REQUIRE_THROWS_WITH(field_of(place, frames, {.dt = 0}), has_text("dt must be positive"));
}

TEST_CASE("a frame may be far fainter than the other", "[devices][piv]") {
  const std::array frames = pair_of(seeding, drifting);
  for_each_place([&](const Place& place) {
    const PivField even = field_of(place, frames);
    std::array uneven = frames;
    for (double& value : uneven[0].values) value *= 0x1p-24;
    const PivField field = field_of(place, uneven);
    for (std::size_t i = 0; i < field.vectors.size(); ++i)
      REQUIRE(std::hypot(field.vectors[i].u - even.vectors[i].u, field.vectors[i].v - even.vectors[i].v) <
              1e-3);
  });
}
