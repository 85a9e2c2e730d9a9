#include "piv/statistics.h"

#include <fmt/core.h>

#include <cmath>

namespace halokit::app {

void FieldStatistics::add(const PivField& field) {
  if (counts_.empty()) {
    mean_ = field;
    squares_.resize(field.vectors.size());
    counts_.resize(field.vectors.size());
  }
  for (std::size_t i = 0; i < counts_.size(); ++i) {
    const PivVector& vector = field.vectors[i];
    PivVector& mean = mean_.vectors[i];
    if (vector.status != PivStatus::ok) {
      if (counts_[i] == 0) mean = {vector.x, vector.y, NAN, NAN, NAN, vector.status};
      continue;
    }
    if (counts_[i] == 0) mean = vector;
    // Welford's update, which never subtracts two large sums.
    const auto count = static_cast<double>(++counts_[i]);
    const auto update = [count](double& average, double value) {
      const double deviation = value - average;
      average += deviation / count;
      return deviation * (value - average);
    };
    squares_[i][0] += update(mean.u, vector.u);
    squares_[i][1] += update(mean.v, vector.v);
    update(mean.quality, vector.quality);
  }
}

PivField FieldStatistics::rms() const {
  PivField field = mean_;
  for (std::size_t i = 0; i < counts_.size(); ++i) {
    if (counts_[i] == 0) continue;
    field.vectors[i].u = std::sqrt(squares_[i][0] / static_cast<double>(counts_[i]));
    field.vectors[i].v = std::sqrt(squares_[i][1] / static_cast<double>(counts_[i]));
  }
  return field;
}

void StatusCounts::add(const PivField& field) {
  for (const PivVector& vector : field.vectors) ++counts_[static_cast<int>(vector.status)];
}

std::string StatusCounts::summary() const {
  const auto [ok, outliers, blank, masked] = counts_;
  const double share =
      static_cast<double>(outliers) / static_cast<double>(std::max<std::int64_t>(ok + outliers, 1));
  return fmt::format("{} vectors: {} ok, {} rejected ({:.1f}%), {} blank, {} masked",
                     ok + outliers + blank + masked, ok, outliers, 100 * share, blank, masked);
}

}  // namespace halokit::app
