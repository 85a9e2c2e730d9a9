#include "explore/problem.h"
#include "ops/stencil/recurrence.h"
#include "stencil_variants.h"

namespace halokit::explore {
namespace {

/// `stencil`, or `reconstruct` by steps.
class Steps final : public Problem {
 public:
  explicit Steps(const Json& description)
      : Problem(description), iterations_(description.value("iterations", std::int64_t{120})) {
    assign(options_of(options_));
    if (!description.contains("weights")) return;
    weights_ = matrix("weights");
    if (weights_.shape() != Shape{3, 3}) fail("the weights must be 3x3");
    Recurrence recurrence;
    std::copy_n(static_cast<const double*>(weights_.data()), 9, recurrence.weights.begin());
    taps_ = takes_arguments() ? 9 : recurrence.taps();
  }

  [[nodiscard]] std::string algorithm() const override { return "stencil"; }
  [[nodiscard]] std::string key_prefix() const override { return "stencil"; }
  [[nodiscard]] double tolerance() const override {
    return Problem::tolerance() * std::max(1.0, static_cast<double>(iterations_) / 50);
  }

  [[nodiscard]] std::vector<VariantInfo> shipped(Target target) const override {
    return suiting(variants::stencil, target, kernel_dtype(), [&](const auto& variant) {
      return variant.suits({shape_.rows * shape_.columns, taps_, variant.knobs.depth});
    });
  }

  [[nodiscard]] Space space(Target target) const override {
    if (target != Target::cuda) {
      return {{"depth", {2, 3, 4, 6, 8, 12, 16, 24}},
              {"strip", {1, 2, 4, 8}},
              {"tile_width", {256, 512, 1024, 2048}},
              {"tile_height", {64, 128, 256, 512}}};
    }
    return {{"depth", {4, 6, 8, 10, 12, 15}},
            {"group", {0, 2, 3, 4}},
            {"tile_width", {64, 128}},
            {"tile_height", {8, 12, 14, 16, 20, 24, 32, 40}},
            {"rows", {2, 4, 8, 12, 14, 16, 20}}};
  }

  bool complete(Knobs& knobs, Target target) const override {
    knobs["taps"] = taps_;
    if (knobs.contains("holds") && knobs["holds"] != 0) return false;
    if (target != Target::cuda)
      return knobs["depth"] <= iterations_ && (!knobs.contains("strip") || knobs["strip"] <= knobs["depth"]);
    if (knobs["group"] > 0) knobs["tile_width"] = 64;
    if (knobs["tile_height"] % knobs["rows"] != 0)
      knobs["tile_height"] += knobs["rows"] - knobs["tile_height"] % knobs["rows"];
    return knobs["depth"] <= iterations_ && (knobs["group"] == 0 || kernel_dtype() == DType::float32);
  }

  // An autoscheduler gets several steps, so that it may fuse them.
  std::string make_plain(Knobs& knobs, bool autoscheduled) const override {
    knobs = {{"taps", taps_},
             {"depth", autoscheduled && iterations_ % 4 == 0 ? 4 : 1},
             {"tile_width", 1024},
             {"tile_height", 256}};
    return algorithm();
  }

  [[nodiscard]] Emission emission() const override {
    if (weights_.data() == nullptr) {
      return image_emission(
          fmt::format("Takes {} Jacobi steps from an edge image towards the image that it came from",
                      iterations_),
          "shape",
          fmt::format("halokit::reconstruct(input, output, {{.iterations = {}, .method = "
                      "ReconstructMethod::step}}, execution);",
                      iterations_));
    }
    Emission emission = image_emission(
        fmt::format("Applies a 3x3 stencil {} times, with border {}", iterations_, name_of(options_.border)),
        "shape",
        fmt::format("halokit::stencil(input, view(weights, {{3, 3}}), output, {}, {{.border = Border({})}}, "
                    "execution);",
                    iterations_, static_cast<int>(options_.border)));
    add_coefficients(emission, "weights", weights_);
    return emission;
  }

 private:
  void run(const ConstView& in, const View& out, const Execution& execution) const override {
    if (weights_.data() == nullptr) {
      reconstruct(in, out, {.iterations = iterations_, .method = ReconstructMethod::step}, execution);
    } else {
      stencil(in, weights_.view(), out, iterations_, options_, execution);
    }
  }

  std::int64_t iterations_;
  StencilOptions options_;
  Array weights_;
  int taps_ = 4;
};

}  // namespace

std::unique_ptr<Problem> stencil_problem(const Json& description) {
  return std::make_unique<Steps>(description);
}

}  // namespace halokit::explore
