#pragma once

#include <cstdint>
#include <iterator>

#include "halokit/view.h"

/// Views of the buffers that programs have. These throw an `Error` where the numbers do not fit each other.
namespace halokit {

/// The strides of interleaved pixels in rows that start `row_bytes` apart, which is negative if they run
/// upward.
Strides pitched_strides(Shape shape, DType dtype, std::int64_t row_bytes);

/// A view of such rows, as cameras, `cudaMallocPitch` and `cv::Mat` have them.
template <class T>
auto pitched_view(T* data, Shape shape, std::int64_t row_bytes, Memory memory = Memory::host) {
  auto result = view(data, shape, memory);
  result.strides = pitched_strides(shape, result.dtype, row_bytes);
  return result;
}

/// Throws unless an image of that shape has so many samples.
void check_sample_count(Shape shape, std::size_t samples);

/// A dense view of a `std::vector`, a `std::array` or a `std::span`.
template <class Samples, class = decltype(std::declval<Samples&>().data())>
auto view(Samples&& samples, Shape shape, Memory memory = Memory::host) {
  check_sample_count(shape, std::size(samples));
  return view(std::data(samples), shape, memory);
}

/// The `width` by `height` pixels of an image from (x, y) on. It has the same samples, but is an image of its
/// own: a filter's border begins at its edge.
ConstView crop_view(const ConstView& image, std::int64_t x, std::int64_t y, std::int64_t width,
                    std::int64_t height);
View crop_view(const View& image, std::int64_t x, std::int64_t y, std::int64_t width, std::int64_t height);

}  // namespace halokit
