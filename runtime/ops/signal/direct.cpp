#include "ops/signal/direct.h"

#include <algorithm>
#include <limits>

#include "core/views.h"
#include "exec/launch.h"
#include "generators/signal/abi.h"

namespace halokit {
namespace {

/// What a variant with `aligned` takes. Its grid has a row of blocks for each channel.
bool is_aligned(const FirJob& job) {
  const ConstView out = job.out;
  return job.step == 1 && sample_stride(job.signals) == 1 && sample_stride(out) == 1 &&
         out.shape.rows <= max_grid_blocks &&
         reinterpret_cast<std::uintptr_t>(out.data) % abi::fir_aligned_bytes == 0 &&
         out.shape.columns % abi::fir_aligned_outputs == 0 &&
         (out.shape.rows == 1 || out.strides.row % abi::fir_aligned_outputs == 0);
}

ConstView for_every_channel(ConstView view, std::int64_t channels) {
  if (view.shape.rows == 1) view.strides.row = 0;
  view.shape.rows = channels;
  return view;
}

}  // namespace

DirectFir::DirectFir(const Call& call, const FirJob& job, bool may_interleave, const Specialized* specialized)
    : variant_(
          call.choose(variants::fir, job.taps.dtype,
                      {job.out.shape.rows, job.out.shape.columns, std::min(job.step, job.taps.shape.columns),
                       may_interleave && is_column_major(job.signals.shape.rows > 1 ? job.signals : job.out),
                       is_aligned(job)},
                      specialized)) {}

void DirectFir::run(const Call& call, const FirJob& job) const {
  // A chunk of an aligned job need not be aligned itself.
  const bool fits = !variant_.knobs.aligned || is_aligned(job);
  (fits ? *this : DirectFir(call, job)).run_passes(call, job);
}

void DirectFir::run_passes(const Call& call, const FirJob& job) const {
  const std::int64_t channels = job.out.shape.rows;
  const std::int64_t length = job.taps.shape.columns;
  const ConstView taps = for_every_channel(job.taps, channels);
  const auto oriented = [&](const ConstView& view) { return writes_interleaved() ? transposed(view) : view; };
  const ConstView signals = oriented(for_every_channel(job.signals, channels));
  const ConstView out = oriented(job.out);

  for_each_pass(variant_.knobs, length, job.step, [&](const FirPass& pass) {
    launch_on_source(call, variant_, signals,
                     Buffer(shifted(taps, -pass.first_tap).data, taps.dtype, taps.memory,
                            {{length - pass.first_tap, -1}, {channels, taps.strides.row}}),
                     static_cast<int>(job.first + pass.first_tap), static_cast<int>(job.step), pass.phases,
                     pass.depth, pass.long_phases, pass.accumulates, Buffer(out), Buffer(out));
  });
}

Work DirectFir::describe(const FirJob& job) const {
  return {"direct", halokit::describe(variant_),
          2 * static_cast<double>(job.out.shape.samples()) * static_cast<double>(job.taps.shape.columns)};
}

}  // namespace halokit
