#pragma once

#include "explore/problem.h"
#include "ops/pipeline/program.h"

namespace halokit::explore {

/// A user's pipeline. Nothing ships for it, so the kernel with the default knobs stands in for that.
class PipelineProblem final : public Problem {
 public:
  explicit PipelineProblem(const Json& description);

  [[nodiscard]] const PipelineProblem* as_pipeline() const override { return this; }
  [[nodiscard]] const Pipeline& pipeline() const { return pipeline_; }
  [[nodiscard]] const pipelines::Signature& signature() const { return signature_; }
  /// For the problem's inputs.
  [[nodiscard]] std::vector<Pipeline::Port> outputs() const;
  [[nodiscard]] pipelines::Plan plan(const Knobs& knobs, Target target) const;

  [[nodiscard]] std::string algorithm() const override { return "pipeline"; }
  [[nodiscard]] std::string key_prefix() const override { return "pipeline"; }
  [[nodiscard]] std::vector<VariantInfo> shipped(Target /*target*/) const override { return {{}}; }
  [[nodiscard]] Space space(Target target) const override;
  bool complete(Knobs& knobs, Target target) const override;
  std::string make_plain(Knobs& knobs, bool autoscheduled) const override;
  [[nodiscard]] Workload prepare(Memory memory, bool in_float64) const override;

 private:
  Pipeline pipeline_;
  pipelines::Signature signature_;
  Pipeline::Parameters parameters_;
};

}  // namespace halokit::explore
