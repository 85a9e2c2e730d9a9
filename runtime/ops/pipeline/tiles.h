#pragma once

#include "core/views.h"
#include "generators/pipeline/abi.h"

// Emitted libraries compile this too.
namespace halokit::pipelines {

inline int first_halo_rows(const abi::Pass& pass) {
  return pass.stages.empty() ? 0 : pass.stages.front().halo_y;
}

/// Tiles of at most that size that share an image evenly, for so many threads.
inline Shape cpu_tile(Shape most, std::int64_t halo_rows, Shape image, std::int64_t threads) {
  const auto even_side = [](std::int64_t side, std::int64_t tiles, std::int64_t unit) {
    return round_up(ceil_div(side, tiles), unit);
  };
  const std::int64_t across = ceil_div(image.columns, most.columns);
  // Lower tiles give every thread one, until their halo would be most of them.
  const std::int64_t lowest = std::max<std::int64_t>(std::min(2 * halo_rows, most.rows), 8);
  const std::int64_t down =
      std::max(ceil_div(image.rows, most.rows), std::min(ceil_div(threads, across), image.rows / lowest));
  return {even_side(image.rows, down, abi::cpu_strip),
          even_side(image.columns, across, abi::tile_width_unit)};
}

/// For a pass with reductions: the shape of its outputs.
inline Shape tiles_of(Shape image, Shape tile) {
  return {ceil_div(image.rows, tile.rows), ceil_div(image.columns, tile.columns)};
}

}  // namespace halokit::pipelines
