#include "ops/rank/rank_filter.h"

#include "core/dtypes.h"

namespace halokit {

RankFilter::RankFilter(const Call& call, abi::Rank rank, const RankWindow& window, NanPolicy nan,
                       const VolumeJob& like)
    : coding_(key_coding(like.in.dtype, rank, nan)) {
  const bool median = rank == abi::rank_median;
  if (window.kept.empty() && (!median || nan == NanPolicy::propagate || !is_float(like.in.dtype)))
    network_ = find_network(call, coding_, median, window.size, like.channels);
  comparisons_ = network_ != nullptr ? (median ? 4 : 1) * window.count()
                                     : selection_.emplace(call, rank, window, nan, like).comparisons();
}

void RankFilter::run(const Call& call, const VolumeJob& job) const {
  if (selection_) return selection_->run(call, job);
  run_network(call, *network_, coding_, job, false);
}

Work RankFilter::describe(Shape out) const {
  return {selection_ ? "selection" : "network",
          halokit::describe(selection_ ? selection_->variant() : *network_),
          comparisons_ * static_cast<double>(out.samples())};
}

double RankFilter::sample_seconds(const Rates& rates) const {
  return rates.sample + comparisons_ * (selection_ ? rates.lone_tap : rates.tap);
}

}  // namespace halokit
