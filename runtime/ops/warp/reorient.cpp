#include <cmath>

#include "exec/convert.h"
#include "exec/shuffles.h"
#include "ops/warp/geometry.h"
#include "ops/warp/methods.h"

namespace halokit {
namespace {

/// The image as the output shows it, if that is some of its pixels, turned or flipped.
std::optional<ConstBatch> as_shown(ConstBatch image, const Affine& to_source, Shape out) {
  const Affine::value_type &x = to_source[0], &y = to_source[1];
  const bool keeps_axes = std::abs(x[0]) == 1 && std::abs(y[1]) == 1 && x[1] == 0 && y[0] == 0;
  const bool swaps_axes = std::abs(x[1]) == 1 && std::abs(y[0]) == 1 && x[0] == 0 && y[1] == 0;
  const auto is_inside = [&](const Affine::value_type& source, std::int64_t extent) {
    const double last = source[2] + source[0] * static_cast<double>(out.columns - 1) +
                        source[1] * static_cast<double>(out.rows - 1);
    return std::min(source[2], last) >= 0 && std::max(source[2], last) < static_cast<double>(extent);
  };
  if (!(keeps_axes || swaps_axes) || !is_integral(matrix_of(to_source)) ||
      !is_inside(x, image.shape.columns) || !is_inside(y, image.shape.rows))
    return std::nullopt;
  const auto samples = [&, strides = image.strides](int term) {
    return std::llrint(x[term]) * strides.column + std::llrint(y[term]) * strides.row;
  };
  image = shifted(image, samples(2));
  image.strides.column = samples(0);
  image.strides.row = samples(1);
  image.shape = out;
  return image;
}

}  // namespace

bool reorient(const Call& call, const ConstBatch& image, const Affine& to_source, const Batch& out) {
  const std::optional<ConstBatch> shown = as_shown(image, to_source, out.shape);
  if (call.on_gpu() || !shown || !has_adjacent_samples(out)) return false;
  if (!has_adjacent_samples(*shown)) return convert_by_shuffles(call, *shown, out);
  convert(call, *shown, out);
  return true;
}

}  // namespace halokit
