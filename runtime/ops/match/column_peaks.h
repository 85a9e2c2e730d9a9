#pragma once

#include <vector>

#include "core/views.h"
#include "exec/call.h"
#include "generators/match/abi.h"

namespace halokit {

/// The highest score in each column of some maps, and the first row that has it. NaN is passed over.
class ColumnPeaks {
 public:
  /// The maps are float32 with adjacent samples, in the memory of the call. It waits for a GPU.
  ColumnPeaks(const Call& call, const ConstBatch& maps);

  /// `abi::no_score` if the column has only NaN.
  [[nodiscard]] float score(std::int64_t item, std::int64_t column) const {
    return field(item, abi::column_peak_score, column);
  }
  [[nodiscard]] std::int64_t row(std::int64_t item, std::int64_t column) const {
    return static_cast<std::int64_t>(field(item, abi::column_peak_row, column));
  }

 private:
  [[nodiscard]] float field(std::int64_t item, abi::ColumnPeak which, std::int64_t column) const {
    return fields_[(item * abi::column_peak_fields + which) * columns_ + column];
  }

  std::int64_t columns_;
  std::vector<float> fields_;
};

}  // namespace halokit
