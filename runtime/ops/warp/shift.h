#pragma once

#include "halokit/convolve.h"
#include "halokit/nd_view.h"

namespace halokit {

/// out[y, x] = image[y - offset.y, x - offset.x], for an image that `border` extends. Samples are copied, or
/// converted as by `copy`.
void shift_whole_pixels(const nd::ConstView& images, Offset offset, const nd::View& out, const nd::Axes& axes,
                        Border border, double fill, const Execution& execution);

}  // namespace halokit
