#include "emitted/warp.h"

namespace halokit::emitted {
namespace {

void launch_warp(Run& run, Kernel& kernel, const schedules::WarpKnobs& knobs, View in, const View& out,
                 const Affine& to_source, double fill) {
  const FixedMap map = fixed_map(to_source, knobs, in.memory == Memory::cuda, in.shape.rows, out.shape);
  if (map[abi::map_upside_down] != 0) in = upside_down(in);
  // A kernel for whole pixels takes flat rows.
  const auto buffer = [&](const View& image) {
    const auto [rows, columns, channels] = image.shape;
    const std::int64_t apart = channels / knobs.channels;
    return Buffer(run, image, image.dtype,
                  {{columns * knobs.channels, apart}, {rows, image.strides.row}, {apart, 1}, {1, 1}});
  };
  const std::int64_t *const x = &map[abi::map_x], *const y = &map[abi::map_y];
  // The table of maps is read only for several images.
  launch(run, kernel, buffer(in), as_sample(fill, in.dtype), x[0], x[1], x[2], y[0], y[1], y[2],
         patch_side(knobs, to_source[0]), patch_side(knobs, to_source[1]),
         static_cast<int>(out.shape.columns), Buffer(run, in, DType::float64, {{abi::map_fields, 1}, {1, 0}}),
         buffer(out));
}

}  // namespace

Turn turn_of(Run& run, double degrees) {
  run.check_finite("angle", &degrees, 1);
  return halokit::turn_of(run.ok() ? degrees : 0);
}

Shape rotated_shape(Run& run, Shape image, const Rotation& rotation) {
  return rotation.expands ? run.shape("out", expanded_canvas(image, rotation.turn)) : image;
}

void rotate(Run& run, Kernel& kernel, const schedules::WarpKnobs& knobs, const View& in, const View& out,
            const Rotation& rotation) {
  const Affine whole = turn_about(rotation.turn, middle_of(in.shape), middle_of(out.shape));
  if (takes_one_launch(in, out)) return launch_warp(run, kernel, knobs, in, out, whole, rotation.fill);

  // A square of the output touches under twice as many rows, and a few more.
  const std::int64_t stride = std::max(std::abs(in.strides.row), std::abs(out.strides.row));
  const std::int64_t side = std::clamp<std::int64_t>(INT32_MAX / stride / 2 - 4, 1, max_warp_side / 2);
  for (std::int64_t top = 0; top < out.shape.rows; top += side) {
    for (std::int64_t left = 0; run.ok() && left < out.shape.columns; left += side) {
      const View part = crop_columns(crop_rows(out, top, std::min(side, out.shape.rows - top)), left,
                                     std::min(side, out.shape.columns - left));
      Affine to_source = from_corner(whole, left, top);
      View source = in;
      crop_source(source, to_source, part.shape);
      launch_warp(run, kernel, knobs, source, part, to_source, rotation.fill);
    }
  }
}

}  // namespace halokit::emitted
