#include <fstream>

#include "../pass_file.h"
#include "generators/common/generator.h"
#include "generators/pipeline/definition.h"
#include "generators/pipeline/fused.h"
#include "request.h"
#include "schedules/common/hoist_guards.h"
#include "schedules/pipeline/chain.h"

namespace halokit::compiler {
namespace {

/// The arguments of a pass's function, in the order that `abi::Pass` gives.
struct PassParameters {
  explicit PassParameters(const abi::Pass& pass) {
    for (const abi::Image& image : pass.inputs) {
      Halide::ImageParam& input =
          inputs.emplace_back(definitions::type_of(image), 4, "input_" + std::to_string(inputs.size()));
      generators::start_at_origin(input);
      input.dim(0).set_extent(image.channels).dim(1).set_stride(image.channels);
      all.emplace_back(input);
    }
    for (const abi::Value& value : pass.values) {
      if (value.op != abi::Op::scalar) continue;
      Halide::Param<> scalar(definitions::type_of(value), "scalar_" + std::to_string(scalars.size()));
      scalar.parameter().set_estimate(Halide::cast(scalar.type(), 1));
      scalars.emplace_back(scalar);
      all.emplace_back(scalar);
    }
    all.insert(all.end(), {zero, jitter, width, height, tile_width, tile_height});
  }

  [[nodiscard]] definitions::PassArguments arguments(bool has_library) const {
    return {{inputs.begin(), inputs.end()},
            scalars,
            max(width, 1),
            max(height, 1),
            tile_width,
            tile_height,
            {zero, has_library}};
  }

  std::vector<Halide::ImageParam> inputs;
  std::vector<Halide::Expr> scalars;
  Halide::Param<int> zero{"zero"};
  Halide::Param<float> jitter{"jitter"};
  Halide::Param<int> width{"width"}, height{"height"}, tile_width{"tile_width"}, tile_height{"tile_height"};
  std::vector<Halide::Argument> all;
};

Halide::Func fused_output(const abi::Pass& pass, const PassParameters& given, const std::string& settings,
                          const Halide::Target& target) {
  auto knobs = generators::parse_knobs<schedules::PipelineKnobs>(settings);
  knobs.tile_width = pass.tile_width;
  knobs.tile_height = pass.tile_height;
  knobs.threads = pass.threads;
  algorithms::Chain chain = fuse_pass(pass, given.arguments(target.has_gpu_feature()),
                                      chain_tiling(knobs, target, given.tile_width, given.tile_height));
  schedule_chain(chain, knobs, target);
  return chain.output;
}

void give_estimates(const abi::Pass& pass, PassParameters& given, Halide::Func& output, int width,
                    int height) {
  for (std::size_t i = 0; i < given.inputs.size(); ++i)
    given.inputs[i].set_estimates({{0, pass.inputs[i].channels}, {0, width}, {0, height}, {0, 1}});
  given.zero.set_estimate(0);
  given.width.set_estimate(width);
  given.height.set_estimate(height);
  given.tile_width.set_estimate(pass.tile_width);
  given.tile_height.set_estimate(pass.tile_height);
  const bool reduces = !pass.reductions.empty();
  output.set_estimates({{0, pass.outputs.front().channels},
                        {0, reduces ? width / pass.tile_width + 1 : width},
                        {0, reduces ? height / pass.tile_height + 1 : height},
                        {0, 1}});
}

Halide::Func plain_output(const abi::Pass& pass, PassParameters& given, Request& request) {
  const bool checks = request["schedule"] == "check";
  definitions::PassArguments arguments = given.arguments(false);
  // The others need no clamp, and are faster without it.
  arguments.clamps_reads = request["schedule"] == "Adams2019";
  definitions::PlainPass plain(pass, arguments, checks ? Halide::Expr(given.jitter) : Halide::Expr());
  if (!checks)
    give_estimates(pass, given, plain.output, std::stoi(request["width"]) * pass.spacing,
                   std::stoi(request["height"]));
  if (!checks && request["schedule"] != "unscheduled") return plain.output;
  // Inline, a chain of filters would take time exponential in its length.
  for (Halide::Func& image : plain.images) {
    image.compute_root().never_partition_all();
    if (image.has_update_definition()) image.update().unscheduled();
  }
  return plain.output.never_partition_all();
}

}  // namespace

Scheduled pipeline_pass(Request& request, const Halide::Target& target) {
  const abi::Pass pass = nlohmann::json::parse(std::ifstream(request["pass"]));
  PassParameters given(pass);
  const Halide::Func output = request["schedule"].empty()
                                  ? fused_output(pass, given, request["knobs"], target)
                                  : plain_output(pass, given, request);
  const int channels = pass.outputs.front().channels;
  std::vector<Halide::OutputImageParam> buffers = output.output_buffers();
  generators::start_at_origin(buffers.front());
  buffers.front().dim(0).set_extent(channels);
  for (Halide::OutputImageParam& buffer : buffers) buffer.dim(1).set_stride(channels);
  const Halide::Pipeline pipeline(output);
  if (request["schedule"].empty()) {
    if (target.has_gpu_feature()) {
      schedules::hoist_guards(pipeline);
    } else {
      schedules::prefetch_next_tile(pipeline, given.inputs, given.width, given.tile_width, given.tile_height);
    }
  }
  return {pipeline, given.all};
}

}  // namespace halokit::compiler
