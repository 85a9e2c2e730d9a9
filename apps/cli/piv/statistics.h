#pragma once

#include <string>
#include <vector>

#include "halokit/piv.h"

namespace halokit::app {

/// The mean of many fields and the RMS about it, from the vectors that are ok. Where there is none, both are
/// NaN, with the status that the last field had.
class FieldStatistics {
 public:
  /// All have one size.
  void add(const PivField& field);

  [[nodiscard]] const PivField& mean() const { return mean_; }
  [[nodiscard]] PivField rms() const;
  [[nodiscard]] const std::vector<std::int64_t>& counts() const { return counts_; }

 private:
  PivField mean_;
  std::vector<std::array<double, 2>> squares_;  ///< Of the deviations of u and v.
  std::vector<std::int64_t> counts_;
};

class StatusCounts {
 public:
  void add(const PivField& field);

  /// The share that was rejected is of those that were not blank or masked.
  [[nodiscard]] std::string summary() const;

 private:
  std::array<std::int64_t, 4> counts_{};
};

}  // namespace halokit::app
