#pragma once

#include <array>
#include <vector>

#include "core/views.h"
#include "exec/call.h"
#include "generators/signal/abi.h"

namespace halokit {

/// The state of some sections after some steps with no input, from that before them.
struct Transition {
  int size = 0;
  std::array<std::array<long double, abi::max_iir_state>, abi::max_iir_state> rows{};

  [[nodiscard]] Transition operator*(const Transition& other) const;
  /// The transition that takes so many of these.
  [[nodiscard]] Transition power(std::int64_t count) const;
};

/// Second-order sections, normalised. Some that change nothing follow them, to fill up any last launch.
class Cascade {
 public:
  using Section = std::array<double, abi::iir_coefficients>;

  /// Throws unless `sections` are as halokit/iir.h describes them.
  Cascade(const ConstView& sections, const Execution& execution);

  /// The sections that were given.
  [[nodiscard]] std::int64_t size() const { return size_; }
  /// The numbers in the state of one signal.
  [[nodiscard]] std::int64_t state_size() const { return 2 * std::ssize(sections_); }
  /// A row for each of `count` sections from `first` on.
  [[nodiscard]] ConstView coefficients(std::int64_t first, int count) const;
  /// Of one step of those.
  [[nodiscard]] Transition transition(std::int64_t first, int count) const;

  /// The state that an input of 1 settles to.
  [[nodiscard]] std::vector<double> steady_state() const;
  /// The samples that `zero_phase` adds at each end.
  [[nodiscard]] std::int64_t padding() const { return padding_; }

 private:
  std::vector<Section> sections_;
  std::int64_t size_;
  std::int64_t padding_;
};

}  // namespace halokit
