#pragma once

#include <array>
#include <vector>

#include "core/views.h"
#include "exec/call.h"
#include "generators/signal/abi.h"

namespace halokit {

/// Second-order sections, normalised, in the groups that one launch takes. The last is filled up with
/// sections that change nothing.
class Cascade {
 public:
  using Section = std::array<double, abi::iir_coefficients>;
  /// Row by row: the state after some steps with no input, from that before them.
  using Transition = std::array<std::array<long double, abi::iir_state>, abi::iir_state>;

  /// Throws unless `sections` are as halokit/iir.h describes them.
  Cascade(const ConstView& sections, const Execution& execution);

  [[nodiscard]] std::int64_t groups() const { return std::ssize(sections_) / abi::iir_sections; }
  /// The numbers in the state of one signal.
  [[nodiscard]] std::int64_t state_size() const { return groups() * abi::iir_state; }
  /// Those of a group that were given.
  [[nodiscard]] std::int64_t sections_in(std::int64_t group) const {
    return std::min<std::int64_t>(given_ - group * abi::iir_sections, abi::iir_sections);
  }
  /// A row for each section.
  [[nodiscard]] ConstView coefficients(std::int64_t group) const;
  [[nodiscard]] Transition transition(std::int64_t group, std::int64_t steps) const;

  /// The state that an input of 1 settles to.
  [[nodiscard]] std::vector<double> steady_state() const;
  /// The samples that `zero_phase` adds at each end.
  [[nodiscard]] std::int64_t padding() const { return padding_; }

 private:
  std::vector<Section> sections_;
  std::int64_t given_;
  std::int64_t padding_;
};

/// The transition that takes so many of these.
Cascade::Transition power_of(Cascade::Transition step, std::int64_t count);

}  // namespace halokit
