#pragma once

#include "explore/emit/filter.h"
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
  [[nodiscard]] std::string plain_coefficients(const Knobs& knobs, Target target) const override;
  [[nodiscard]] bool stands_alone(const Knobs& /*knobs*/, Target /*target*/) const override { return true; }
  std::string launches(Library& library, const Json& candidate) const override;

 protected:
  using Facts = schedules::FilterKnobs::Facts;

  /// Decides whether a kernel stores the output's integers, or sums that are then converted. `weight` is the
  /// sum of the taps' magnitudes.
  void choose_stored_type(Border border, double fill, double weight);

  [[nodiscard]] bool reads_any_type() const override { return true; }
  [[nodiscard]] virtual Facts facts() const = 0;
  [[nodiscard]] virtual pipelines::WholeFilter whole() const = 0;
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
