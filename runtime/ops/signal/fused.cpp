#include "ops/signal/fused.h"

#include "exec/launch.h"

#include "core/views.h"

#include "ops/signal/choice.h"
#include "ops/signal/direct.h"
#include "ops/signal/fft.h"

#include "fir_repair_variants.h"

namespace halokit {
namespace {

/// Queues direct sums for the transforms whose outputs turn out not to be finite.
void repair_on_gpu(const Call& call, const Job& chunk, const ConstView& taps, const FusedTiles& tiles) {
  // More blocks finish a long sum sooner, but each takes a moment even if it has nothing to do.
  const std::int64_t shares = ceil_div(taps.shape.columns, 1024);
  launch_on_source(call, call.choose(variants::fir_repair, taps.dtype),
                   crop_rows(chunk.in, chunk.top, chunk.out.shape.rows),
                   Buffer(taps.data, taps.dtype, taps.memory, {{taps.shape.columns, -1}}),
                   static_cast<int>(chunk.left), Buffer(chunk.out), static_cast<int>(tiles.outputs().columns),
                   static_cast<int>(shares), static_cast<int>(chunk.out.shape.columns), Buffer(chunk.out));
}

}  // namespace

void FusedFir::run(const Call& call, const FirJob& job) const {
  const Job rows{.in = job.signals, .out = job.out, .left = job.first};
  const auto repair = [&](const Job& chunk, const ConstBatch& probes) {
    if (call.on_gpu()) {
      repair_on_gpu(call, chunk, job.taps, tiles_);
    } else {
      const FirJob part{crop_rows(chunk.in, chunk.top, chunk.out.shape.rows), job.taps, chunk.out,
                        chunk.left};
      redo_regions(call, probes, tiles_.outputs(), chunk.out.shape,
                   [&](const Call& worker, const Region& region) { refilter(worker, part, region); });
    }
    return true;
  };
  if (call.on_gpu() || tiles_.judges() ? tiles_.run(call, rows, std::cref(repair)) : tiles_.run(call, rows))
    return;
  const std::int64_t transform = choose_fir_method(call, job, method_, false).transform;
  if (transform > 0) return FftFir(transform).run(call, job);
  DirectFir(call, job, false).run(call, job);
}

Work FusedFir::describe(const FirJob& job) const {
  return {"fft", halokit::describe(*tiles_.tiling().variant), tiles_.tiling().flops(job.out.shape)};
}

}  // namespace halokit
