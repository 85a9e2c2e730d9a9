#include "reference/match.h"

#include <cmath>
#include <deque>

#include "catch.h"
#include "core/cpu.h"
#include "core/views.h"
#include "corr2_variants.h"
#include "specialized/specialized.h"
#include "support/places.h"
#include "support/scenes.h"

using namespace halokit;
using namespace halokit::test;

namespace {

constexpr double bound = 1e-4;
constexpr auto both_methods = {MatchMethod::direct, MatchMethod::fft};

Grid map_of(const Place& place, const Grid& image, DType dtype, const Grid& pattern,
            const MatchOptions& options = {}, Layout layout = {}) {
  const Operand source(image, dtype, place.memory, layout);
  const Operand wanted(pattern, dtype, place.memory, layout);
  const Operand map(match_shape(image.shape, pattern.shape), DType::float32, place.memory, layout);
  match(source.view(), wanted.view(), map.view(), options, place.execution);
  return map.read();
}

/// By both methods, everywhere. Returns the reference's map.
Grid check_map(const Grid& image, DType dtype, const Grid& pattern) {
  Grid expected = reference::match(image, pattern, Grid(pattern.shape, 1));
  for_each_place([&](const Place& place) {
    for (const MatchMethod method : both_methods) {
      CAPTURE(method);
      require_close(map_of(place, image, dtype, pattern, {method}), expected, bound);
    }
  });
  return expected;
}

std::vector<Hit> hits_of(const Grid& map, Shape pattern, int count) {
  return find_hits(view(map.values.data(), map.shape), pattern, count);
}

double corr2_of(const Place& place, const Grid& a, const Grid& b, DType dtype, Layout layout = {}) {
  return corr2(Operand(a, dtype, place.memory, layout).view(),
               Operand(b, DType::float64, place.memory).view(), place.execution);
}

}  // namespace

TEST_CASE("maps match the reference on random cases", "[devices][match]") {
  for_each_place([](const Place& place) {
    Random random(1);
    for (int i = 0; i < 100; ++i) {
      const Shape shape{random.pick({1, 2, 3, 14, 15, 16, 17, 41}), random.pick({2, 5, 8, 15, 16, 33, 70})};
      const Shape size{shape.rows + random.pick({0, 1, 9, 10, 45}),
                       shape.columns + random.pick({0, 2, 15, 16, 50})};
      const DType dtype = random.dtype();
      const Grid image = random.grid(size, dtype);
      Grid pattern = random.grid(shape, dtype);
      Grid mask = random.one_in(3) ? integers(random, shape, 0, 2) : Grid(shape, 1);
      pattern.values[0] = 0;
      pattern.values[1] = mask.values[0] = mask.values[1] = 1;
      MatchOptions options{random.pick({MatchMethod::automatic, MatchMethod::direct, MatchMethod::fft})};
      if (mask.values != Grid(shape, 1).values) {
        options.mask = view(mask.values.data(), shape);
        if (dtype >= DType::float32) options.method = MatchMethod::automatic;
      }
      overrides().chunk_bytes = random.pick({0, 1});
      CAPTURE(i, shape.rows, shape.columns, size.rows, size.columns, dtype, options.method);
      require_close(map_of(place, image, dtype, pattern, options, Layout::random(random)),
                    reference::match(image, pattern, mask), bound);
    }
  });
}

TEST_CASE("every corr2 variant is right across tiles, slabs and strips of positions", "[devices][match]") {
  for_each_place([](const Place& place) {
    Random random(9);
    for (const auto& variant : variants::corr2) {
      if (variant.target != place.target || (variant.needs_vnni && !has_vnni())) continue;
      overrides().variant = variant.name;
      const DType dtype = variant.knobs.integers ? DType::uint8 : variant.dtype;
      const auto check = [&](Shape shape, Shape positions, int threads) {
        CAPTURE(describe(variant), shape.rows, shape.columns, positions.rows, positions.columns);
        const Grid image =
            random.grid({shape.rows + positions.rows - 1, shape.columns + positions.columns - 1}, dtype);
        const Grid pattern = random.grid(shape, dtype);
        Report report;
        Place reported = place;
        reported.execution.report = &report;
        reported.execution.threads = threads;
        require_close(map_of(reported, image, dtype, pattern, {MatchMethod::direct}, Layout::random(random)),
                      reference::match(image, pattern, Grid(shape, 1)), bound);
        REQUIRE(report.variant == describe(variant));
      };
      const std::int64_t tile_rows = std::int64_t{2} * variant.knobs.tile_height * variant.knobs.warps;
      const std::int64_t strip = variant.knobs.accumulators;
      for (const int beyond : {-1, 0, 1}) {
        const Shape shape{round_up(40, tile_rows) + beyond, round_up(40, variant.knobs.tile_width) + beyond};
        check(shape, {strip + beyond, 2 + beyond}, 1);
      }
      // These need several slabs, for accuracy and to give each thread a task.
      check({301, 131}, {2 * strip + 1, 2}, 1);
      check({301, 131}, {strip, 3}, 3);
    }
  });
}

