#include <array>
#include <span>
#include <vector>

#include "catch.h"
#include "halokit/halokit.h"

namespace halokit {
namespace {

using Catch::Contains;

std::vector<float> samples_of(const ConstView& image) {
  std::vector<float> dense(image.shape.samples());
  copy(image, view(dense, image.shape));
  return dense;
}

constexpr std::array<std::uint16_t, 12> counting{0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11};

TEST_CASE("a view whose strides are left out is dense") {
  CHECK(samples_of({counting.data(), DType::uint16, {2, 2}}) == std::vector<float>{0, 1, 2, 3});
  CHECK(samples_of({.data = counting.data(), .dtype = DType::uint16, .shape = {1, 2, 2}}) ==
        std::vector<float>{0, 1, 2, 3});
  CHECK(samples_of({&counting[5], DType::uint16, {2, 2}, {}}) == std::vector<float>{5, 5, 5, 5});
}

TEST_CASE("views come from pitched buffers, spans and crops") {
  CHECK(samples_of(pitched_view(counting.data(), {2, 2, 2}, 12)) ==
        std::vector<float>{0, 1, 2, 3, 6, 7, 8, 9});
  CHECK(samples_of(pitched_view(&counting[8], {3, 1}, -8)) == std::vector<float>{8, 4, 0});
  const ConstView image = view(std::span(counting), {3, 4});
  CHECK(samples_of(crop_view(image, 1, 1, 3, 2)) == std::vector<float>{5, 6, 7, 9, 10, 11});

  CHECK_THROWS_WITH(pitched_view(counting.data(), {2, 4}, 4),
                    Contains("the pitch is 4 bytes, but a row has 8"));
  CHECK_THROWS_WITH(pitched_view(counting.data(), {2, 4}, 9), Contains("no whole number of uint16"));
  CHECK_THROWS_WITH(view(counting, {4, 4}), Contains("has 16 samples, but there are 12"));
  CHECK_THROWS_WITH(crop_view(image, 2, 1, 3, 2), Contains("3x2 at 2,1 is no part of an image of 4x3"));
  CHECK_THROWS_WITH(crop_view(image, 0, -1, 1, 1), Contains("is no part"));
}

TEST_CASE("a kernel's name with a typo is an error") {
  CHECK(make_kernel("gaussian:2").shape() == Shape{17, 17});
  CHECK_THROWS_WITH(make_kernel("gauss:2"),
                    Contains("no kernel named \"gauss:2\"") && Contains("gaussian:SIGMA"));
}

}  // namespace
}  // namespace halokit
