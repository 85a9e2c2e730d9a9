#include "ops/stencil/norms.h"

#include <algorithm>
#include <cmath>
#include <vector>

#include "core/volumes.h"
#include "exec/readback.h"
#include "exec/scratch.h"
#include "residual_variants.h"

namespace halokit {
namespace {

Norms norms_of_planes(const Call& call, const Recurrence& recurrence, const ConstBatch& image,
                      const ConstBatch& source) {
  const auto [rows, columns, channels] = image.shape;
  const auto& variant = call.choose(variants::residual, image.dtype, {columns});
  const std::int64_t together = planes_per_launch(call, {image, source});

  // Enough tiles to fill the device, and few enough for the host to add up.
  const std::int64_t wanted_tiles =
      call.on_gpu() ? 2048 : std::clamp<std::int64_t>(rows * columns >> 14, 32, 256);
  const std::int64_t across = ceil_div(columns, variant.knobs.tile_width);
  const std::int64_t tile_rows =
      round_up(ceil_div(rows, ceil_div(wanted_tiles, across * together)), variant.knobs.rows);
  const std::int64_t down = ceil_div(rows, tile_rows);

  const std::int64_t in_plane = 3 * across * down, count = image.items * in_plane;
  const auto sum_tiles = [&](void* sums) {
    for (std::int64_t first = 0; first < image.items; first += together) {
      const ConstBatch planes = crop_items(image, first, together);
      launch_on_planes(call, variant, recurrence, planes, crop_items(source, first, together), tile_rows,
                       Buffer(static_cast<double*>(sums) + first * in_plane, DType::float64, call.memory(),
                              {{3, 1}, {across, 3}, {down, 3 * across}, {planes.items, in_plane}}));
    }
  };
  const auto add_up = [&](const double* sums) -> Norms {
    std::array<double, 3> total{};
    for (std::int64_t i = 0; i < count; i += 3)
      total = {total[0] + sums[i], total[1] + sums[i + 1], total[2] + sums[i + 2]};
    return {std::sqrt(total[0]), std::sqrt(total[1]), std::sqrt(total[2])};
  };
  if (call.on_gpu())
    return add_up(
        static_cast<const double*>(Readback(call, sum_tiles, count * size_of(DType::float64)).wait()));
  std::vector<double> sums(count);
  sum_tiles(sums.data());
  return add_up(sums.data());
}

}  // namespace

Norms measure_norms(const Workspace& space, const ConstBatch& image, bool with_change, bool with_source) {
  const bool of_volumes = space.recurrence.in_volume.has_value();
  if (!of_volumes && !space.marked) return norms_of_planes(space.call, space.recurrence, image, space.source);

  // A step with no weights leads to its source, so its change is their difference.
  const auto beside = [&](const ConstBatch& other, double scale) {
    const auto planes = [&](const ConstBatch& batch) { return of_volumes ? all_planes_of(batch) : batch; };
    return norms_of_planes(space.call, {.source_scale = scale}, planes(image), planes(other));
  };
  Norms norms = with_source ? beside(space.source, space.recurrence.source_scale) : Norms{};
  if (!with_change) return {0, norms.image, norms.source};
  const ScratchBatch next(space.call, image.shape, image.items, image.dtype);
  step_solver({space.call, space.recurrence, image, space.source, next.batch(), space.marked}, 1)
      ->advance(0, 1);
  const Norms stepped = beside(next.batch(), 1);
  return {stepped.change, stepped.image, norms.source};
}

}  // namespace halokit
