#pragma once

#include <functional>

#include "halokit/halokit.h"

namespace halokit::bench {

/// The median time of warm runs, for about `budget` seconds. Short runs are timed in batches, with one wait
/// for the GPU at the end of each; a very long one is timed once.
double median_seconds(const std::function<void()>& run, Device device, double budget = 0.5);

/// Seeded samples, uniform over [0, 1) or over the range of an integer type.
Array random_array(Shape shape, DType dtype, Memory memory);

inline Memory memory_of(Device device) { return device == Device::cuda ? Memory::cuda : Memory::host; }

/// What the machine can do at best.
struct Limits {
  double copy_bytes_per_second = 0;  ///< Read plus written, for the benchmark's float32 image.
  double float32_flops = 0;
  double float64_flops = 0;
};

/// `execution` names the CPU or CUDA.
Limits measure_limits(const Execution& execution);

}  // namespace halokit::bench
