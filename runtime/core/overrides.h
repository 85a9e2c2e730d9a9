#pragma once

#include <cstdint>
#include <functional>
#include <limits>
#include <optional>
#include <string>

#include "core/process_wide.h"
#include "core/variant.h"

namespace halokit {

struct ProblemKey;
class Replay;

/// Lets tests, the benchmark, the explorer and emitted libraries steer a call. It travels in
/// `Execution::overrides`, must outlive what the call makes, and is not part of the public interface.
struct Overrides {
  std::optional<Target> cpu_level = {};
  std::string variant = {};  ///< Taken wherever its table has it and it can do the job, whatever its `if`.
  /// Answers look-ups of specialized kernels in place of the cache. Any thread of the call may ask.
  std::function<const Specialized*(const ProblemKey&)> find_specialized = {};
  /// Runs `task(0)` to `task(count - 1)` on up to that many threads, in place of the library's own.
  std::function<void(std::int64_t count, int threads, const std::function<void(std::int64_t)>& task)>
      parallel_for = {};
  /// Receives the call, if it is one that can be replayed.
  Replay* replay = nullptr;

  // These let small inputs reach the paths of large ones.
  std::int64_t chunk_bytes = 0;
  /// The most samples that a kernel can address with its 32-bit indices.
  std::int64_t max_span = std::numeric_limits<std::int32_t>::max();
  std::int64_t fft_side = 0;  ///< Of the tiles, where the taps fit in one.
  bool without_cufft = false;
};

inline const Overrides& no_overrides() {
  return process_wide([] { return Overrides(); });
}

}  // namespace halokit
