#pragma once

#include "halokit/piv.h"

namespace halokit {

/// The windows of one pass. The first starts at the frame's top-left pixel.
struct WindowGrid {
  Shape window;
  Offset step;
  Shape count;

  WindowGrid(Shape frame, Shape size, Offset spacing)
      : window(size),
        step(spacing),
        count{(frame.rows - size.rows) / spacing.y + 1, (frame.columns - size.columns) / spacing.x + 1} {}

  [[nodiscard]] double x_of(std::int64_t column) const {
    return static_cast<double>(2 * column * step.x + window.columns - 1) / 2;
  }
  [[nodiscard]] double y_of(std::int64_t row) const {
    return static_cast<double>(2 * row * step.y + window.rows - 1) / 2;
  }
};

}  // namespace halokit
