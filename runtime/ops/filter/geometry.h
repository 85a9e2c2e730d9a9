#pragma once

#include "core/axes.h"
#include "halokit/convolve.h"
#include "ops/filter/filter.h"

namespace halokit {

/// Throws for shapes that are empty, too large or have no output.
Shape filtered_shape(Shape image, Shape kernel, Mode mode);

/// Where the window of the first output starts along an axis, for taps in correlation order. Throws for an
/// origin that is not allowed.
std::int64_t window_start(std::int64_t taps, std::int64_t origin, Mode mode, bool flipped);

/// The job for taps in correlation order. Throws for an origin that is not allowed.
Job filter_job(const ConstBatch& image, Shape kernel, const Batch& out, const ConvolveOptions& options,
               Operation operation);

/// Makes a single axis part of an image. It is the columns, unless many samples lie between its own: then it
/// is the rows, so that vectors can run across those.
ItemAxes widened(ItemAxes axes, const nd::ConstView& array);

}  // namespace halokit
