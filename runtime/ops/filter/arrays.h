#pragma once

#include <vector>

#include "core/axes.h"
#include "halokit/convolve.h"

/// The public filters, along one or two axes of an array. Errors do not name the operation yet.
namespace halokit {

/// Whether a kernel of that shape works along three axes of an array.
bool is_volume_kernel(const nd::Extents& kernel, const nd::Axes& axes);

/// Those of a kernel for images: (columns), (rows, columns) or (rows, columns, 1). Throws for more.
ItemAxes kernel_axes(const nd::Extents& kernel);

void convolve_images(const nd::ConstView& images, ConstView kernel, const nd::View& out,
                     const nd::Axes& named, ConvolveOptions options, const Execution& execution,
                     Operation operation);

/// Correlates with some taps along each axis. `name` is the operation's.
void smooth_images(std::string_view name, const nd::ConstView& images, const nd::View& out, ItemAxes axes,
                   const std::vector<std::vector<double>>& taps, const ConvolveOptions& options,
                   const Execution& execution);

}  // namespace halokit
