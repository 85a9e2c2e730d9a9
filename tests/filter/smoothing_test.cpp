#include <cmath>
#include <numeric>

#include "catch.h"
#include "core/dtypes.h"
#include "reference/convolve.h"
#include "support/stack.h"

using namespace halokit;
using namespace halokit::test;

namespace {

/// As a row.
Grid bell(double sigma) {
  const auto radius = static_cast<std::int64_t>(std::floor(4 * sigma + 0.5));
  Grid taps({1, 2 * radius + 1});
  for (std::int64_t x = -radius; x <= radius; ++x)
    taps.at(0, x + radius) = std::exp(-0.5 * std::pow(static_cast<double>(x) / sigma, 2));
  const double total = std::reduce(taps.values.begin(), taps.values.end());
  for (double& tap : taps.values) tap /= total;
  return taps;
}

Grid flat(std::int64_t size) { return Grid({1, size}, 1 / static_cast<double>(size)); }

/// The factors sum to 1, so the fill is the same for both.
Grid smoothed(const Grid& image, const Grid& down, const Grid& across, Border border, double fill) {
  const ConvolveOptions options{.border = border, .fill = fill};
  return reference_convolve(reference_convolve(image, down.transposed(), options, true).values, across,
                            options, true)
      .values;
}

}  // namespace

TEST_CASE("gaussian and box match the reference on batches in any arrangement", "[devices][batch][threads]") {
  for_each_place([](const Place& place) {
    Random random(1);
    for (int i = 0; i < 40; ++i) {
      overrides().chunk_bytes = random.pick({0, 0, 5000});
      overrides().max_span = random.pick({INT32_MAX, INT32_MAX, 40'000});
      const std::array<std::int64_t, 2> batch{random.between(1, 2), random.between(1, 2)};
      const Shape shape{random.pick({1, 20, 37}), random.pick({3, 64, 101}), random.pick({1, 3, 5})};
      const DType dtype = random.dtype(), out_dtype = random.pick({dtype, dtype, sum_type(dtype)});
      std::vector<Grid> images;
      while (std::ssize(images) < batch[0] * batch[1]) images.push_back(random.grid(shape, dtype));
      const Stack in(images, dtype, place.memory, Stack::Arrangement::random(random, batch));
      const Stack out(std::vector(images.size(), Grid(shape, 57)), out_dtype, place.memory,
                      Stack::Arrangement::random(random, batch));
      const auto border = static_cast<Border>(random.between(0, 4));

      const std::vector<double> sigma{random.pick({0.4, 1.0, 5.0}), random.pick({0.4, 2.0, 5.0, 40.0})};
      const nd::Extents size{random.pick({1, 3, 4, 40}), random.pick({3, 16, 35, 1000})};
      if (i % 2 == 0) {
        nd::gaussian(in.view(), sigma, out.view(), {2, 3}, {.border = border, .fill = 3}, place.execution);
      } else {
        nd::box(in.view(), size, out.view(), {2, 3}, {border, 3}, place.execution);
      }
      const Grid down = i % 2 == 0 ? bell(sigma[0]) : flat(size[0]),
                 across = i % 2 == 0 ? bell(sigma[1]) : flat(size[1]);
      const double rounding = static_cast<double>(down.shape.columns + across.shape.columns + 32) *
                              (sum_type(dtype) == DType::float64 ? 0x1p-53 : 0x1p-24) *
                              (is_float(dtype) ? 3 : 65535);
      const std::vector<Grid> actual = out.read();
      for (std::size_t item = 0; item < images.size(); ++item) {
        INFO("case " << i << ", item " << item);
        require_close(actual[item], smoothed(images[item], down, across, border, 3),
                      Grid(shape, out_dtype == DType::uint8 ? 0.5 : rounding), out_dtype);
      }
    }
  });
}

TEST_CASE("fixed point stays within a count of black and white, and leaves a flat image as it is",
          "[devices]") {
  for_each_place([](const Place& place) {
    Random random(2);
    for (const double sigma : {0.1, 0.3, 1.0, 2.7, 7.6}) {
      Grid image({70, 256});
      for (double& value : image.values) value = random.one_in(8) ? 0 : 255;
      const Operand in(image, DType::uint8, place.memory), out(image.shape, DType::uint8, place.memory);
      Report report;
      Execution execution = place.execution;
      execution.report = &report;
      overrides().variant = "fixed_point";
      nd::gaussian(in.view(), {sigma}, out.view(), {}, {.border = Border::constant, .fill = 255}, execution);
      if (place.target == Target::avx2 || place.target == Target::avx512)
        REQUIRE_THAT(report.variant, has_text("fixed_point"));
      require_close(out.read(), smoothed(image, bell(sigma), bell(sigma), Border::constant, 255), 0.75);

      // Each row has its own level, and only the rows are smoothed.
      Grid levels({256, 70});
      for (std::int64_t y = 0; y < 256; ++y) std::fill_n(&levels.at(y, 0), 70, y);
      const Operand both(levels, DType::uint8, place.memory);
      nd::gaussian(both.view(), {0, sigma}, both.view(), {}, {}, place.execution);
      require_close(both.read(), levels);
    }
  });
}

TEST_CASE("a wide Gaussian goes axis by axis, by transforms where they pay", "[devices]") {
  for_each_place([](const Place& place) {
    Random random(3);
    Grid image = random.grid({40, 6000}, DType::float32);
    image.at(3, 100) = NAN;
    const Operand in(image, DType::float32, place.memory), out(image.shape, DType::float32, place.memory);
    Report report;
    Execution execution = place.execution;
    execution.report = &report;
    nd::gaussian(in.view(), {1, 500}, out.view(), {}, {}, execution);
    REQUIRE(report.method == "fft");
    require_close(out.read(), smoothed(image, bell(1), bell(500), Border::reflect, 0), 1e-5);
  });
}