TEST_CASE("one call matches templates of several sizes", "[devices][match]") {
  Random random(2);
  const Grid image = random.grid({170, 140}, DType::uint8);
  const std::vector<Grid> patterns{cut(image, 3, 4, {156, 116}), cut(image, 9, 9, {7, 5}),
                                   cut(image, 0, 20, {156, 116}), cut(image, 70, 2, {7, 5})};
  for_each_place([&](const Place& place) {
    for (const MatchMethod method : both_methods) {
      std::deque<Operand> outputs;
      std::vector<ConstView> templates;
      std::vector<View> maps;
      for (const Grid& pattern : patterns) {
        templates.push_back(view(pattern.values.data(), pattern.shape));
        maps.push_back(
            outputs.emplace_back(match_shape(image.shape, pattern.shape), DType::float64, place.memory)
                .view());
      }
      match(Operand(image, DType::uint8, place.memory).view(), templates, maps, {method}, place.execution);
      for (std::size_t t = 0; t < patterns.size(); ++t)
        require_close(outputs[t].read(), reference::match(image, patterns[t], Grid(patterns[t].shape, 1)),
                      bound);
    }
  });
}

TEST_CASE("M1: flat windows score 0 and flat templates are refused", "[devices][match]") {
  Random random(3);
  Grid image = integers(random, {64, 64}, 0, 255);
  const Grid pattern = cut(image, 40, 44, {8, 8});
  for (const auto& kind :
       {std::pair{DType::uint8, 201.0}, {DType::float32, double{0.1F}}, {DType::float64, 0.1}}) {
    fill(image, 0, 0, {32, 32}, kind.second);
    const Hit best = hits_of(check_map(image, kind.first, pattern), pattern.shape, 1).at(0);
    REQUIRE((best.x == 44 && best.y == 40));
    for_each_place([&](const Place& place) {
      for (const MatchMethod method : both_methods)
        require_close(cut(map_of(place, image, kind.first, pattern, {method}), 0, 0, {25, 25}),
                      Grid({25, 25, 1}));
      const Grid flat(pattern.shape, kind.second);
      REQUIRE_THROWS_WITH(map_of(place, image, kind.first, flat), has_text("match: the template is flat"));
      REQUIRE(std::isnan(corr2_of(place, flat, pattern, kind.first)));
      REQUIRE(std::abs(corr2_of(place, {{1, 2}, {3, 4}}, {{1, 3}, {2, 4}}, kind.first) - 0.8) < 1e-12);
    });
  }
}

TEST_CASE("M2: bright data of low contrast keeps its digits", "[devices][match]") {
  Random random(4);
  Grid image = integers(random, {512, 512}, 60000, 60003);
  fill(image, 0, 0, {512, 128}, 0);
  const Hit best =
      hits_of(check_map(image, DType::uint16, cut(image, 470, 480, {16, 16})), {16, 16}, 1).at(0);
  REQUIRE((best.x == 480 && best.y == 470));

  // Here the bright part is the small one, and some of its windows are flat but for one count.
  image = integers(random, {90, 200}, 0, 3);
  fill(image, 0, 140, {90, 60}, 65535);
  image.at(45, 170) = 65534;
  for (const DType dtype : {DType::uint16, DType::float64}) {
    if (dtype == DType::float64) image.at(45, 170) = 65400;
    check_map(image, dtype, cut(image, 10, 10, {40, 30}));
  }
}

TEST_CASE("a template of two levels is precise at any contrast", "[devices][match]") {
  Grid pattern(Shape{48, 40});
  fill(pattern, 0, 0, {23, 40}, 255);
  Random random(5);
  for (const std::int64_t step : {3, 10, 30, 100, 300, 1000, 10000}) {
    Grid image = integers(random, {64, 300}, 0, 1);
    for (std::int64_t y = 0; y < 64; ++y) {
      for (std::int64_t x = 220; x < 300; ++x)
        image.at(y, x) = static_cast<double>(step + (random.one_in(3) ? 2 : 0));
    }
    CAPTURE(step);
    check_map(image, DType::uint16, pattern);
  }
}

