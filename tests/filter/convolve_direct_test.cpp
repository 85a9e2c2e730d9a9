#include "catch.h"
#include "core/dtypes.h"
#include "core/views.h"
#include "direct_variants.h"
#include "support/convolve_case.h"

using namespace halokit;
using namespace halokit::test;

namespace {

constexpr ConvolveMethod direct = ConvolveMethod::direct;

}  // namespace

TEST_CASE("direct convolution matches the reference on random cases", "[devices]") {
  for_each_place([](const Place& place) {
    Random random(1);
    for (int i = 0; i < 250; ++i) {
      const Shape image{random.pick({1, 2, 3, 7, 13, 31, 33, 64, 67}),
                        random.pick({1, 2, 5, 8, 17, 63, 65, 128, 131}), random.pick({1, 1, 1, 2, 3, 4})};
      const Shape kernel{random.between(1, random.pick({3, 9, 20})),
                         random.between(1, random.pick({3, 9, 20}))};
      ConvolveCase::random(random, image, kernel, direct).check(place);
    }
  });
}

TEST_CASE("every direct variant for floats is right for every band length, across tiles and passes",
          "[devices]") {
  for_each_place([](const Place& place) {
    Random random(2);
    for (const auto& variant : variants::direct) {
      if (variant.target != place.target || !is_float(variant.dtype)) continue;
      overrides().variant = variant.name;
      const bool along_u = variant.knobs.along_u;
      const auto check = [&](Shape image, std::int64_t along, std::int64_t across) {
        if (!along_u && random.one_in(3)) image.channels = 3;
        auto drawn = ConvolveCase::random(random, image,
                                          along_u ? Shape{across, along} : Shape{along, across}, direct);
        drawn.sum_in(variant.dtype);
        REQUIRE(drawn.check(place).variant == describe(variant));
      };
      const int width = variant.knobs.tile_width;
      const int height = variant.knobs.tile_height;
      const int max_along = variant.knobs.max_along;
      const int max_across = variant.knobs.max_reach + 1;
      for (int along = 1; along <= 2 * variant.knobs.band + 1; ++along) check({height + 3, 37}, along, 2);
      check({2 * height + 1, width + 1}, 3, 2);
      check({height - 1, 2 * width + 5}, 2, 3);
      for (const int beyond : {0, 1}) check({9, 35}, max_along + beyond, max_across + beyond);
    }
  });
}

TEST_CASE("kernels far larger than the image fold the border many times", "[devices]") {
  for_each_place([](const Place& place) {
    Random random(3);
    for (int i = 0; i < 30; ++i) {
      const Shape image{random.between(1, 4), random.between(1, 4), random.pick({1, 3, 40})};
      ConvolveCase::random(random, image, {random.between(9, 70), random.between(9, 30)}, direct)
          .check(place);
    }
  });
}

TEST_CASE("work cut into chunks gives the same result", "[devices]") {
  for_each_place([](const Place& place) {
    Random random(4);
    for (int i = 0; i < 80; ++i) {
      overrides().chunk_bytes = random.between(1, 2000);
      overrides().max_span = random.pick({INT32_MAX, 500});
      const Shape image{random.between(1, 50), random.between(1, 30), random.pick({1, 3})};
      auto drawn = ConvolveCase::random(random, image, {random.between(1, 12), random.between(1, 5)}, direct);
      if (random.one_in(2)) drawn.out_dtype = DType::int16;
      drawn.check(place);
    }
  });
}

TEST_CASE("an image with more rows than a CUDA grid has blocks", "[gpu]") {
  for_each_place([](const Place& place) {
    Random random(5);
    ConvolveCase{random.grid({4'300'000, 1}, DType::float32), {{1}, {2}, {4}}, {.method = direct}}.check(
        place);
  });
}
