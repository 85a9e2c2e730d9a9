#pragma once

#include <string>

#include "halokit/rotate.h"
#include "ops/piv/grid.h"

namespace halokit {

/// What one pass does. Displacements are in pixels, with y down.
struct PassSettings {
  WindowGrid grid;
  float taper = 0;
  float min_quality = 0, min_correlation = 0, max_residual = 0;
  std::array<float, 2> least = {}, most = {};  ///< Of u and v.
  bool tries_second_peak = false;
};

/// The grid of each pass. Throws for whatever `PivSettings` would refuse, and reads no pixel.
std::vector<WindowGrid> checked_grids(Shape frame, const PivOptions& options);

/// Checked options for frames of one shape. They refer to no array of the caller's.
struct PivSettings {
  PivSettings(Shape frame_shape, const PivOptions& given, const Execution& execution);

  /// The share of the displacement that the first frame is sampled at. That of the second is 1 more.
  [[nodiscard]] float first_share() const { return options.from_first ? 0 : -0.5F; }
  /// What turns a displacement along x, or along y, into u or v.
  [[nodiscard]] double speed(int axis) const {
    return (axis == 1 && options.y_up ? -1 : 1) * options.scale / options.dt;
  }
  /// The same for a place.
  [[nodiscard]] Point place_of(double x, double y) const {
    return {x * options.scale, (options.y_up ? static_cast<double>(frame.rows - 1) - y : y) * options.scale};
  }

  Shape frame;
  PivOptions options;  ///< Without the mask and the background.
  std::vector<PassSettings> passes;
  /// To add to each frame: less the background, and NaN where masked. Empty if there is neither.
  std::vector<double> offsets;
  std::string key;  ///< All that the passes' launches depend on, but for memory.
};

}  // namespace halokit
