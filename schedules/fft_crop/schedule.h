#pragma once

#include "algorithms/overlap_save.h"
#include "common/block_knobs.h"

namespace halokit::schedules {

void schedule_fft_crop_cuda(Halide::Func& joined, const BlockKnobs& knobs);

}  // namespace halokit::schedules
