#pragma once

#include <Halide.h>
#include "schedules/pointwise/knobs.h"

namespace halokit::schedules {

/// Serial: it is part of a task that is already one of many. A GPU needs no such step.
inline void schedule_interleave_cpu(Halide::Func& copied, const Halide::ImageParam& image,
                                    const InterleaveKnobs& knobs) {
  const Halide::Var x = copied.args()[0];
  const Halide::Var channel = copied.args()[2];
  const Halide::OutputImageParam out = copied.output_buffer();
  const int lanes = knobs.vector_bytes / copied.type().bytes();
  const auto specialize = [&](const Halide::OutputImageParam& packed, const Halide::OutputImageParam& apart,
                              int channels) {
    copied
        .specialize(packed.dim(0).stride() == channels && packed.dim(2).stride() == 1 &&
                    apart.dim(0).stride() == 1 && out.dim(2).extent() == channels && out.width() >= lanes)
        .reorder(channel, x, copied.args()[1])
        .unroll(channel, channels, Halide::TailStrategy::GuardWithIf)
        .vectorize(x, lanes, Halide::TailStrategy::ShiftInwards);
  };
  for (int channels = 2; channels <= knobs.max_channels; ++channels) {
    specialize(out, image, channels);
    specialize(image, out, channels);
  }
}

}  // namespace halokit::schedules
