#pragma once

#include <functional>
#include <memory>

#include "core/batches.h"
#include "exec/kernel.h"
#include "ops/warp/transforms.h"

/// What the public warps share: from arrays of any rank to batches, and from those to a device.
namespace halokit {

/// The axes of an image or, with a `rank` of 3, of a volume.
ItemAxes warp_axes(const nd::ConstView& images, nd::Axes axes, int rank, bool has_alpha);

/// The extents of an array's batch.
nd::Extents batch_shape(const nd::Extents& array, const ItemAxes& item);

/// Throws for arrays or options that no warp takes.
void check_warp(const Batches& batches, int rank, const WarpOptions& options);

/// Runs the kernel that `make_kernel(call)` gives, where it is fastest.
void run_warp(const Batches& batches, Interpolation interpolation, const Execution& execution,
              const std::function<std::unique_ptr<Kernel>(const Call&)>& make_kernel);

void warp_batches(const Batches& batches, const Transforms& transforms, const WarpOptions& options,
                  const Execution& execution);

/// The transforms form an array with the extents `leading`, which go with the first axes of the batch. `what`
/// names them. `canvas` is the shape of an output.
void warp_array(const nd::ConstView& images, const ItemAxes& item, Transforms transforms,
                const nd::Extents& leading, std::string_view what, const nd::View& out, Shape canvas,
                const WarpOptions& options, const Execution& execution);

}  // namespace halokit
