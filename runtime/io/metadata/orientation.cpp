#include "io/metadata/orientation.h"

#include "core/views.h"
#include "io/codecs/stored_samples.h"

namespace halokit::io {

Array upright(Array stored, int orientation) {
  if (!moves_pixels(orientation)) return stored;
  // 5 to 8 are 1 to 4 with the axes exchanged first.
  View shown = transposes(orientation) ? transposed(stored.view()) : stored.view();
  const int flips = (orientation - 1) % 4;
  if (flips == 1 || flips == 2) {
    shown = shifted(shown, (shown.shape.columns - 1) * shown.strides.column);
    shown.strides.column = -shown.strides.column;
  }
  if (flips >= 2) {
    shown = shifted(shown, (shown.shape.rows - 1) * shown.strides.row);
    shown.strides.row = -shown.strides.row;
  }
  return gather(shown.data, {stored_type_of(shown.dtype), shown.shape, shown.strides});
}

}  // namespace halokit::io
