#include "bench/stack.h"

namespace halokit::bench {

std::vector<Case> everyday_cases() {
  const auto gaussian = [](double sigma) {
    return [=](const auto& in, const auto& out, const Execution& execution) {
      nd::gaussian(in, {sigma}, out, {}, {}, execution);
    };
  };
  const auto box = [](std::int64_t size) {
    return [=](const auto& in, const auto& out, const Execution& execution) {
      nd::box(in, {size}, out, {}, {}, execution);
    };
  };
  const Shape grey{2160, 3840}, colour{2160, 3840, 3}, crop{224, 224, 3};
  std::vector<Case> cases;
  for (const Stack& stack :
       std::vector<Stack>{{"gaussian-1", 1, colour, DType::uint8, gaussian(1)},
                          {"gaussian-1-crops", 256, crop, DType::uint8, gaussian(1)},
                          {"gaussian-1-tiles", 4096, {64, 64}, DType::uint8, gaussian(1)},
                          {"gaussian-1-float32", 1, colour, DType::float32, gaussian(1)},
                          {"gaussian-2-uint16", 200, {512, 512}, DType::uint16, gaussian(2)},
                          {"gaussian-2-float32", 1, colour, DType::float32, gaussian(2)},
                          {"gaussian-3", 1, colour, DType::uint8, gaussian(3)},
                          {"gaussian-3-float32", 1, colour, DType::float32, gaussian(3)},
                          {"gaussian-40", 1, {2048, 2048}, DType::float32, gaussian(40)},
                          {"box-51", 1, colour, DType::uint8, box(51)},
                          {"box-101", 1, grey, DType::float32, box(101)},
                          {"box-1001", 1, grey, DType::float32, box(1001)},
                          {"3x3", 1, colour, DType::uint8, random_filter(3)},
                          {"5x5", 1, colour, DType::uint8, random_filter(5)},
                          {"5x5-crops", 256, crop, DType::uint8, random_filter(5)},
                          {"nearest", 1, colour, DType::uint8, rotation(Interpolation::nearest)},
                          {"linear", 1, colour, DType::uint8, rotation()},
                          {"linear-crops", 256, crop, DType::uint8, rotation()},
                          {"linear-uint16", 200, {512, 512}, DType::uint16, rotation()},
                          {"linear-float32", 2, {2160, 3840, 4}, DType::float32, rotation()},
                          {"cubic", 1, colour, DType::uint8, rotation(Interpolation::cubic)}}) {
    cases.push_back(
        {"everyday-" + stack.name, [stack](Device device) { return prepare_stack(stack, device); }, false});
  }
  return cases;
}

}  // namespace halokit::bench
