#include <fmt/core.h>

#include <memory>

#include "bench/cases.h"
#include "core/views.h"

namespace halokit::bench {
namespace {

struct Problem {
  Shape kernel;
  ConvolveOptions options{.method = ConvolveMethod::direct};
  DType dtype = DType::float32;
  std::int64_t side = 0;  ///< 0: 4096 on the CPU, 16384 on a GPU.
  std::int64_t channels = 1;
  std::int64_t trim =
      0;  ///< Rows and columns cut from the start of both arrays, which leaves them unaligned.
};

Job prepare(const Problem& problem, Device device) {
  const std::int64_t side = problem.side > 0 ? problem.side : device == Device::cuda ? 16384 : 4096;
  const Shape shape{side, side / problem.channels, problem.channels};
  const DType sums = problem.dtype == DType::float64 ? DType::float64 : DType::float32;
  const auto image = std::make_shared<Array>(random_array(shape, problem.dtype, memory_of(device)));
  const auto kernel = std::make_shared<Array>(random_array(problem.kernel, sums, Memory::host));
  const auto out = std::make_shared<Array>(shape, sums, memory_of(device));
  const auto trimmed = [trim = problem.trim, shape](const View& whole) {
    return crop_columns(crop_rows(whole, trim, shape.rows - trim), trim, shape.columns - trim);
  };
  const Shape used = trimmed(out->view()).shape;
  return {fmt::format("{} {}", describe(used), name_of(problem.dtype)),
          [=](const Execution& execution) {
            convolve(trimmed(image->view()), kernel->view(), trimmed(out->view()), problem.options,
                     execution);
          },
          dense_bytes(used, problem.dtype) + dense_bytes(used, sums), sums};
}

}  // namespace

std::vector<Case> convolve_cases() {
  std::vector<Case> cases;
  const auto add = [&](const std::string& name, const Problem& problem) {
    cases.push_back(
        {name, [problem](Device device) { return prepare(problem, device); }, name.starts_with("convolve")});
  };
  for (const int side : {3, 7, 16}) add(fmt::format("convolve-{0}x{0}", side), {{side, side}});
  add("convolve-16x16-float64", {.kernel = {16, 16}, .dtype = DType::float64});

  // Beside the standard cases, where a tuned library is apt to fall off a cliff.
  for (const int side : {3, 7, 16}) {
    const Shape kernel{side, side};
    const std::string name = "cliffs-" + describe(kernel);
    add(name + "-odd", {.kernel = kernel, .side = 4099});
    add(name + "-even", {.kernel = kernel, .side = 4096});
    add(name + "-unaligned", {.kernel = kernel, .trim = 1});
    add(name + "-reflect", {kernel, {.border = Border::reflect, .method = ConvolveMethod::direct}});
    add(name + "-uint8", {.kernel = kernel, .dtype = DType::uint8});
    add(name + "-colour", {.kernel = kernel, .channels = 3});
  }
  for (const int side : {1, 2, 4, 5, 6, 8, 9, 10, 11, 13, 15, 17, 21, 25, 33, 41}) {
    add(fmt::format("sizes-{0}x{0}", side), {{side, side}});
  }
  for (const int length : {15, 33, 101}) {
    for (const int thickness : {1, 2, 3, 5}) {
      add("sizes-" + describe({thickness, length}), {{thickness, length}});
      add("sizes-" + describe({length, thickness}), {{length, thickness}});
    }
  }
  return cases;
}

}  // namespace halokit::bench
