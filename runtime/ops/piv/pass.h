#pragma once

#include "ops/piv/correlation.h"
#include "ops/piv/frames.h"

namespace halokit {

/// One size of window, from the frames to a field without gaps. All its work is queued on the call's device.
class Pass {
 public:
  /// `previous` is null for the first, and must outlive this. `zero` is a float of 0 in the call's memory.
  Pass(const Call& call, Arena& arena, const PassSettings& settings, const FramePairs& frames,
       const Pass* previous, const void* zero, std::int64_t ensemble);

  [[nodiscard]] const Correlation& correlation() const { return correlation_; }

  /// Deforms the frames as they are loaded, and correlates them. The arguments are as for `Correlation::add`.
  void add(const Call& call, std::int64_t index, void* tiles) const;
  /// After the last `add`. Sets `field`.
  void validate(const Call& call) const;
  /// After that. `out` gets the fields of `abi::VectorField`.
  void describe_vectors(const Call& call, const Records& out) const;

  [[nodiscard]] NodeField field() const { return {settings_.grid, nodes_}; }

 private:
  [[nodiscard]] const Records& correlated() const {
    return previous_ != nullptr ? frames_.deformed() : frames_.original();
  }
  /// For a kernel whose first arguments are what was measured.
  template <class Entry, class... Arguments>
  void launch_on_measured(const Call& call, const Entry& variant, Arguments&&... arguments) const;

  const PassSettings& settings_;
  const FramePairs& frames_;
  const Pass* previous_;
  const void* zero_;
  Correlation correlation_;
  Records candidates_, tested_, filled_, nodes_;
};

}  // namespace halokit
