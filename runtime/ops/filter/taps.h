#pragma once

#include <optional>
#include <vector>

#include "exec/scratch.h"

namespace halokit {

/// The sum of the magnitudes of some taps on the host.
double weight_of(const ConstView& taps);

/// taps[j, i] = column[j] * row[i].
struct Factors {
  std::vector<double> column;
  std::vector<double> row;

  [[nodiscard]] Shape shape() const { return {std::ssize(column), std::ssize(row)}; }
  /// Whether the taps of each are equal.
  [[nodiscard]] bool is_box() const;
  /// The sum of the magnitudes of all their products.
  [[nodiscard]] double weight() const;
};

/// The user's kernel in correlation order. A large one on the GPU need never come to the host.
class Taps {
 public:
  /// `dtype` is that of the sums. Throws for a tap that is not finite, unless the kernel stays on the GPU.
  Taps(const Call& call, const ConstView& kernel, bool flip, DType dtype, bool may_stay_on_gpu);

  /// The same taps, on the host.
  Taps(const Taps& other, const Call& call) : Taps(call, other.kernel_, other.flip_, other.dtype_, false) {}

  [[nodiscard]] bool on_host() const { return checked_.has_value(); }

  /// Of `dtype()` if it is on the host; else the user's own memory.
  [[nodiscard]] const ConstView& view() const { return view_; }
  [[nodiscard]] Shape shape() const { return view_.shape; }
  [[nodiscard]] DType dtype() const { return dtype_; }

  /// The factors, if the taps are on the host and they reproduce them to within a few roundings.
  [[nodiscard]] std::optional<Factors> rank_one_factors() const;

  [[nodiscard]] Taps fetch(const Call& call) const { return {*this, call}; }

 private:
  ConstView kernel_;
  bool flip_;
  DType dtype_;
  std::optional<Scratch> checked_;
  ConstView view_;
};

}  // namespace halokit
