#include "ops/filter/tile_crop.h"

#include <algorithm>
#include <cmath>

#include "core/dtypes.h"
#include "core/launch.h"
#include "core/scratch.h"
#include "core/views.h"
#include "ops/convert.h"

#if HALOKIT_HAS_CUDA
#include "fft_crop_variants.h"
#endif

namespace halokit {

void crop_tiles(const Call& call, const ConstView& first_tile, [[maybe_unused]] const TileGrid& grid,
                const View& out) {
  if (!call.on_gpu())
    return convert(call, crop_columns(crop_rows(first_tile, 0, out.shape.rows), 0, out.shape.columns), out);
#if HALOKIT_HAS_CUDA
  const std::int64_t pitch = first_tile.strides.row;
  const std::int64_t tile = first_tile.shape.rows * pitch;
  launch(
      call, call.choose(variants::fft_crop, out.dtype),
      Buffer(first_tile.data, out.dtype, Memory::cuda,
             {{grid.step_x, 1}, {grid.step_y, pitch}, {grid.across, tile}, {grid.down, grid.across * tile}}),
      Buffer(out));
#endif
}

bool tiles_are_finite(const Call& call, const TileGrid& grid, const ConstView& out) {
  ConstView corners = out;
  corners.shape = {grid.down, grid.across, out.shape.channels};
  corners.strides.row *= grid.step_y;
  corners.strides.column *= grid.step_x;
  std::optional<Scratch> gathered;
  if (!is_dense(corners)) {
    convert(call, corners, gathered.emplace(call, corners.shape, out.dtype).view());
    corners = gathered->view();
  }
  std::optional<Scratch> fetched;
  if (call.on_gpu()) {
    fetched.emplace(call.on_host(), corners.shape, out.dtype);
    cuda::copy_bytes(call.queue, fetched->data(), corners.data, dense_bytes(corners.shape, out.dtype));
    cuda::synchronize(call.queue);
    corners = fetched->view();
  }
  return visit_dtype(out.dtype, [&]<class Sample>(Sample) {
    const auto* const first = static_cast<const Sample*>(corners.data);
    return std::all_of(first, first + corners.shape.samples(),
                       [](Sample value) { return std::isfinite(value); });
  });
}

}  // namespace halokit
