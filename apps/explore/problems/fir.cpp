#include "core/views.h"
#include "explore/emit/signal.h"
#include "explore/problem.h"
#include "explore/problems/fused_search.h"
#include "fir_variants.h"
#include "ops/signal/arguments.h"
#include "specialized/specialized.h"

namespace halokit::explore {
namespace {

class Filtering final : public Problem {
 public:
  explicit Filtering(const Json& description)
      : Problem(description), taps_(matrix("taps")), interleaved_(description.value("interleaved", false)) {
    assign(options_of(options_));
    if (options_.method == FirMethod::fft) {
      if (taps_.shape().rows > 1 || options_.decimate > 1)
        fail("only one row of taps without decimation has a transform to search");
      fused_ = {taps_.shape(), true, kernel_dtype()};
    }
    out_ = fir_shape(shape_, taps_.shape(), options_);
  }

  [[nodiscard]] std::string algorithm() const override { return fused_ ? "fused_fft" : "fir"; }
  [[nodiscard]] std::string key_prefix() const override { return "fir"; }

  [[nodiscard]] std::vector<VariantInfo> shipped(Target target) const override {
    if (fused_) return fused_->shipped(target);
    const bool aligned =
        !interleaved_ && options_.decimate == 1 && out_.columns % 4 == 0 && out_.rows <= 65535;
    return suiting(variants::fir, target, kernel_dtype(), [&](const auto& variant) {
      return variant.suits(
          {out_.rows, out_.columns, std::min(options_.decimate, length()), interleaved_, aligned});
    });
  }

  [[nodiscard]] Space space(Target target) const override {
    if (fused_) return fused_->space(target);
    if (target == Target::cuda) {
      return {{"band", {8, 16, 32, 44, 64, 128}},
              {"accumulators", {4, 12, 20, 28}},
              {"tile_width", {128, 384, 640, 768, 1280, 1536, 2560, 3072}},
              {"loads", {3, 4, 5, 7, 11, 13, 14}}};
    }
    return {{"band", {2, 3, 4, 8, 16}},
            {"accumulators", {4, 6, 8, 10, 12, 16, 24}},
            {"tile_width", {256, 512, 1024, 2048, 4096}},
            {"loads", {2, 4, 8}}};
  }

  bool complete(Knobs& knobs, Target target) const override {
    if (fused_) return fused_->complete(knobs, target);
    if (target != Target::cuda) return knobs["accumulators"] <= (target == Target::avx512 ? 24 : 12);
    // Whole warps.
    const int unit = knobs["accumulators"] * std::max(32 / knobs["tile_channels"], 1);
    knobs["tile_width"] = static_cast<int>(round_up(knobs["tile_width"], unit));
    return true;
  }

  std::string take_coefficients(Knobs& knobs) const override {
    if (fused_) fail("only the direct method compiles coefficients in");
    if (taps_.shape().rows > 1 || options_.decimate > 1 ||
        length() > std::min<std::int64_t>(shape_.columns, 4096)) {
      fail(
          "only one row of at most 4096 taps, no longer than the signals and without decimation, can be "
          "compiled in");
    }
    knobs["max_depth"] = static_cast<int>(length());
    return coefficients_of(FirTaps::as_used(taps_.view(), taps_.shape()));
  }

  std::string make_plain(Knobs& knobs, bool /*autoscheduled*/) const override {
    knobs = {{"max_depth", static_cast<int>(length())}, {"max_phases", static_cast<int>(options_.decimate)}};
    return fused_ ? "" : "fir";
  }

  [[nodiscard]] Emission emission() const override {
    const std::string options =
        fmt::format("{{FirMethod({}), {}, {}, {}}}", static_cast<int>(options_.method), options_.decimate,
                    options_.zero_phase, options_.bank);
    if (interleaved_) fail("an emitted function takes a row for each channel: leave out --interleaved");
    Emission emission = image_emission(
        fmt::format("Filters each row, which is a channel, with {} taps{}, and keeps one output in {}",
                    length(), options_.zero_phase ? " without their delay" : "", options_.decimate),
        "",
        fmt::format("halokit::fir(input, view(taps, {}), output, {}, execution);", literal(taps_.shape()),
                    options));
    emission.shapes = fmt::format(
        "const Shape shape{{height, width}}, out_shape = filtered_signals_shape(run, height, width, {}, "
        "{});\n",
        literal(taps_.shape()), options);
    emission.setup.insert(0, "if (out_shape.columns == 0) return;\n");
    add_coefficients(emission, "taps", taps_);
    return emission;
  }

  [[nodiscard]] bool stands_alone(const Knobs& /*knobs*/, Target /*target*/) const override {
    return !fused_;
  }

  std::string launches(Library& library, const Json& candidate) const override {
    return fir_launches(library, {taps_.view(), takes_arguments(), options_, dtype_, out_dtype()},
                        emitted_kernel(candidate));
  }

 private:
  [[nodiscard]] std::int64_t length() const { return taps_.shape().columns; }
  [[nodiscard]] Shape out_shape() const override { return out_; }
  [[nodiscard]] bool reads_any_type() const override { return true; }
  [[nodiscard]] bool is_column_major() const override { return interleaved_; }

  void run(const ConstView& in, const View& out, const Execution& execution) const override {
    fir(in, taps_.view(), out, options_, execution);
  }

  Array taps_;
  bool interleaved_;
  FirOptions options_;
  Shape out_;
  std::optional<FusedSearch> fused_;
};

}  // namespace

std::unique_ptr<Problem> fir_problem(const Json& description) {
  return std::make_unique<Filtering>(description);
}

}  // namespace halokit::explore
