#include <memory>

#include "bench/cases.h"
#include "core/views.h"

namespace halokit::bench {
namespace {

/// Noise, and the same noise moved by (2, 3), with the default passes.
Job prepare(std::int64_t side, Memory memory) {
  const auto scene = std::make_shared<Array>(random_array({side + 3, side + 2}, DType::uint8, memory));
  const auto frame = [=](Offset corner) {
    return crop_columns(crop_rows(scene->view(), corner.y, side), corner.x, side);
  };
  const auto plan = std::make_shared<PivPlan>(Shape{side, side});
  return {describe(Shape{side, side}) + " uint8",
          [=](const Execution& execution) {
            plan->run(frame({2, 3}), frame({0, 0}), execution);
          },
          2 * side * side};
}

}  // namespace

std::vector<Case> piv_cases() {
  return {{"piv-512", [](Device device) { return prepare(512, memory_of(device)); }},
          {"piv-1024", [](Device device) { return prepare(1024, memory_of(device)); }},
          {"piv-from-host-1024", [](Device) { return prepare(1024, Memory::host); }, false}};
}

}  // namespace halokit::bench
