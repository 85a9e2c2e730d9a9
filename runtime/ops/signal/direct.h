#pragma once

#include "fir_variants.h"
#include "ops/filter/packed_taps.h"
#include "ops/signal/job.h"

namespace halokit {

/// The taps that one launch takes. Tap q is at depth q / step of phase q % step, and the deepest row of that
/// table may have only some `long_phases`.
struct FirPass {
  std::int64_t first_tap;
  int phases;
  int depth;
  int long_phases;
  bool accumulates;
};

template <class Visit>
void for_each_pass(const schedules::FirKnobs& knobs, std::int64_t length, std::int64_t step,
                   const Visit& visit) {
  const Parts depths(ceil_div(length, step), knobs.max_depth);
  const Parts phases(std::min(step, length), knobs.max_phases);
  for (std::int64_t i = 0; i < depths.count; ++i) {
    for (std::int64_t j = 0; j < phases.count; ++j) {
      const std::int64_t first_tap = depths.first(i) * step + phases.first(j);
      if (first_tap >= length) continue;
      const std::int64_t in_last_row =
          std::clamp<std::int64_t>(length - first_tap - (depths.length(i) - 1) * step, 0, phases.length(j));
      const bool complete = in_last_row == phases.length(j);
      visit(FirPass{first_tap, static_cast<int>(phases.length(j)),
                    static_cast<int>(depths.length(i) - (complete ? 0 : 1)),
                    static_cast<int>(complete ? 0 : in_last_row), i + j > 0});
    }
  }
}

/// The sum itself. Taps that are too many for one pass of the variant are cut up, and their results added.
class DirectFir final : public FirFilter {
 public:
  /// Without `may_interleave`, the CPU writes along time whatever the job's layout.
  DirectFir(const Call& call, const FirJob& job, bool may_interleave = true,
            const Specialized* specialized = nullptr);

  void run(const Call& call, const FirJob& job) const override;
  [[nodiscard]] bool writes_interleaved() const override { return variant_.knobs.across_channels; }
  [[nodiscard]] Work describe(const FirJob& job) const override;

 private:
  void run_passes(const Call& call, const FirJob& job) const;

  variants::fir_variant variant_;
};

}  // namespace halokit
