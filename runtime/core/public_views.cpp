#include "core/fail.h"
#include "core/views.h"
#include "halokit/views.h"

namespace halokit {

Strides pitched_strides(Shape shape, DType dtype, std::int64_t row_bytes) {
  return as_operation("pitched_view", [&] {
    check_shape(shape, "image");
    const std::int64_t least = shape.columns * shape.channels * size_of(dtype);
    if (row_bytes > -least && row_bytes < least)
      fail("the pitch is {} bytes, but a row has {}", row_bytes, least);
    if (row_bytes % size_of(dtype) != 0)
      fail("the pitch of {} bytes is no whole number of {} samples", row_bytes, name_of(dtype));
    return Strides{row_bytes / size_of(dtype), shape.channels, 1};
  });
}

void check_sample_count(Shape shape, std::size_t samples) {
  as_operation("view", [&] {
    check_shape(shape, "image");
    if (std::cmp_not_equal(shape.samples(), samples))
      fail("an image of {} has {} samples, but there are {}", describe(shape), shape.samples(), samples);
  });
}

ConstView crop_view(const ConstView& image, std::int64_t x, std::int64_t y, std::int64_t width,
                    std::int64_t height) {
  if (std::min(x, y) < 0 || std::min(width, height) < 1 || width > image.shape.columns - x ||
      height > image.shape.rows - y)
    fail("crop_view: {}x{} at {},{} is no part of an image of {}", width, height, x, y,
         describe(image.shape));
  return crop_columns(crop_rows(image, y, height), x, width);
}

View crop_view(const View& image, std::int64_t x, std::int64_t y, std::int64_t width, std::int64_t height) {
  return writable(crop_view(ConstView(image), x, y, width, height));
}

}  // namespace halokit
