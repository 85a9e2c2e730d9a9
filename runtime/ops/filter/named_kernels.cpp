#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>

#include "core/fail.h"
#include "halokit/kernels.h"
#include "ops/filter/folding.h"

namespace halokit {
namespace {

constexpr double max_radius = 4096;

struct Fixed {
  std::string_view name;
  std::array<double, 9> taps;
};

constexpr std::array<Fixed, 6> fixed_kernels{{
    {"edge", {-1, -1, -1, -1, 8, -1, -1, -1, -1}},
    {"laplacian", {0, 1, 0, 1, -4, 1, 0, 1, 0}},
    {"sobel-x", {1, 0, -1, 2, 0, -2, 1, 0, -1}},
    {"sobel-y", {1, 2, 1, 0, 0, 0, -1, -2, -1}},
    {"sharpen", {0, -1, 0, -1, 5, -1, 0, -1, 0}},
    {"emboss", {-2, -1, 0, -1, 1, 1, 0, 1, 2}},
}};

/// A square kernel that sums to 1, in proportion to `weight(squared distance from the centre)`.
template <class Weight>
Array normalised(double side_length, Shape image, const ConvolveOptions& options, Weight weight) {
  const auto side = static_cast<std::int64_t>(side_length);
  const auto squared = [centre = (side_length - 1) / 2](std::int64_t index) {
    return (static_cast<double>(index) - centre) * (static_cast<double>(index) - centre);
  };
  double total = 0;
  Array kernel =
      fold_taps({side, image.rows, options.origin.y, options},
                {side, image.columns, options.origin.x, options}, {side, side}, [&](const auto& add) {
                  for (std::int64_t y = 0; y < side; ++y) {
                    double row = 0;
                    for (std::int64_t x = 0; x < side; ++x) {
                      const double tap = weight(squared(x) + squared(y));
                      add(y, x, tap);
                      row += tap;
                    }
                    total += row;
                  }
                });
  std::for_each_n(static_cast<double*>(kernel.data()), kernel.shape().samples(),
                  [&](double& tap) { tap /= total; });
  return kernel;
}

double parameter_of(std::string_view name, std::string_view form, double largest) {
  const std::string_view text = name.substr(std::min(form.find(':') + 1, name.size()));
  double value = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  if (error != std::errc() || end != text.data() + text.size() || !(value > 0 && value <= largest)) {
    fail("kernel '{}': write {}, with a number above 0 and at most {}", name, form, largest);
  }
  return value;
}

}  // namespace

Array make_kernel(std::string_view name) {
  std::optional<Array> kernel = named_kernel(name);
  if (kernel) return std::move(*kernel);
  std::string names;
  for (const Fixed& fixed : fixed_kernels) names += fmt::format("{}, ", fixed.name);
  fail("there is no kernel named {:?}, only identity, {}box:N, gaussian:SIGMA and disk:RADIUS", name, names);
}

std::optional<Array> named_kernel(std::string_view name) {
  return named_kernel_for(name, {}, {.mode = Mode::full});
}

std::optional<Array> named_kernel_for(std::string_view name, Shape image, const ConvolveOptions& options) {
  for (const Fixed& fixed : fixed_kernels) {
    if (fixed.name != name) continue;
    Array kernel({3, 3}, DType::float64);
    std::copy(fixed.taps.begin(), fixed.taps.end(), static_cast<double*>(kernel.data()));
    return kernel;
  }
  const auto flat = [](double) { return 1.0; };
  if (name == "identity") return normalised(1, image, options, flat);

  const std::string_view family = name.substr(0, name.find(':'));
  if (family == "box") {
    const double side = parameter_of(name, "box:N", 2 * max_radius + 1);
    if (side != std::floor(side)) fail("kernel '{}': the side must be a whole number", name);
    return normalised(side, image, options, flat);
  }
  if (family == "gaussian") {
    const double sigma = parameter_of(name, "gaussian:SIGMA", max_radius / 4);
    return normalised(2 * std::floor(4 * sigma + 0.5) + 1, image, options,
                      [&](double squared) { return std::exp(-0.5 * (squared / sigma) / sigma); });
  }
  if (family == "disk") {
    const double radius = parameter_of(name, "disk:RADIUS", max_radius);
    return normalised(2 * std::floor(radius) + 1, image, options,
                      [&](double squared) { return squared <= radius * radius ? 1.0 : 0.0; });
  }
  return std::nullopt;
}

}  // namespace halokit
