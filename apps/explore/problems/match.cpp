#include "bench/measure.h"
#include "core/views.h"

#include "exec/executor.h"
#include "explore/emit/library.h"
#include "explore/problem.h"
#include "ops/match/scorer.h"
#include "ops/match/tiled_products.h"

namespace halokit::explore {
namespace {

/// `match`, or `track`, whose size is that of the searched region. The maps lie one under the other.
class Matching final : public Problem {
 public:
  explicit Matching(const Json& description)
      : Problem(description),
        pattern_{description.at("template").at(1), description.at("template").at(0)},
        count_(description.value("count", 1)),
        positions_(match_shape(shape_, pattern_)) {
    check_shape({count_ * pattern_.rows, pattern_.columns}, "stack of templates");
    stack_ = bench::random_array({count_ * pattern_.rows, pattern_.columns + 1}, dtype_, Memory::host);
    for (std::int64_t t = 0; t < count_; ++t) {
      templates_.push_back(
          crop_columns(crop_rows(stack_.view(), t * pattern_.rows, pattern_.rows), 1, pattern_.columns));
    }
    bytes_ = group().has_byte_products(dtype_, positions_);
  }

  [[nodiscard]] std::string algorithm() const override { return "corr2"; }
  [[nodiscard]] std::string key_prefix() const override {
    return fmt::format("match {}", name_of(kernel_dtype()));
  }
  [[nodiscard]] double tolerance() const override { return 1e-4; }

  [[nodiscard]] std::vector<VariantInfo> shipped(Target target) const override {
    const TiledProblem problem{kernel_dtype(), pattern_, count_, positions_, bytes_};
    return suiting(variants::corr2, target, kernel_dtype(),
                   [&](const auto& variant) { return variant.suits(problem.facts(variant.knobs)); });
  }

  [[nodiscard]] Space space(Target target) const override {
    // Rows of positions are rounded up to the accumulators, so those that waste least are worth trying.
    std::vector<int> accumulators;
    for (std::int64_t strips = ceil_div(positions_.rows, 32);
         accumulators.size() < 6 && strips <= positions_.rows; ++strips) {
      const auto rows = static_cast<int>(ceil_div(positions_.rows, strips));
      if (accumulators.empty() || rows < accumulators.front())
        accumulators.insert(accumulators.begin(), rows);
    }
    if (target == Target::cuda) {
      return {{"tile_width", {8, 16, 32}},
              {"tile_height", {2, 3, 4, 6, 8, 12}},
              {"accumulators", accumulators},
              {"warps", {1, 2, 4, 8}}};
    }
    return {
        {"tile_width", {4, 8, 16}}, {"tile_height", {1, 2, 3, 4, 5, 6, 8}}, {"accumulators", accumulators}};
  }

  bool complete(Knobs& knobs, Target target) const override {
    knobs.try_emplace("integers", 0);
    if (knobs["integers"] != 0 && (target == Target::cuda || !bytes_)) return false;
    return target == Target::cuda || knobs["warps"] == 1;
  }

  [[nodiscard]] bool gains_from_dot_products() const override { return bytes_; }

  std::string take_coefficients(Knobs& /*knobs*/) const override { fail("templates cannot be compiled in"); }
  std::string make_plain(Knobs& knobs, bool /*autoscheduled*/) const override {
    knobs["integers"] = 0;
    return algorithm();
  }

  [[nodiscard]] Workload prepare(Memory memory, bool in_float64) const override {
    Workload workload = Problem::prepare(memory, in_float64);
    if (description_.at("operation") != "track") return workload;
    // Frames come from a camera, so they are on the host for either device.
    const auto frame = std::make_shared<Array>(bench::random_array(shape_, dtype_, Memory::host));
    const auto tracker = std::make_shared<std::optional<Tracker>>();
    const Offset search{positions_.columns / 2, positions_.rows / 2};
    workload.restart = [=] { tracker->reset(); };
    workload.run = [=, this](const Execution& execution) {
      if (!*tracker) {
        const Point center{static_cast<double>(search.x), static_cast<double>(search.y)};
        tracker->emplace(templates_, center, search, TrackerOptions{std::vector<Point>(count_)}, execution);
      }
      (*tracker)->update(frame->view(), execution);
    };
    return workload;
  }

  [[nodiscard]] Emission emission() const override {
    Emission emission =
        image_emission(fmt::format("Gives Pearson's correlation of each of {} templates of {} with every "
                                   "window that holds it.\n * `templates` has them one under the other, "
                                   "unpadded and on the host; so has the output their maps",
                                   count_, describe(pattern_)),
                       fmt::format("Shape{{{} * match_shape(shape, {}).rows, shape.columns - {}}}", count_,
                                   literal(pattern_), pattern_.columns - 1),
                       fmt::format("std::vector<ConstView> patterns;\nstd::vector<View> maps;\nconst "
                                   "std::int64_t rows = out_shape.rows / {0};\n"
                                   "for (std::int64_t t = 0; t < {0}; ++t) {{\n  "
                                   "patterns.push_back(view(templates + t * {1}, {2}));\n"
                                   "  maps.push_back(crop_rows(output, t * rows, "
                                   "rows));\n}}\nhalokit::match(input, patterns, maps, {{}}, execution);",
                                   count_, pattern_.samples(), literal(pattern_)));
    add_parameter(emission, {fmt::format("const {}*", c_type(dtype_)), "templates"});
    emission.setup += "run.check_pointer(\"templates\", templates);\n";
    return emission;
  }

 private:
  [[nodiscard]] DType usual_out_dtype() const override { return DType::float32; }
  [[nodiscard]] Shape out_shape() const override { return {count_ * positions_.rows, positions_.columns}; }

  [[nodiscard]] PatternGroup group() const {
    std::vector<Samples> samples(count_);
    std::transform(templates_.begin(), templates_.end(), samples.begin(),
                   [](const ConstView& pattern) { return fetch_plane(pattern, "template", {}); });
    return group_templates(samples, {}).front();
  }

  void run(const ConstView& in, const View& out, const Execution& execution) const override {
    std::vector<View> maps(count_);
    for (std::int64_t t = 0; t < count_; ++t) maps[t] = crop_rows(out, t * positions_.rows, positions_.rows);
    if (description_.at("operation") != "track") return match(in, templates_, maps, {}, execution);

    // The maps that a tracker computes but does not show.
    const PatternGroup patterns = group();
    const Executor executor(execution, in);
    Scorer scorer(executor.call(), patterns, {positions_, in.dtype, MatchMethod::automatic, true});
    const Scratch summaries(executor.call(), {count_, sizeof(StripSummary)}, DType::uint8);
    scorer.load(executor.call(), in, 0, 0, positions_);
    scorer.score(executor.call(), positions_, summaries.data());
    for (std::int64_t t = 0; t < count_; ++t) copy(scorer.map(t, positions_), maps[t]);
  }

  Shape pattern_;
  std::int64_t count_;
  Shape positions_;
  Array stack_;
  std::vector<ConstView> templates_;
  bool bytes_ = false;
};

}  // namespace

std::unique_ptr<Problem> match_problem(const Json& description) {
  return std::make_unique<Matching>(description);
}

}  // namespace halokit::explore
