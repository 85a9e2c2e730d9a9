#include <cmath>

#include "core/views.h"
#include "explore/emit/warp.h"
#include "ops/warp/geometry.h"
#include "ops/warp/interpolant.h"
#include "warp_variants.h"

namespace halokit::explore {
namespace {

class Rotation final : public Problem {
 public:
  explicit Rotation(const Json& description) : Problem(description), angle_(description.at("angle")) {
    assign(options_of(options_));
    if (options_.interpolation > Interpolation::cubic)
      fail("{} has no knobs to search; use nearest, linear or cubic", name_of(options_.interpolation));
    taps_ = Interpolant::of(options_.interpolation).taps();
  }

  [[nodiscard]] std::string algorithm() const override { return "warp"; }
  [[nodiscard]] DType kernel_dtype() const override {
    return out_dtype() == dtype_ ? dtype_ : Problem::kernel_dtype();
  }
  [[nodiscard]] std::string key_prefix() const override { return "rotate"; }
  [[nodiscard]] double tolerance() const override { return is_wide() ? 1e-12 : 1e-4; }

  // Halfway between two pixels, either is the nearest.
  [[nodiscard]] Workload prepare(Memory memory, bool in_float64) const override {
    Workload workload = Problem::prepare(memory, in_float64);
    if (!in_float64 || taps_ != 1) return workload;
    workload.result = [this, whole = workload.result](const Execution& execution) {
      Array expected = whole(execution);
      const auto [rows, columns, channels] = expected.shape();
      const Affine to_source = rotation_to_source(shape_, angle_, options_);
      for (std::int64_t y = 0; y < rows; ++y) {
        for (const auto& [per_column, per_row, start] : to_source) {
          for (std::int64_t x = 0; x < columns; ++x) {
            const double place =
                per_column * static_cast<double>(x) + per_row * static_cast<double>(y) + start;
            if (std::abs(place - std::floor(place) - 0.5) < 1e-4)
              std::fill_n(static_cast<double*>(expected.data()) + (y * columns + x) * channels, channels,
                          NAN);
          }
        }
      }
      return expected;
    };
    return workload;
  }

  [[nodiscard]] std::vector<VariantInfo> shipped(Target target) const override {
    std::vector<VariantInfo> found =
        suiting(variants::warp, target, kernel_dtype(), [&](const auto& variant) {
          return variant.suits({taps_, {}, {}, channels(), out_shape().rows * out_shape().columns});
        });
    // Where there are kernels for whole pixels, no search starts from one that takes them apart.
    const auto is_whole = [&](const VariantInfo& variant) { return stands_alone(knobs_of(variant), target); };
    if (std::ranges::any_of(found, is_whole)) std::erase_if(found, std::not_fn(is_whole));
    return found;
  }

  [[nodiscard]] Space space(Target target) const override {
    if (target == Target::cuda) {
      return {{"tile_width", {32, 64, 96}}, {"tile_height", {16, 32, 64, 96}},
              {"strip", {2, 4, 8, 16, 32}}, {"copy_rows", {8, 16, 32}},
              {"padding", {1, 4}},          {"widen", {0, 1}}};
    }
    return {{"tile_width", {32, 64, 96, 128}}, {"tile_height", {16, 32, 64, 96, 128}},
            {"strip", {4, 8, 16, 32}},         {"copy_columns", {16, 32}},
            {"padding", {8, 16, 32}},          {"vectors", {1, 2}}};
  }

  bool complete(Knobs& knobs, Target target) const override {
    if (knobs["tile_height"] % knobs["strip"] != 0) return false;
    const std::vector<Setting> settings = settings_of(knobs);
    const schedules::WarpKnobs given{schedules::KnobSet(settings)};
    if (given.channels > 1 && (given.widen || given.tile_width % given.whole_pixels_together() != 0))
      return false;
    if (knobs["patch_side"] == 0) {
      for (const auto& [name, value] :
           Knobs{{"copy_columns", 16}, {"copy_rows", 1}, {"padding", 0}, {"widen", 0}})
        knobs[name] = value;
      return true;
    }
    // A patch holds a tile at any angle.
    const double diagonal = std::hypot(knobs["tile_width"] - 1, knobs["tile_height"] - 1);
    knobs["patch_side"] = static_cast<int>(round_up(static_cast<int>(diagonal + 1.01) + taps_, 32));
    if (target != Target::cuda) return true;
    knobs["copy_columns"] = knobs["patch_side"];
    const int warps = knobs["tile_width"] / 32 * knobs["tile_height"] / knobs["strip"];
    return knobs["tile_width"] % 32 == 0 && knobs["copy_rows"] % warps == 0;
  }

  std::string make_plain(Knobs& knobs, bool /*autoscheduled*/) const override {
    knobs = {{"taps", taps_}};
    return algorithm();
  }

  [[nodiscard]] Emission emission() const override {
    Emission emission = image_emission(
        fmt::format("Rotates anticlockwise by {} degrees, with {} interpolation and a fill of {}",
                    takes_arguments() ? "`angle`" : fmt::to_string(angle_), name_of(options_.interpolation),
                    options_.fill),
        fmt::format("rotated_shape(run, shape, {})", rotation_of(call())),
        fmt::format("halokit::rotate(input, {}, output, {{Interpolation({}), {}, {{}}, {}}}, execution);",
                    takes_arguments() ? "angle" : literal(angle_), static_cast<int>(options_.interpolation),
                    options_.expand, literal(options_.fill)));
    if (!takes_arguments()) return emission;
    add_parameter(emission, {"double", "angle"});
    emission.size_parameters.push_back({"double", "angle"});
    emission.example = fmt::format("static const double angle = {:a};\n", angle_);
    return emission;
  }

  // Without a kernel for whole pixels, a CPU takes the channels apart first.
  [[nodiscard]] bool stands_alone(const Knobs& knobs, Target target) const override {
    return target == Target::cuda || (knobs.contains("channels") ? knobs.at("channels") : 1) == channels();
  }

  std::string launches(Library& library, const Json& candidate) const override {
    return warp_launches(library, call(), emitted_kernel(candidate));
  }

 private:
  [[nodiscard]] WarpCall call() const {
    return {takes_arguments() ? std::nullopt : std::optional(angle_), options_, shape_, dtype_, out_dtype()};
  }
  [[nodiscard]] DType usual_out_dtype() const override { return dtype_; }
  [[nodiscard]] Shape out_shape() const override { return rotate_shape(shape_, angle_, options_); }

  void run(const ConstView& in, const View& out, const Execution& execution) const override {
    rotate(in, angle_, out, options_, execution);
  }

  double angle_;
  int taps_;
  RotateOptions options_;
};

}  // namespace

std::unique_ptr<Problem> rotate_problem(const Json& description) {
  return std::make_unique<Rotation>(description);
}

}  // namespace halokit::explore
