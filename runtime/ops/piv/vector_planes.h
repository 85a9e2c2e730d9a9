#pragma once

#include <vector>

#include "exec/call.h"
#include "generators/piv/abi.h"
#include "ops/piv/settings.h"

namespace halokit {

class Records;

/// The windows' vectors of some pairs on the host, as they are reported.
class VectorPlanes {
 public:
  VectorPlanes(const PivSettings& settings, std::int64_t pairs);

  /// Waits for the records of `abi::VectorField`, and keeps them as those of the pairs from `first` on.
  void fetch(const Call& call, const Records& vectors, std::int64_t first);

  [[nodiscard]] PivField field(std::int64_t pair) const;

  /// (`abi::VectorField`, pair, row, column)
  [[nodiscard]] std::vector<double> release() && { return std::move(values_); }

 private:
  [[nodiscard]] std::int64_t start_of(int field, std::int64_t pair) const {
    return (field * pairs_ + pair) * grid_.count.samples();
  }

  const PivSettings& settings_;
  const WindowGrid& grid_;
  std::int64_t pairs_;
  std::vector<double> values_;
};

}  // namespace halokit
