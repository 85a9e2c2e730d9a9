#include "ops/match/centred.h"

#include "centre_variants.h"
#include "core/views.h"
#include "exec/launch.h"

namespace halokit {

Shape padded(Shape shape) {
  return {round_up(shape.rows, match_unit), (ceil_div(shape.columns, match_unit) | 1) * match_unit,
          shape.channels};
}

View planar_pair(const Scratch& storage, Shape shape) {
  const Shape plane = padded(shape);
  return {storage.data(),
          DType::float64,
          {plane.rows, round_up(shape.columns, match_unit), 2},
          {plane.columns, 1, plane.rows * plane.columns},
          storage.view().memory};
}

CentredImage::CentredImage(const Call& call, Shape shape, DType dtype)
    : samples_(call, {shape.rows, padded(shape).columns}, dtype),
      view_(crop_columns(samples_.view(), 0, round_up(shape.columns, match_unit))) {}

void CentredImage::load(const Call& call, const ConstView& source, std::int64_t left, std::int64_t top,
                        Shape shape) const {
  launch_on_source(
      call, call.choose(variants::centre, view_.dtype), source, static_cast<int>(left), static_cast<int>(top),
      Buffer(crop_columns(crop_rows(view_, 0, shape.rows), 0, round_up(shape.columns, match_unit))));
}

WindowSums::WindowSums(const Call& call, DType dtype, Shape window, Shape positions)
    : variant_(call.choose(variants::window_sums, dtype, {positions.samples(), window.columns, window.rows})),
      windows_(call, padded({positions.rows, positions.columns, 2}), DType::float64),
      view_(planar_pair(windows_, positions)) {
  if (variant_.knobs.uses_columns())
    columns_.emplace(call, padded({positions.columns + window.columns - 1, positions.rows, 2}),
                     DType::float64);
}

void WindowSums::run(const Call& call, const ConstView& centred, Shape window, Shape positions) const {
  const auto planes = [&](const View& pair, Shape used) {
    return Buffer(pair.data, pair.dtype, pair.memory,
                  {{round_up(used.columns, match_unit), 1},
                   {round_up(used.rows, match_unit), pair.strides.row},
                   {2, pair.strides.channel}});
  };
  const Shape transposed{positions.columns + window.columns - 1, positions.rows};
  launch(call, variant_, Buffer(crop_rows(centred, 0, positions.rows + window.rows - 1)),
         static_cast<int>(transposed.rows), static_cast<int>(window.columns), static_cast<int>(window.rows),
         columns_ ? planes(planar_pair(*columns_, transposed), transposed)
                  : Buffer::unused(DType::float64, {{match_unit, 1}, {match_unit, 0}, {2, 0}}),
         planes(view_, positions));
}

}  // namespace halokit
