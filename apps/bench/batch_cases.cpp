#include <cmath>

#include "bench/stack.h"

namespace halokit::bench {

// Each stack has a square number of images, and stands beside one image of as many samples.
std::vector<Case> batch_cases() {
  const auto jacobi = [](const auto& in, const auto& out, const Execution& execution) {
    nd::reconstruct(in, out, {}, {.iterations = 100, .method = ReconstructMethod::step}, execution);
  };

  std::vector<Case> cases;
  for (const Stack& stack :
       std::vector<Stack>{{"5x5", 4096, {64, 64}, DType::float32, random_filter(5)},
                          {"5x5-224", 256, {224, 224}, DType::float32, random_filter(5)},
                          {"31x31", 256, {224, 224}, DType::float32, random_filter(31)},
                          {"rotate-float32", 256, {224, 224}, DType::float32, rotation()},
                          {"rotate-colour", 256, {224, 224, 3}, DType::uint8, rotation()},
                          {"jacobi", 64, {224, 224}, DType::float32, jacobi}}) {
    Stack whole = stack;
    const std::int64_t across = std::llround(std::sqrt(stack.images));
    whole.images = 1;
    whole.image = {across * stack.image.rows, across * stack.image.columns, stack.image.channels};
    cases.push_back(
        {"batch-" + stack.name, [stack](Device device) { return prepare_stack(stack, device); }, false});
    cases.push_back({"batch-" + stack.name + "-as-one",
                     [whole](Device device) { return prepare_stack(whole, device); }, false});
  }
  return cases;
}

}  // namespace halokit::bench
