#pragma once

#include "emitted/kernel.h"
#include "ops/warp/maps.h"

namespace halokit::emitted {

struct Rotation {
  Turn turn;
  bool expands;
  double fill;
};

/// Fails for an angle that is not finite.
Turn turn_of(Run& run, double degrees);

Shape rotated_shape(Run& run, Shape image, const Rotation& rotation);

/// The images have the kernel's type, and lie apart.
void rotate(Run& run, Kernel& kernel, const schedules::WarpKnobs& knobs, const View& in, const View& out,
            const Rotation& rotation);

/// A kernel's positions have room for an image and an output of up to this side.
constexpr std::int64_t max_warp_side = 1 << 15;

inline bool takes_one_launch(const View& in, const View& out) {
  return fits_kernel(in) && fits_kernel(out) &&
         std::max({in.shape.rows, in.shape.columns, out.shape.rows, out.shape.columns}) <= max_warp_side;
}

}  // namespace halokit::emitted