TEST_CASE("a non-finite sample reaches only its own windows", "[devices][match]") {
  Random random(6);
  for (const DType dtype : {DType::float32, DType::float64}) {
    Grid image = random.grid({80, 100}, dtype);
    const Grid pattern = cut(image, 5, 5, {19, 11});
    image.at(40, 50) = NAN;
    image.at(0, 99) = HUGE_VAL;
    image.at(70, 10) = -0.0;
    const Grid expected = check_map(image, dtype, pattern);
    REQUIRE(std::count_if(expected.values.begin(), expected.values.end(),
                          [](double v) { return std::isnan(v); }) == 19 * 11 + 1);

    Grid mask = integers(random, pattern.shape, 0, 1);
    for_each_place([&](const Place& place) {
      require_close(map_of(place, image, dtype, pattern, {.mask = view(mask.values.data(), mask.shape)}),
                    reference::match(image, pattern, mask), bound);
    });
  }
}

TEST_CASE("a huge sample costs other windows nothing", "[devices][match]") {
  Random random(7);
  Grid image = random.grid({300, 300}, DType::float32);
  const Grid pattern = cut(image, 5, 5, {25, 25});
  // The second overflows a transform.
  for (const double huge : {0x1p100, 0x1.fp127}) {
    image.at(150, 150) = image.at(150, 151) = huge;
    const Grid expected = reference::match(image, pattern, Grid(pattern.shape, 1));
    for_each_place([&](const Place& place) {
      require_close(map_of(place, image, DType::float32, pattern), expected, bound);
      REQUIRE_THROWS_WITH(map_of(place, image, DType::float32, pattern, {MatchMethod::fft}),
                          has_text("too wide"));
    });
  }
}

TEST_CASE("corr2 matches the reference", "[devices][match]") {
  for_each_place([](const Place& place) {
    Random random(8);
    for (int i = 0; i < 40; ++i) {
      const Shape shape{random.pick({1, 2, 47, 150}), random.pick({3, 16, 131}), random.pick({1, 1, 3})};
      const DType dtype = random.dtype();
      Grid a = dtype == DType::uint16 ? integers(random, shape, 60000, 60003) : random.grid(shape, dtype);
      a.values[0] = a.values[1] > 1 ? a.values[1] - 1 : 7;
      Grid b = random.grid(shape, DType::float64);
      for (std::size_t k = 0; k < b.values.size(); k += 2) b.values[k] += a.values[k];
      overrides().chunk_bytes = random.pick({0, 1});
      const double result = corr2_of(place, a, b, dtype, Layout::random(random));
      a.shape = b.shape = {1, shape.samples()};
      REQUIRE(std::abs(result - reference::match(a, b, Grid(a.shape, 1)).values[0]) < 1e-9);
      b.values.back() = NAN;
      REQUIRE(std::isnan(corr2_of(place, a, b, dtype)));
    }
  });
}

TEST_CASE("hits are distinct, in order and between pixels", "[match]") {
  Grid map(Shape{40, 60});
  const std::vector<Hit> peaks{{20.3, 10.4, 0.9}, {50, 30.25, 0.7}, {26, 14, 0.6}};
  for (std::int64_t y = 0; y < 40; ++y) {
    for (std::int64_t x = 0; x < 60; ++x) {
      for (const Hit& peak : peaks) {
        const Point d{static_cast<double>(x) - peak.x, static_cast<double>(y) - peak.y};
        map.at(y, x) =
            std::max(map.at(y, x), peak.score * std::exp(-0.2 * (d.x * d.x + d.y * d.y + d.x * d.y)));
      }
    }
  }
  map.at(0, 0) = NAN;
  for (const std::int64_t side : {8, 12}) {
    const std::vector<Hit> hits = hits_of(map, {side, side}, 5);
    REQUIRE(hits.size() == (side == 8 ? 3 : 2));
    for (std::size_t i = 0; i < hits.size(); ++i)
      REQUIRE(std::hypot(hits[i].x - peaks[i].x, hits[i].y - peaks[i].y) < 0.01);
  }
  REQUIRE(hits_of(Grid({4, 4, 1}), {2, 2}, 1).empty());
}

