#pragma once

#include "exec/executor.h"
#include "halokit/nd.h"

namespace halokit {

/// The signals of a call, as few views as will hold them.
class SignalBatches {
 public:
  /// Items of one row become the rows of one view.
  explicit SignalBatches(const Batches& batches);

  /// All have the shapes and layouts of the first.
  [[nodiscard]] ConstView in() const { return merged(batches_.in()); }
  [[nodiscard]] View out() const { return writable(merged(batches_.out())); }

  [[nodiscard]] Traffic traffic() const;

  /// Times `filter(signals, out)` on each view.
  void for_each(const Executor& executor,
                const std::function<void(const ConstView&, const View&)>& filter) const;

 private:
  [[nodiscard]] ConstBatch merged(ConstBatch batch) const;

  const Batches& batches_;
  bool merges_;
};

// The operations of `nd`, where `axes` may have channels: the parts of complex numbers.
void fir_array(const nd::ConstView& signals, const ConstView& taps, const nd::View& out, ItemAxes axes,
               const FirOptions& options, const Execution& execution);
void resample_array(const nd::ConstView& signals, Ratio ratio, const nd::View& out, const ItemAxes& axes,
                    const ResampleOptions& options, const Execution& execution);
void iir_array(const nd::ConstView& signals, const ConstView& sections, const nd::View& out,
               const ItemAxes& axes, const IirOptions& options, const Execution& execution);

/// Of a real array, with time along `axis`.
inline ItemAxes time_axis(const nd::ConstView& signals, int axis) {
  return item_axes(signals, "array of signals", {axis}, 1, 1);
}

}  // namespace halokit
