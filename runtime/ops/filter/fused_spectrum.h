#pragma once

#include <memory>
#include <vector>

#include "exec/constants.h"
#include "exec/launch.h"
#include "halokit/array.h"
#include "ops/filter/fused_tiling.h"
#include "ops/filter/verdicts.h"

namespace halokit {

/// Whether the spectrum of these taps, which are on the host, keeps its digits when it is scaled down.
bool can_fuse(const ConstView& taps);

/// All that the fused kernel and its repair need of some taps, in one table.
class FusedSpectrum {
 public:
  /// `taps` are on the host, in correlation order. The latest few results are kept, since a spectrum can take
  /// longer than filtering with it.
  static std::shared_ptr<FusedSpectrum> of(const Call& call, const FusedTiling& tiling,
                                           const ConstView& taps);
  static void forget();

  FusedSpectrum(const Call& call, const FusedTiling& tiling, const ConstView& taps);

  /// On the host.
  [[nodiscard]] ConstView table() const { return table_.view(); }
  [[nodiscard]] Constants::Residence& residence() { return residence_; }
  [[nodiscard]] const TapSummary& summary() const { return summary_; }

  // The parts of a copy of the table.
  [[nodiscard]] Buffer spectrum(const ConstView& copy) const;
  [[nodiscard]] Buffer roots(const ConstView& copy) const;
  [[nodiscard]] ConstView taps(const ConstView& copy) const;

 private:
  [[nodiscard]] bool is_of(const Call& call, const FusedTiling& tiling, const ConstView& taps) const;

  VariantInfo variant_;
  const cuda::Gpu* gpu_;
  Shape tile_;
  std::int64_t root_count_;
  Shape taps_shape_;
  std::vector<double> taps_;
  TapSummary summary_;
  Array table_;
  Constants::Residence residence_;
};

}  // namespace halokit
