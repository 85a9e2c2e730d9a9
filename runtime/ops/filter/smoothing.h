#pragma once

#include <cstdint>
#include <vector>

#include "core/fail.h"

namespace halokit {

/// The value that an option has for one of `axes` axes.
template <class Value>
Value for_axis(const std::vector<Value>& values, std::string_view name, int axis, int axes) {
  if (values.size() != 1 && std::ssize(values) != axes) {
    fail("{} has {} values, but must have one{}", name, values.size(),
         axes == 1 ? " for its one axis" : ", or one for each of the two axes");
  }
  return values[values.size() == 1 ? 0 : axis];
}

/// The taps of a Gaussian on either side of its middle. Throws for values that cannot be used.
std::int64_t gaussian_radius(double sigma, double truncate);

/// In correlation order.
std::vector<double> gaussian_taps(double sigma, int order, double truncate);

/// `size`, if a box can have it.
std::int64_t box_length(std::int64_t size);
std::vector<double> box_taps(std::int64_t size);

}  // namespace halokit
