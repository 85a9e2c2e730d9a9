#pragma once

#include <functional>
#include <memory>

#include "exec/constants.h"
#include "ops/filter/filter.h"
#include "ops/filter/fused_spectrum.h"
#include "ops/pointwise/combine.h"

namespace halokit {

/// The fused transform, made ready for some taps.
class FusedTiles {
 public:
  /// `taps` are on the host, in correlation order. With `judges`, a transform that would cost quiet
  /// outputs their accuracy gives only non-finite ones.
  FusedTiles(const Call& call, const FusedTiling& tiling, const ConstView& taps, bool judges);

  /// Gets one channel of a chunk of the job, and a probe of each of its transforms: one of the outputs, all
  /// of which a sample that is not finite, or near overflow, makes non-finite.
  using Check = std::function<bool(const Job& chunk, const ConstBatch& probes)>;

  /// Takes a job as `Filter::run` does. Gives up, and returns false, when `check` does. An empty one passes
  /// all.
  [[nodiscard]] bool run(const Call& call, const Job& job, const Check& check) const;

  /// Gives up if any probe is not finite. To find that out, a call on the GPU waits for the stream.
  [[nodiscard]] bool run(const Call& call, const Job& job) const;

  /// One launch, with no check, for a job of one channel. A variant that deconvolves puts each sum through
  /// `finish`, whose `b` is shaped like the output.
  void transform(const Call& call, const Job& job, const Combination& finish) const;

  [[nodiscard]] const FusedTiling& tiling() const { return tiling_; }
  [[nodiscard]] bool judges() const { return judges_; }
  /// The outputs of one transform.
  [[nodiscard]] Shape outputs() const { return {tiling_.step.rows, 2 * tiling_.step.columns}; }
  /// Dense, in the call's memory.
  [[nodiscard]] ConstView taps() const { return spectrum_->taps(table_.view()); }

 private:
  [[nodiscard]] std::int64_t most_transforms(const Call& call, const Job& job) const;
  [[nodiscard]] ConstBatch probes_of(const Job& job) const;

  FusedTiling tiling_;
  bool judges_;
  std::shared_ptr<FusedSpectrum> spectrum_;
  Constants table_;
};

}  // namespace halokit
