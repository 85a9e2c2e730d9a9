#include "ops/filter/spectra.h"

#include <algorithm>
#include <cmath>

#include "core/dtypes.h"
#include "core/launch.h"
#include "core/views.h"
#include "fft_multiply_variants.h"
#include "ops/convert.h"

namespace halokit {

std::int64_t gpu_batch_transforms(std::int64_t bytes) {
  // cuFFT may need as much again. Batches that fit the L2 cache are no faster.
  constexpr std::int64_t batch_bytes = std::int64_t{104} << 20;
  // A grid has at most 65535 blocks in y and z.
  constexpr std::int64_t most = std::min<std::int64_t>(65535, Readback::max_bytes / sizeof(double));
  return std::min((overrides().band_bytes > 0 ? overrides().band_bytes : batch_bytes) / bytes, most);
}

std::int64_t even_part(std::int64_t total, std::int64_t limit) {
  return ceil_div(total, ceil_div(total, std::max<std::int64_t>(limit, 1)));
}

void multiply_spectra(const Call& call, DType dtype, const fft::Layout& layout, void* spectra,
                      std::int64_t count, const void* kernel, double scale) {
  const Buffer::Dimension lanes{layout.lanes, 1}, parts{2, layout.lanes},
      blocks{layout.blocks, 2 * layout.lanes};
  const auto all = [&] {
    return Buffer(spectra, dtype, call.memory(), {lanes, parts, blocks, {count, layout.spectrum_samples()}});
  };
  launch(call, call.choose(variants::fft_multiply, dtype), all(),
         Buffer(kernel, dtype, call.memory(), {lanes, parts, blocks}), scale, all());
}

FiniteCheck::FiniteCheck(const Call& call, const ConstView& first_frequencies) : values_(first_frequencies) {
  if (!call.on_gpu()) {
    finite_ = all_finite(values_.data);
  } else if (is_dense(values_)) {
    readback_.emplace(call, values_.data, bytes_of(values_));
  } else {
    const Scratch gathered(call, values_.shape, values_.dtype);
    convert(call, transposed(values_), transposed(gathered.view()));
    readback_.emplace(call, gathered.data(), bytes_of(values_));
  }
}

bool FiniteCheck::all_finite(const void* dense) const {
  return visit_dtype(values_.dtype, [&]<class Sample>(Sample) {
    const auto* const first = static_cast<const Sample*>(dense);
    return std::all_of(first, first + values_.shape.rows, [](Sample value) { return std::isfinite(value); });
  });
}

}  // namespace halokit
