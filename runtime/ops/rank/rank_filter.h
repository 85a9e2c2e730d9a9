#pragma once

#include <optional>

#include "exec/cost_model.h"
#include "ops/rank/selection.h"

namespace halokit {

/// By a sorting network if the window has one, and else by selection. The output has the input's type.
class RankFilter {
 public:
  /// For jobs of about the size of `like`, with its type and channels.
  RankFilter(const Call& call, abi::Rank rank, const RankWindow& window, NanPolicy nan,
             const VolumeJob& like);

  void run(const Call& call, const VolumeJob& job) const;

  [[nodiscard]] Work describe(Shape out) const;
  /// About what an output takes at those rates.
  [[nodiscard]] double sample_seconds(const Rates& rates) const;

 private:
  KeyCoding coding_;
  const Network* network_ = nullptr;
  std::optional<Selection> selection_;
  double comparisons_;  ///< For each output.
};

}  // namespace halokit
