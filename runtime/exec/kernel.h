#pragma once

#include <array>
#include <limits>
#include <optional>
#include <string>

#include "core/views.h"
#include "exec/staging.h"
#include "halokit/border.h"

namespace halokit {

/// Some outputs, and the input that they are computed from.
struct Job {
  ConstBatch in = {};
  Batch out = {};
  /// What lies outside the input. Every output's window touches the input.
  Border border = Border::constant;
  double fill = 0;
  /// Where in the input the window of the first output starts.
  std::int64_t left = 0;
  std::int64_t top = 0;
  std::int64_t first_row = 0;   ///< Of the whole output, if this is a chunk of it.
  std::int64_t first_item = 0;  ///< Likewise, counted through all the batches in turn.
};

/// Output (y, x) reads within `size` inputs from (top + y * row_step, left + `column_of(x)`) on.
struct Window {
  Shape size{1, 1};
  std::int64_t row_step = 1;
  std::int64_t column_step = 1;
  /// So many outputs share one step. Rows are cut only after multiples of it.
  std::int64_t column_period = 1;

  [[nodiscard]] std::int64_t column_of(std::int64_t x) const { return x / column_period * column_step; }
};

/// For a report.
struct Work {
  std::string_view method;
  std::string variant;
  double flops;
};

/// One way to do an operation, made ready for one device. It states which jobs it takes, and the executor
/// brings every other job into that form.
class Kernel {
 public:
  struct Traits {
    Needs in = {};
    Needs out = {};
    /// With a window, jobs are cut until 32-bit indices reach all their samples. Without one, an output may
    /// read anywhere in its item, and items stay whole.
    std::optional<Window> window = {};
    /// Chunks are best a multiple of this. Rows are cut only under a constant border.
    Shape unit{64, max_extent};
    /// The size of a chunk that needs a stand-in, for each thread; 0 takes one that stays in the cache.
    std::int64_t chunk_bytes = 0;
    std::int64_t max_items = 1;
    std::int64_t max_rows = max_extent;
    /// About what an output sample takes one core. A small job gets fewer threads.
    double sample_seconds = 1;
    bool waits = false;  ///< For the GPU, so that no graph can capture it.
    /// It refers to nothing of the call that made it but `operands`, so later calls on any thread or stream
    /// may run it.
    bool reusable = false;
    /// The caller's arrays besides the job's, which each run reads where they lie.
    std::array<const void*, 3> operands = {};
  };

  explicit Kernel(const Traits& traits) : traits_(traits) {}
  virtual ~Kernel() = default;
  Kernel(const Kernel&) = delete;
  Kernel& operator=(const Kernel&) = delete;

  [[nodiscard]] const Traits& traits() const { return traits_; }

  /// Takes only jobs that meet the traits, and whose output lies apart from their input.
  virtual void run(const Call& call, const Job& job) const = 0;

  /// Of one item.
  [[nodiscard]] virtual Work describe(Shape out) const = 0;

 protected:
  Traits traits_;
};

/// A CUDA grid has at most this many blocks in y and in z.
constexpr std::int64_t max_grid_blocks = 65535;

/// The traits of a kernel whose generator reads a batch of any type with a border, and writes `out`.
inline Kernel::Traits window_traits(const Call& call, Shape window, DType out) {
  // Scattered stores cost a GPU nothing extra. No variant's block has fewer than 16 rows.
  if (call.on_gpu()) {
    return {.in = {{}, Layout::flat_rows},
            .out = {out, Layout::flat_rows},
            .window = Window{window},
            .max_items = max_grid_blocks,
            .max_rows = 16 * max_grid_blocks};
  }
  return {.in = {{}, Layout::flat_rows},
          .out = {out, Layout::adjacent},
          .window = Window{window},
          .max_items = max_extent};
}

}  // namespace halokit
