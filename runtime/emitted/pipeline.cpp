#include "emitted/pipeline.h"

#include <cinttypes>

namespace halokit::emitted {

Shape tile_for(Run& run, Memory memory, Shape most, int halo_rows, Shape size) {
  if (memory == Memory::host) return pipelines::cpu_tile(most, halo_rows, size, run.thread_count());
  if (size.rows > grid_rows * most.rows)
    run.fail("its images have at most %" PRId64 " rows, not %" PRId64, grid_rows * most.rows, size.rows);
  return most;
}

void check_count(Run& run, double steps, double most) {
  if (!(steps >= 0 && steps <= most && steps == std::floor(steps)))
    run.fail("the count of a repeat is a whole number from 0 to %.0f, not %g", most, steps);
}

void reduce(Run& run, const View& tiles, abi::Op op, double& total) {
  const auto fold = [&]<class Sample>(Sample) {
    constexpr std::int64_t together = 4096;
    Sample values[together];
    for (std::int64_t first = 0; first < tiles.shape.samples(); first += together) {
      const Shape part{1, std::min(together, tiles.shape.samples() - first)};
      copy_rows(run, view(static_cast<Sample*>(tiles.data) + first, part, tiles.memory), view(values, part));
      for (std::int64_t i = 0; run.ok() && i < part.columns; ++i)
        total = pipelines::evaluate(op, true, std::array<double, 2>{total, values[i]});
    }
  };
  tiles.dtype == DType::float64 ? fold(double{}) : fold(float{});
}

}  // namespace halokit::emitted
