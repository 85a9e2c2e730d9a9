#pragma once

#include <Halide.h>

#include <set>
#include <string>
#include <utility>

/// Work that Halide cannot prove needless, and that is taken out of the lowered code instead.
namespace halokit::schedules {

class StageSkipping : public Halide::Internal::IRMutator {
 public:
  StageSkipping(std::set<std::string> stages, std::string flag)
      : stages_(std::move(stages)), flag_(std::move(flag)) {}

 private:
  using IRMutator::visit;

  Halide::Internal::Stmt visit(const Halide::Internal::ProducerConsumer* stage) override {
    using namespace Halide::Internal;
    if (!stage->is_producer || !stages_.contains(stage->name)) return IRMutator::visit(stage);
    return IfThenElse::make(Load::make(Halide::Int(32), flag_, 0, {}, {}, const_true(), {}) == 0, stage);
  }

  std::set<std::string> stages_;
  std::string flag_;
};

/// The stages are computed only while `flag` is 0. That is one int, and is computed in a loop outside theirs.
inline void skip_stages_if(Halide::Pipeline pipeline, const Halide::Func& flag,
                           const std::vector<Halide::Func>& stages) {
  std::set<std::string> names;
  for (const Halide::Func& stage : stages) names.insert(stage.name());
  pipeline.add_custom_lowering_pass(new StageSkipping(names, flag.name()));
}

class BoundsTrusting : public Halide::Internal::IRMutator {
  using IRMutator::visit;

  Halide::Internal::Stmt visit(const Halide::Internal::AssertStmt* check) override {
    const Halide::Expr message = substitute_in_all_lets(check->message);
    const auto* const error = message.as<Halide::Internal::Call>();
    if (error == nullptr || error->name != "halide_error_explicit_bounds_too_small") return check;
    return Halide::Internal::Evaluate::make(0);
  }
};

/// Drops the checks of `bound_extent`, which in an innermost loop can cost a division for each vector.
inline void trust_bounds(Halide::Pipeline pipeline) { pipeline.add_custom_lowering_pass(new BoundsTrusting); }

}  // namespace halokit::schedules
