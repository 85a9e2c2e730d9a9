#include <cmath>

#include "core/dtypes.h"
#include "core/views.h"
#include "direct_variants.h"
#include "explore/problem.h"
#include "ops/filter/use.h"
#include "separable_variants.h"
#include "specialized/specialized.h"

namespace halokit::explore {
namespace {

bool is_staged(const VariantInfo& variant) { return variant.read_knobs<schedules::FilterKnobs>().staged; }

class Convolution final : public Problem {
 public:
  explicit Convolution(const Json& description)
      : Problem(description), kernel_(matrix("kernel")), correlates_(description.value("correlate", false)) {
    assign(options_of(options_));
    if (description.contains("out-dtype")) {
      integers_ = value_named<DType>(description.at("out-dtype").get<std::string>(), "the output's type");
      if (!FilterUse(job()).can_store_integers(0))
        fail("no kernel stores {} from {}: leave out --out-dtype", name_of(*integers_), name_of(dtype_));
    }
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

  [[nodiscard]] std::string algorithm() const override { return separable_ ? "separable" : "direct"; }
  [[nodiscard]] std::string key_prefix() const override { return "convolve"; }
  [[nodiscard]] DType kernel_dtype() const override { return integers_.value_or(Problem::kernel_dtype()); }

  [[nodiscard]] std::vector<VariantInfo> shipped(Target target) const override {
    const auto suits = [&, problem = facts()](const auto& variant) { return variant.suits(problem); };
    std::vector<VariantInfo> found =
        separable_ ? suiting(variants::separable, target, suits) : suiting(variants::direct, target, suits);
    // The knobs that a user fixes for floats are those of a staged variant, so the search starts from one.
    if (!integers_) std::stable_partition(found.begin(), found.end(), is_staged);
    return found;
  }

  [[nodiscard]] Space space(Target target) const override {
    if (!is_staged(shipped(target).front())) {
      if (target == Target::cuda) return {{"tile_height", {8, 16, 24, 32}}};
      return {{"tile_width", {32, 64, 96, 128, 192, 256}}, {"tile_height", {4, 8, 16, 32, 64}}};
    }
    if (target == Target::cuda) {
      return {{"band", {3, 4, 5, 7, 8, 9, 12, 16}},
              {"tile_width", {32, 64, 128, 256}},
              {"tile_height", {16, 24, 32, 48, 64, 128}},
              {"accumulators", {8, 16, 24, 32}}};
    }
    return {{"band", {1, 2, 3, 4, 6, 8}},
            {"tile_width", {256, 512, 1024, 2048, 4096}},
            {"tile_height", {16, 32, 48, 64, 128}},
            {"accumulators", {1, 2, 3, 4, 6, 8, 12}},
            {"vectors", {1, 2, 3, 4, 8}}};
  }

  bool complete(Knobs& knobs, Target target) const override {
    knobs["max_along"] = std::max(knobs["max_along"], knobs["band"]);
    if (knobs["staged"] == 0) {
      if (target == Target::cuda)
        knobs["tile_width"] = abi::tile_runs * knobs["tile_height"] - knobs["max_reach"];
      return knobs["tile_width"] >= 32 &&
             knobs["tile_width"] <=
                 (target == Target::cuda ? std::int64_t{32} * abi::tile_runs : facts().width);
    }
    if (target != Target::cuda)
      return knobs["accumulators"] * knobs["vectors"] <= (target == Target::avx512 ? 28 : 14);
    return knobs[knobs["along_u"] != 0 ? "tile_width" : "tile_height"] % knobs["accumulators"] == 0;
  }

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
  [[nodiscard]] Job job() const {
    return {dense_view(nullptr, shape_, dtype_, Memory::host),
            dense_view(nullptr, out_shape(), out_dtype(), Memory::host), options_.border, options_.fill};
  }

  [[nodiscard]] schedules::FilterKnobs::Facts facts() const {
    const Job like = job();
    schedules::FilterKnobs::Facts found = FilterUse(like).facts(kernel_.shape());
    found.integer_output = integers_.has_value();
    found.whole = FilterUse(like).has_whole_sums(kernel_.view());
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
  std::optional<DType> integers_;  ///< Of the output, if a kernel is to store them.
  bool separable_ = false;
  std::string coefficients_;
  ConvolveOptions options_;
};

}  // namespace

std::unique_ptr<Problem> convolve_problem(const Json& description) {
  return std::make_unique<Convolution>(description);
}

}  // namespace halokit::explore
