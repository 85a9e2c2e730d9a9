#pragma once

#include <cmath>
#include <cstdint>
#include <type_traits>

#include "halokit/io.h"

namespace halokit::io {

struct Range {
  double low = 0;
  double high = 0;
};

/// All values of an integer type, or 0..1 for a float.
Range nominal_range(DType dtype);

/// The next value, for a sample that is no gap but equals the no-data value. An integer goes to the side
/// where `exact` lies, within `range`.
template <class Sample>
Sample step_aside(Sample sample, double exact = 0, Range range = {}) {
  if constexpr (std::is_integral_v<Sample>) {
    return static_cast<Sample>(sample +
                               (sample == range.high || (exact < sample && sample > range.low) ? -1 : 1));
  } else {
    return std::nextafter(sample, sample > 0 ? Sample{0} : Sample{1});
  }
}

/// How missing samples are stored.
struct GapValue {
  std::optional<double> value = {};  ///< For NaN and for itself. What would round to it goes one step aside.
  std::int64_t channels = 0;         ///< The first so many have it.
  bool is_masked = false;            ///< NaN is no loss, since a mask marks it.
};

/// Copies `from` into the dense `to`, after stretching the finite values of its first few channels over
/// `range`. Integers round half to even and saturate at `range`, and NaN becomes 0. Returns how many
/// saturated.
std::int64_t convert_samples(ConstView from, View to, Range range, std::int64_t stretched_channels,
                             const GapValue& gap = {});

/// `with_gaps_as_nan`, with another value.
Array with_gaps_as(const Image& image, double value);

/// Throws unless it can be the mask of such an image.
void check_mask(const ConstView& mask, Shape image);

inline bool declares_gaps(const Image& image) { return image.no_data || image.mask.data() != nullptr; }

/// Luma (Rec. 601) from the first three channels: float32, or float64 for float64.
Array luma_of(const Array& colour);

}  // namespace halokit::io
