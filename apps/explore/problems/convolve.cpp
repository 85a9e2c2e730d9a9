#include "explore/problems/filter_search.h"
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
    read_output_type(options_.border, options_.fill);
    if (options_.method == ConvolveMethod::fft || options_.method == ConvolveMethod::matrix)
      fail("the method {} has no knobs to search; use auto, direct or separable", name_of(options_.method));

    // The library's key says whether it finds the kernel separable.
    const Overrides overrides{.find_specialized = [&](const ProblemKey& key) {
      separable_ =
          options_.method != ConvolveMethod::direct && key.sizes.find("by separable") != std::string::npos;
      coefficients_ = key.coefficients;
      return nullptr;
    }};
    Array sample(kernel_.shape(), kernel_dtype());
    const ConvolvePlan plan(sample.view(), kernel_.view(), sample.view(), {.method = options_.method},
                            {.device = Device::cpu, .threads = 1, .overrides = &overrides},
                            correlates_ ? Operation::correlate : Operation::convolve);
    // Short factors save nothing, but for integers.
    separable_ = separable_ && (options_.method == ConvolveMethod::separable ||
                                kernel_.shape().samples() > 25 || integers_);
  }

  [[nodiscard]] std::string key_prefix() const override { return "convolve"; }
  std::string take_coefficients(Knobs& knobs) const override {
    if (separable_) fail("only the direct method compiles coefficients in: add --method direct");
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
    return "direct";
  }

  [[nodiscard]] Emission emission() const override {
    return {fmt::format("{} with a fixed {} kernel, in mode {} with border {}",
                        correlates_ ? "Correlates" : "Convolves", describe(kernel_.shape()),
                        name_of(options_.mode), name_of(options_.border)),
            fmt::format("convolve_shape(in.shape, {{{}, {}}}, Mode({}))", rows(), kernel_.shape().columns,
                        static_cast<int>(options_.mode)),
            declare("kernel", kernel_) +
                fmt::format(
                    "{}(in, kernel, out, {{Mode({}), Border({}), {:.17e}, ConvolveMethod({})}}, execution);",
                    correlates_ ? "correlate" : "convolve", static_cast<int>(options_.mode),
                    static_cast<int>(options_.border), options_.fill, static_cast<int>(options_.method))};
  }

 private:
  [[nodiscard]] Facts facts() const override {
    Facts found = facts_of(kernel_.shape());
    const Job like = job();
    found.whole = FilterUse(like).has_whole_sums(kernel_.view(), weight_of(kernel_.view()));
    return found;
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
};

}  // namespace

std::unique_ptr<Problem> convolve_problem(const Json& description) {
  return std::make_unique<Convolution>(description);
}

}  // namespace halokit::explore
