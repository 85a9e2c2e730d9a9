#pragma once

#include <span>

#include "ops/warp/interpolant.h"
#include "ops/warp/maps.h"
#include "ops/warp/methods.h"
#include "warp_variants.h"

namespace halokit {

using WarpVariant = variants::warp_variant;

/// Along each axis.
inline int taps_of(Interpolation interpolation) { return Interpolant::of(interpolation).taps(); }

/// What a tuned table may ask of a map in such a job.
schedules::WarpKnobs::Facts warp_facts(int taps, const Affine& to_source, const Job& like);

/// What a kernel with that variant takes, for outputs of that shape.
Kernel::Traits warp_traits(const Call& call, const WarpVariant& variant, Shape out);

/// For a report.
Work warp_work(const WarpVariant& variant, Interpolation interpolation, Shape out);

/// One launch, for arrays that 32 bits can index, and positions that fit `abi::position_places`. `maps` has
/// one for all items, or with CUDA's patches one for each.
void launch_warp(const Call& call, const WarpVariant& variant, ConstBatch image, std::span<const Affine> maps,
                 double fill, const Batch& out);

}  // namespace halokit
