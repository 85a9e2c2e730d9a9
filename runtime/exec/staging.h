#pragma once

#include <optional>
#include <vector>

#include "core/views.h"
#include "exec/scratch.h"

namespace halokit {

/// How the samples of an image must lie in memory. A copy is dense, in the order that is named.
enum class Layout {
  any,                ///< A copy keeps whichever of rows and columns is the closer together.
  flat_rows,          ///< The samples of a row are evenly spaced, channels innermost.
  adjacent,           ///< Likewise, and one apart.
  adjacent_rows,      ///< The transposed image is `adjacent`.
  adjacent_channels,  ///< Channels are one apart, as the samples in the rows of a volume must be.
  planar_rows,        ///< Columns are one apart. In a copy, each row holds one channel after another.
  planes,             ///< Columns are one apart, and all channels of all items are evenly spaced.
};

/// What a kernel requires of one of its arrays, besides being in the memory of the call.
struct Needs {
  std::optional<DType> dtype = {};  ///< Any, if there is none.
  Layout layout = Layout::any;
  bool own_copy = false;  ///< The caller's array will never do.
};

[[nodiscard]] bool fits(const Call& call, const ConstBatch& batch, const Needs& needs);

/// A dense batch at `data`, with the shape and the items of `like`, that meets `needs`.
Batch laid_out(const void* data, Memory memory, const ConstBatch& like, const Needs& needs);

/// The caller's array if it meets a kernel's needs, or else a stand-in that does.
class Staged {
 public:
  Staged(const Call& call, const ConstBatch& given, const Needs& needs);

  [[nodiscard]] const Batch& view() const { return view_; }
  [[nodiscard]] bool is_copy() const { return stand_in_.has_value(); }

 private:
  std::optional<Scratch> stand_in_;
  Batch view_;
};

class StagedInput : public Staged {
 public:
  StagedInput(const Call& call, const ConstBatch& given, const Needs& needs);
};

class StagedOutput : public Staged {
 public:
  StagedOutput(const Call& call, const Batch& given, const Needs& needs)
      : Staged(call, given, needs), given_(given) {}

  /// Puts what was written to `view()` in the caller's array.
  void deliver(const Call& call) const;

 private:
  Batch given_;
};

/// The samples of a small array in any memory, row by row. Waits for the stream if they are on a GPU.
std::vector<double> fetch_samples(const ConstView& view, const Execution& execution);

}  // namespace halokit