TEST_CASE("match names what is wrong with its arguments", "[match]") {
  const Place place{"", Target::baseline, Memory::host, {}};
  const Grid image{{1, 2, 3}, {4, 5, 7}};
  const Grid pattern{{1, 2}};
  const std::array<double, 2> zeros{}, ones{1, 1};
  const auto masked = [&](ConstView mask, MatchMethod method) {
    map_of(place, image, DType::float32, pattern, {method, mask});
  };
  REQUIRE_THROWS_WITH(map_of(place, pattern, DType::uint8, image), has_text("does not fit in the 2x1 image"));
  REQUIRE_THROWS_WITH(map_of(place, image, DType::float32, {{1, NAN}}), has_text("not finite at 1,0"));
  REQUIRE_THROWS_WITH(map_of(place, Grid({4, 4, 3}), DType::uint8, pattern), has_text("3 channels"));
  REQUIRE_THROWS_WITH(masked(view(zeros.data(), {1, 2}), MatchMethod::direct), has_text("zero everywhere"));
  REQUIRE_THROWS_WITH(masked(view(ones.data(), {2, 1}), MatchMethod::direct), has_text("the mask is 1x2"));
  REQUIRE_THROWS_WITH(
      map_of(place, {{1, NAN, 3}}, DType::float32, pattern, {MatchMethod::fft, view(ones.data(), {1, 2})}),
      has_text("finite"));
  REQUIRE_THROWS_WITH(corr2_of(place, image, pattern, DType::uint8), has_text("3x2 and 2x1"));
}

TEST_CASE("sums of bytes do not overflow, and other templates are not taken for bytes", "[match]") {
  Random random(21);
  for (const std::int64_t columns : {478, 479}) {
    // The image's level is 0, so the products of the template's upper half are large and of one sign.
    Grid image(Shape{163, columns + 2}, 255);
    const auto [rows, width, one] = image.shape;
    image.at(rows / 3, width / 4) = image.at(rows / 2, width / 2) = 0;
    Grid pattern(Shape{161, columns}, 0);
    std::fill_n(pattern.values.begin(), 80 * columns, 255);
    check_map(image, DType::uint8, pattern);
  }
  const Grid image = random.grid({40, 43}, DType::uint8);
  for (const double odd_one : {7.0, 7.5, 300.0}) {
    Grid pattern = random.grid({31, 29}, DType::uint8);
    pattern.values[0] = 0;
    pattern.values[1] = odd_one;
    for_each_place([&](const Place& place) {
      Report report;
      Execution execution = place.execution;
      execution.report = &report;
      const Operand map(match_shape(image.shape, pattern.shape), DType::float32, place.memory);
      match(Operand(image, DType::uint8, place.memory).view(),
            Operand(pattern, DType::float32, place.memory).view(), map.view(), {MatchMethod::direct},
            execution);
      require_close(map.read(), reference::match(image, pattern, Grid(pattern.shape, 1)), bound);
      const bool has_integers = place.target == Target::avx2 || place.target == Target::avx512;
      REQUIRE((report.variant.find("bytes") != std::string::npos) == (has_integers && odd_one == 7));
    });
  }
}

TEST_CASE("a specialized kernel for bytes is passed over where it cannot serve", "[match]") {
  const Setting integers{"integers", 1};
  Specialized specialized{"corr2"};
  specialized.general.settings = {&integers, 1};
  for_each_place([&](const Place& place) {
    overrides().find_specialized = [&](const ProblemKey&) { return &specialized; };
    Random random(22);
    const Grid image = random.grid({9, 600}, DType::uint8), pattern = random.grid({7, 590}, DType::uint8);
    const Operand map(match_shape(image.shape, pattern.shape), DType::float32, place.memory);
    match(Operand(image, DType::uint8, place.memory).view(),
          Operand(pattern, DType::uint8, place.memory).view(), map.view(), {}, place.execution);
    require_close(map.read(), reference::match(image, pattern, Grid(pattern.shape, 1)), bound);
  });
}

TEST_CASE("a quarter of a million hits come in order, each once", "[match]") {
  Grid map({1000, 1000});
  const auto place_of = [](int rank) { return std::div(2 * rank + rank / 500 * 1000, 1000); };
  constexpr int count = 500 * 500;
  for (int rank = 0; rank < count; ++rank) map.at(place_of(rank).quot, place_of(rank).rem) = 1 - rank * 1e-6;
  const std::vector<Hit> hits = hits_of(map, {3, 3}, count);
  REQUIRE(hits.size() == count);
  int misplaced = 0;
  for (int rank = 0; rank < count; ++rank)
    misplaced += hits[rank].x != place_of(rank).rem || hits[rank].y != place_of(rank).quot;
  CHECK(misplaced == 0);
}
