#pragma once

#include "explore/problem.h"
#include "ops/filter/use.h"

namespace halokit::explore {

/// The base of problems that search the direct or the separable filter.
class FilterSearch : public Problem {
 public:
  using Problem::Problem;

  [[nodiscard]] std::string algorithm() const override { return separable_ ? "separable" : "direct"; }
  [[nodiscard]] DType kernel_dtype() const override { return integers_.value_or(Problem::kernel_dtype()); }
  [[nodiscard]] std::vector<VariantInfo> shipped(Target target) const override;
  [[nodiscard]] Space space(Target target) const override;
  bool complete(Knobs& knobs, Target target) const override;

 protected:
  using Facts = schedules::FilterKnobs::Facts;

  /// Throws if the description asks for integers that no kernel stores under this border.
  void read_output_type(Border border, double fill);

  [[nodiscard]] virtual Facts facts() const = 0;
  /// All but those that depend on the values of the taps.
  [[nodiscard]] Facts facts_of(Shape taps) const;
  [[nodiscard]] Job job() const;

  std::optional<DType> integers_;  ///< Of the output, if a kernel is to store them.
  bool separable_ = false;

 private:
  Border border_ = Border::constant;
  double fill_ = 0;
};

}  // namespace halokit::explore
