#pragma once

#include "halokit/convolve.h"
#include "halokit/nd_view.h"

namespace halokit {

/// The shape of the output of `nd::convolve`.
nd::Extents convolved_shape(const nd::ConstView& images, const nd::Extents& kernel, const nd::Axes& axes,
                            Mode mode);

}  // namespace halokit
