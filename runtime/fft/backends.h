#pragma once

#include "fft/fft.h"
#include "fft/sine.h"

namespace halokit::fft {

std::unique_ptr<RealTransform> cufft_transform(const Problem& problem);

/// What ducc.cpp offers at one CPU level.
struct CpuBackend {
  std::unique_ptr<RealTransform> (*real_transform)(const Problem& problem);
  std::unique_ptr<ColumnSines> (*column_sines)(const Call& call, Shape shape, DType dtype);
  std::int64_t vector_bytes;
};

const CpuBackend& cpu_backend(Target level);

}  // namespace halokit::fft

// The only symbols of ducc.cpp that stay global. ducc has no use for vectors wider than AVX2's.
extern "C" const halokit::fft::CpuBackend halokit_ducc_baseline, halokit_ducc_avx2;
