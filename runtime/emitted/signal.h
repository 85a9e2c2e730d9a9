#pragma once

#include "emitted/filter.h"
#include "halokit/fir.h"

namespace halokit::emitted {

/// Of the output of `fir`. Unlike an image, signals may be empty.
Shape filtered_signals_shape(Run& run, std::int64_t channels, std::int64_t length, Shape taps,
                             const FirOptions& options);

/// Fails unless each row of the taps is symmetric, as zero phase needs.
void check_symmetric(Run& run, const double* taps, Shape shape);

/// Whether a kernel with the knob `aligned` can write it.
bool is_aligned_for_fir(const View& out);

/// Signals of one row serve every channel of the output. `scalars` are the kernel's, from `first` to
/// `accumulate`.
template <class... Scalars>
void launch_fir(Run& run, Kernel& kernel, const View& in, const View& out, const Buffer& taps,
                Scalars... scalars) {
  const auto buffer = [&](const View& signals, DType dtype) {
    return Buffer(
        run, signals, dtype,
        {{signals.shape.columns, 1}, {out.shape.rows, signals.shape.rows > 1 ? signals.strides.row : 0}});
  };
  launch(run, kernel, buffer(in, DType::uint8), buffer(in, DType::uint16), buffer(in, DType::int16),
         buffer(in, DType::float32), buffer(in, DType::float64), in.dtype, taps, scalars...,
         buffer(out, out.dtype), buffer(out, out.dtype));
}

/// Calls `filter` on as many channels at a time as a kernel can take.
void fir_in_chunks(Run& run, const View& in, const View& out, const double* taps,
                   void (*filter)(Run& run, const View& in, const View& out, const double* taps,
                                  std::int64_t first_channel));

}  // namespace halokit::emitted
