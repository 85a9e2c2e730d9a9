#pragma once

#include <span>

#include "emitted/kernel.h"
#include "halokit/convolve.h"

namespace halokit::emitted {

Shape filtered_shape(Run& run, Shape image, Shape taps, Mode mode);

/// Fails unless the magnitudes of the taps sum to less than `most`.
void check_taps(Run& run, const double* taps, std::int64_t count, double most);

/// Taps on the device, as a kernel wants them packed.
class PackedTaps {
 public:
  /// `like` says where the device is.
  PackedTaps(Run& run, Constants& packed, DType dtype, const View& like);
  /// Of the caller's, for a float `dtype`. `places` has the index of each among them plus 1, or 0 for
  /// padding.
  PackedTaps(Run& run, const double* given, std::span<const int> places, DType dtype, const View& like);

  [[nodiscard]] Buffer run(std::int64_t first, std::int64_t length) const {
    return {run_, shifted(view_, first), view_.dtype, {{length, 1}}};
  }
  [[nodiscard]] Buffer block(std::int64_t first_run, std::int64_t runs, std::int64_t pitch) const {
    return {run_, shifted(view_, first_run * pitch), view_.dtype, {{pitch, 1}, {runs, pitch}}};
  }
  /// Runs that each go back from the last of their `length` taps.
  [[nodiscard]] Buffer backward(std::int64_t first, std::int64_t length, std::int64_t runs,
                                std::int64_t pitch) const {
    return {run_, shifted(view_, first + length - 1), view_.dtype, {{length, -1}, {runs, pitch}}};
  }

 private:
  Run& run_;
  Scratch copy_;
  View view_;
};

/// What every launch of a direct or a separable filter is told.
struct FilterPass {
  Border border;
  double fill;
  int left;  ///< In samples.
  int top;
  bool accumulates;
};

template <class... Taps>
void launch_filter(Run& run, Kernel& kernel, const View& in, const View& out, const FilterPass& pass,
                   const Taps&... taps) {
  const auto buffer = [&](const View& image, DType dtype) {
    const auto [rows, columns, channels] = image.shape;
    return Buffer(
        run, image, dtype,
        {{columns * channels, channels == 1 ? image.strides.column : 1}, {rows, image.strides.row}, {1, 0}});
  };
  launch(run, kernel, buffer(in, DType::uint8), buffer(in, DType::uint16), buffer(in, DType::int16),
         buffer(in, DType::float32), buffer(in, DType::float64), in.dtype,
         static_cast<int>(in.shape.channels), pass.border, pass.fill, pass.left, pass.top, pass.accumulates,
         buffer(out, out.dtype), taps..., buffer(out, out.dtype));
}

/// Output row y reads `rows` of the input, from y + `top` on. That is at most y.
struct RowWindow {
  std::int64_t top;
  std::int64_t rows;
  bool wraps;
};

/// Calls `filter` on the images, or if a kernel cannot take them whole, on copies of some rows at a time.
void filter_in_chunks(Run& run, const View& in, const View& out, RowWindow window, const double* taps,
                      void (*filter)(Run& run, const View& in, const View& out, const double* taps));

}  // namespace halokit::emitted
