#include "explore/problems/filter_search.h"
#include "explore/problems/fused_search.h"
#include "ops/filter/geometry.h"
#include "ops/filter/taps.h"
#include "specialized/specialized.h"

namespace halokit::explore {
namespace {

class Convolution final : public FilterSearch {
 public:
  explicit Convolution(const Json& description)
      : FilterSearch(description),
        kernel_(matrix("kernel")),
        correlates_(description.value("correlate", false)) {
    assign(options_of(options_));
    if (options_.method == ConvolveMethod::matrix)
      fail("the method matrix has no knobs to search; use auto, direct, separable or fft");
    if (options_.method == ConvolveMethod::separable && takes_arguments())
      fail("taps that are an argument need not be separable: use another method");
    if (options_.method == ConvolveMethod::fft) {
      fused_ = {kernel_.shape(), false, kernel_dtype()};
      return;
    }
    choose_stored_type(options_.border, options_.fill, weight_of(kernel_.view()));

    // The library's key says whether it finds the kernel separable.
    const Overrides overrides{.find_specialized = [&](const ProblemKey& key) {
      separable_ =
          options_.method != ConvolveMethod::direct && key.sizes.find("by separable") != std::string::npos;
      coefficients_ = key.coefficients;
      return nullptr;
    }};
    Array sample(kernel_.shape(), kernel_dtype());
    const ConvolvePlan plan(sample.view(), kernel_.view(), sample.view(), {.method = options_.method},
                            {.device = Device::cpu, .threads = 1, .overrides = &overrides}, operation());
    // Short factors save nothing, but for integers.
    separable_ =
        separable_ && !takes_arguments() &&
        (options_.method == ConvolveMethod::separable || kernel_.shape().samples() > 25 || integers_);
  }

  [[nodiscard]] std::string key_prefix() const override { return "convolve"; }
  [[nodiscard]] std::string algorithm() const override {
    return fused_ ? "fused_fft" : FilterSearch::algorithm();
  }
  [[nodiscard]] std::vector<VariantInfo> shipped(Target target) const override {
    return fused_ ? fused_->shipped(target) : FilterSearch::shipped(target);
  }
  [[nodiscard]] Space space(Target target) const override {
    return fused_ ? fused_->space(target) : FilterSearch::space(target);
  }
  bool complete(Knobs& knobs, Target target) const override {
    if (takes_arguments() && knobs.contains("sums") && knobs["sums"] != abi::sums_float) return false;
    return fused_ ? fused_->complete(knobs, target) : FilterSearch::complete(knobs, target);
  }
  [[nodiscard]] bool stands_alone(const Knobs& /*knobs*/, Target /*target*/) const override {
    return !fused_;
  }

  std::string take_coefficients(Knobs& knobs) const override {
    if (separable_ || fused_) fail("only the direct method compiles coefficients in: add --method direct");
    if (coefficients_.empty()) fail("the kernel has too many taps to compile in");
    knobs["along_u"] = 0;
    // Bands then matter only to the general function. One value keeps the search from trying equal kernels.
    knobs["band"] = rows() <= 9 ? rows() : 4;
    knobs["max_along"] = rows();
    knobs["max_reach"] = reach();
    return coefficients_;
  }

  std::string make_plain(Knobs& knobs, bool /*autoscheduled*/) const override {
    knobs = {{"max_along", rows()}, {"max_reach", reach()}, {"band", 1}};
    return fused_ ? "" : "direct";
  }

  [[nodiscard]] Emission emission() const override {
    const std::string taps = literal(kernel_.shape());
    Emission emission = image_emission(
        fmt::format("{} with a {} kernel, in mode {} with border {}",
                    correlates_ ? "Correlates" : "Convolves", describe(kernel_.shape()),
                    name_of(options_.mode), name_of(options_.border)),
        fmt::format("filtered_shape(run, shape, {}, Mode({}))", taps, static_cast<int>(options_.mode)),
        fmt::format("halokit::{}(input, view(taps, {}), output, {{Mode({}), Border({}), {}, "
                    "ConvolveMethod({})}}, execution);",
                    name_of(operation()), taps, static_cast<int>(options_.mode),
                    static_cast<int>(options_.border), literal(options_.fill),
                    static_cast<int>(options_.method)));
    add_coefficients(emission, "taps", kernel_);
    return emission;
  }

 private:
  [[nodiscard]] Facts facts() const override {
    Facts found = facts_of(kernel_.shape());
    const Job like = job();
    found.whole =
        !takes_arguments() && FilterUse(like).has_whole_sums(kernel_.view(), weight_of(kernel_.view()));
    return found;
  }

  [[nodiscard]] pipelines::WholeFilter whole() const override {
    const Shape shape = kernel_.shape();
    const Job window = filter_job({}, shape, {}, options_, operation());
    pipelines::WholeFilter filter{{}, {}, {-window.left, -window.top}};
    if (separable_)
      filter.factors = Taps(Call::on_cpu(), kernel_.view(), !correlates_, sum_type(kernel_dtype()), false)
                           .rank_one_factors();
    for (std::int64_t i = 0; !separable_ && i < shape.samples(); ++i) {
      const std::int64_t place = correlates_ ? i : shape.samples() - 1 - i;
      if (i % shape.columns == 0) filter.taps.emplace_back();
      filter.taps.back().push_back(takes_arguments() ? static_cast<double>(place + 1)
                                                     : static_cast<const double*>(kernel_.data())[place]);
    }
    return filter;
  }

  [[nodiscard]] Operation operation() const {
    return correlates_ ? Operation::correlate : Operation::convolve;
  }
  [[nodiscard]] int rows() const { return static_cast<int>(kernel_.shape().rows); }
  [[nodiscard]] int reach() const { return static_cast<int>((kernel_.shape().columns - 1) * channels()); }
  [[nodiscard]] Shape out_shape() const override {
    return convolve_shape(shape_, kernel_.shape(), options_.mode);
  }

  void run(const ConstView& in, const View& out, const Execution& execution) const override {
    ConvolveOptions options = options_;
    // What is separable to float32's rounding need not be to float64's.
    if (in.dtype != dtype_) options.method = ConvolveMethod::automatic;
    (correlates_ ? correlate : convolve)(in, kernel_.view(), out, options, execution);
  }

  Array kernel_;
  bool correlates_;
  std::string coefficients_;
  ConvolveOptions options_;
  std::optional<FusedSearch> fused_;
};

}  // namespace

std::unique_ptr<Problem> convolve_problem(const Json& description) {
  return std::make_unique<Convolution>(description);
}

}  // namespace halokit::explore
