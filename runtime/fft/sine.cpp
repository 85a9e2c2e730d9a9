#include "fft/sine.h"

#include <numeric>

#include "core/views.h"
#include "exec/convert.h"
#include "fft/backends.h"

namespace halokit::fft {
namespace {

/// The sines are the imaginary parts of the spectrum of a row that starts with a zero and is padded with
/// more.
class GpuColumnSines final : public ColumnSines {
 public:
  GpuColumnSines(const Call& call, Shape shape, DType dtype)
      : padded_shape_{shape.columns, 2 * (shape.rows + 1)},
        transform_(real_transform(call, {1, padded_shape_.columns, shape.columns, dtype})),
        spectra_(call, {shape.columns, shape.rows + 2, 2}, dtype) {}

  ConstView run(const Call& call, const ConstView& in) override {
    const Scratch padded(call, padded_shape_, in.dtype);
    cuda::clear_bytes(call.queue, padded.data(), dense_bytes(padded_shape_, in.dtype));
    convert(call, transposed(in), crop_columns(padded.view(), 1, in.shape.rows));
    transform_->forward(call, padded.data(), spectra_.data());
    return crop_columns(channel_of(spectra_.view(), 1), 1, in.shape.rows);
  }

 private:
  Shape padded_shape_;
  std::shared_ptr<const RealTransform> transform_;
  Scratch spectra_;
};

std::unique_ptr<ColumnSines> column_sines(const Call& call, Shape shape, DType dtype) {
  if (call.on_gpu()) return std::make_unique<GpuColumnSines>(call, shape, dtype);
  return cpu_backend(call.target).column_sines(call, shape, dtype);
}

}  // namespace

SineTransform::SineTransform(const Call& call, const std::vector<std::int64_t>& sides, DType dtype)
    : sides_(sides) {
  const std::int64_t samples = std::reduce(sides.begin(), sides.end(), std::int64_t{1}, std::multiplies());
  for (const std::int64_t side : sides) axes_.push_back(column_sines(call, {side, samples / side}, dtype));
  if (sides.size() == 3) turned_.emplace(call, Shape{1, samples}, dtype);
}

// Each step makes the outermost axis the innermost.
ConstView SineTransform::run(const Call& call, const ConstView& in) {
  if (!turned_) return axes_[1]->run(call, axes_[0]->run(call, in));
  ConstView last = in;
  for (std::size_t axis = 0; axis < 3; ++axis) {
    const void* const data = axis == 0 ? in.data : turned_->data();
    if (axis > 0) convert(call, last, dense_view(turned_->data(), last.shape, in.dtype, in.memory));
    const Shape shape{sides_[axis], in.shape.samples() / sides_[axis]};
    last = axes_[axis]->run(call, {data, in.dtype, shape, dense_strides(shape), in.memory});
  }
  return last;
}

}  // namespace halokit::fft
