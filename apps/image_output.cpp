#include "image_output.h"

#include <fmt/core.h>

#include "core/dtypes.h"

namespace halokit::app {
namespace {

/// Pictures keep the input's depth unless told otherwise.
io::WriteOptions write_options(const ImageOutput& output, const io::Image& input) {
  const DType depth = input.pixels.dtype();
  const bool deep = depth == DType::uint16 || depth == DType::int16;
  io::WriteOptions options{output.dtype, output.dtype ? 0 : input.maxval, output.normalize, input.has_alpha};
  if (!options.dtype && io::is_picture(output.path)) options.dtype = deep ? DType::uint16 : DType::uint8;
  return options;
}

}  // namespace

Array ImageOutput::allocate(Shape shape, DType natural, const io::Image& input) const {
  io::check_writable(path, shape, write_options(*this, input));
  // Integers are made while writing, which can count what it clips and stretch the range first.
  return {shape, dtype && is_float(*dtype) ? *dtype : natural};
}

void ImageOutput::write(const Array& result, const io::Image& input) const {
  const std::int64_t clipped = io::write_image(path, result.view(), write_options(*this, input)).clipped;
  if (clipped == 0) return;
  fmt::print(stderr,
             "halokit: {} of {} samples were clipped; --normalize or a float .npy output keeps the range\n",
             clipped, result.shape().samples());
}

}  // namespace halokit::app
