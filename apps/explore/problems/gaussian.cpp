#include "explore/problems/filter_search.h"
#include "halokit/nd.h"
#include "ops/filter/smoothing.h"

namespace halokit::explore {
namespace {

class Gaussian final : public FilterSearch {
 public:
  explicit Gaussian(const Json& description)
      : FilterSearch(description),
        sigma_(description.at("sigma")),
        side_(2 * gaussian_radius(sigma_, options_.truncate) + 1) {
    assign(options_of(options_));
    choose_stored_type(options_.border, options_.fill, 1);
    separable_ = true;
  }

  [[nodiscard]] std::string key_prefix() const override { return "gaussian"; }
  /// Sums in fixed point may be off by half a count before they are rounded.
  [[nodiscard]] double tolerance() const override {
    return facts().fixed_point ? 0.5 / 255 : FilterSearch::tolerance();
  }

  [[nodiscard]] Emission emission() const override {
    return image_emission(
        fmt::format("Blurs with a Gaussian of sigma {}, with border {}", sigma_, name_of(options_.border)),
        "shape",
        fmt::format(
            "nd::gaussian(input, {{{}}}, output, {{0, 1}}, {{.border = Border({}), .fill = {}}}, execution);",
            literal(sigma_), static_cast<int>(options_.border), literal(options_.fill)));
  }

 private:
  [[nodiscard]] Facts facts() const override {
    Facts found = facts_of({side_, side_});
    const Job like = job();
    found.fixed_point = FilterUse(like).has_bytes() && integers_ == DType::uint8;
    return found;
  }

  [[nodiscard]] pipelines::WholeFilter whole() const override {
    const std::vector<double> taps = gaussian_taps(sigma_, 0, options_.truncate);
    return {{}, Factors{taps, taps}, {side_ / 2, side_ / 2}};
  }

  void run(const ConstView& in, const View& out, const Execution& execution) const override {
    nd::gaussian(in, {sigma_}, out, {0, 1}, options_, execution);
  }

  nd::GaussianOptions options_;
  double sigma_;
  std::int64_t side_;
};

}  // namespace

std::unique_ptr<Problem> gaussian_problem(const Json& description) {
  return std::make_unique<Gaussian>(description);
}

}  // namespace halokit::explore
