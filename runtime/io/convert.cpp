#include "io/convert.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <span>

#include "core/dtypes.h"
#include "core/fail.h"
#include "core/views.h"

namespace halokit::io {
namespace {

template <class Visitor>
void for_each_sample(ConstView image, const Visitor& visitor) {
  visit_dtype(image.dtype, [&]<class Sample>(Sample) {
    const auto [shape, strides] = std::pair(image.shape, image.strides);
    for (std::int64_t y = 0; y < shape.rows; ++y) {
      for (std::int64_t x = 0; x < shape.columns; ++x) {
        const Sample* pixel = static_cast<const Sample*>(image.data) + y * strides.row + x * strides.column;
        for (std::int64_t c = 0; c < shape.channels; ++c) visitor(pixel[c * strides.channel], c);
      }
    }
  });
}

Range finite_range(ConstView image, double gap) {
  Range range{HUGE_VAL, -HUGE_VAL};
  for_each_sample(image, [&](double value, std::int64_t) {
    if (std::isfinite(value) && value != gap)
      range = {std::min(range.low, value), std::max(range.high, value)};
  });
  return range;
}

double stretch(double value, Range from, Range to) {
  if (!std::isfinite(value)) return value;
  if (from.low == from.high) return to.low;
  const double scale = std::isfinite(from.high - from.low) ? 1 : 0.5;  // The width itself can overflow.
  const double share = (value * scale - from.low * scale) / (from.high * scale - from.low * scale);
  return to.low + share * (to.high - to.low);
}

/// A declared value is a decimal, which float32 samples hold rounded.
double as_stored(double value, DType dtype) {
  return dtype == DType::float32 ? static_cast<float>(value) : value;
}

}  // namespace

Range nominal_range(DType dtype) {
  if (is_float(dtype)) return {0, 1};
  return visit_dtype(dtype, []<class Sample>(Sample) {
    return Range{std::numeric_limits<Sample>::lowest(), std::numeric_limits<Sample>::max()};
  });
}

std::int64_t convert_samples(ConstView from, View to, Range range, std::int64_t stretched_channels,
                             const GapValue& gap) {
  ConstView stretched = from;
  stretched.shape.channels = stretched_channels;
  const double given_gap = as_stored(gap.value.value_or(NAN), from.dtype);
  const Range source = stretched_channels > 0 ? finite_range(stretched, given_gap) : Range{};
  const std::int64_t gap_channels = gap.value ? gap.channels : 0;
  std::int64_t clipped = 0;
  visit_dtype(to.dtype, [&]<class Sample>(Sample) {
    const auto stored_gap = static_cast<Sample>(gap.value.value_or(0));
    auto* next = static_cast<Sample*>(to.data);
    for_each_sample(from, [&](double value, std::int64_t channel) {
      Sample& stored = *next++;
      if (channel < gap_channels && (std::isnan(value) || value == given_gap)) {
        stored = stored_gap;
        return;
      }
      if (channel < stretched_channels) value = stretch(value, source, range);
      if constexpr (std::is_integral_v<Sample>) {
        const double rounded = std::rint(value);
        stored = static_cast<Sample>(std::isnan(rounded) ? 0 : std::clamp(rounded, range.low, range.high));
        clipped += stored != rounded && !(gap.is_masked && std::isnan(rounded));
      } else {
        stored = static_cast<Sample>(value);
      }
      if (channel < gap_channels && stored == stored_gap) stored = step_aside(stored, value, range);
    });
  });
  return clipped;
}

Array with_gaps_as(const Image& image, double value) {
  const Shape shape = image.pixels.shape();
  const double gap = as_stored(image.no_data.value_or(NAN), image.pixels.dtype());
  // The limit of float32 is often declared with too few digits.
  const double limit = std::copysign(std::numeric_limits<float>::max(), gap);
  const double same_gap = std::abs(gap / limit - 1) < 1e-5 ? limit : gap;
  const std::int64_t colours = shape.channels - (image.has_alpha ? 1 : 0);
  Array filled(shape, sum_type(image.pixels.dtype()));
  visit_dtype(filled.dtype(), [&]<class Real>(Real) {
    auto* next = static_cast<Real*>(filled.data());
    const auto* is_present = static_cast<const std::uint8_t*>(image.mask.data());
    bool is_masked = false;
    for_each_sample(image.pixels.view(), [&](double sample, std::int64_t channel) {
      if (channel == 0 && is_present != nullptr) is_masked = *is_present++ == 0;
      const bool is_gap = is_masked || sample == gap || sample == same_gap || std::isnan(sample);
      *next++ = static_cast<Real>(is_gap && channel < colours ? value : sample);
    });
  });
  return filled;
}

Array with_gaps_as_nan(const Image& image) {
  if (image.mask.data() != nullptr) check_mask(image.mask.view(), image.pixels.shape());
  return with_gaps_as(image, NAN);
}

void check_mask(const ConstView& mask, Shape image) {
  if (mask.shape != Shape{image.rows, image.columns} || mask.dtype != DType::uint8 ||
      mask.memory != Memory::host || !is_dense(mask))
    fail("the mask must be a dense uint8 image on the host, of the image's size");
}

Array luma_of(const Array& colour) {
  const Shape shape = colour.shape();
  return visit_dtype(colour.dtype(), [&]<class Sample>(Sample) {
    using Real = std::conditional_t<std::is_same_v<Sample, double>, double, float>;
    Array luma({shape.rows, shape.columns}, dtype_of<Real>());
    const auto* pixel = static_cast<const Sample*>(colour.data());
    for (Real& value : std::span(static_cast<Real*>(luma.data()), shape.rows * shape.columns)) {
      value = static_cast<Real>(0.299 * pixel[0] + 0.587 * pixel[1] + 0.114 * pixel[2]);
      pixel += shape.channels;
    }
    return luma;
  });
}

}  // namespace halokit::io
