#include "explore/emit/pass.h"

#include "explore/pass_file.h"
#include "ops/pipeline/program.h"
#include "ops/pipeline/tiles.h"

namespace halokit::explore {

Function pass_function(const abi::Pass& pass, const Knobs& knobs) {
  return {.algorithm = "pipeline", .knobs = knobs, .pass = Json(pass).dump()};
}

std::string pass_tiling(const abi::Pass& pass, const std::string& image) {
  return fmt::format(
      "const Shape size{{{0}.shape.rows, {0}.shape.columns * {1}}};\nconst Shape tile = tile_for(run, "
      "memory, {2}, {3}, size);\n",
      image, pass.spacing, literal(Shape{pass.tile_height, pass.tile_width}),
      pipelines::first_halo_rows(pass));
}

std::string pass_launch(const std::string& kernel, const abi::Pass& pass, const PassOperands& operands) {
  const auto buffers = [](const std::vector<std::string>& views, const std::vector<abi::Image>& images) {
    std::string text;
    for (std::size_t i = 0; i < images.size(); ++i)
      text += fmt::format(", pass_buffer(run, {}, {})", views[i], images[i].channels);
    return text;
  };
  std::string scalars;
  for (const abi::Value& value : pass.values) {
    if (value.op == abi::Op::scalar)
      scalars += fmt::format(", {}({})", value.wide ? "double" : "float", operands.scalars[value.index]);
  }
  return fmt::format(
      "launch(run, {}{}{}, 0, 0.0F, int(size.columns), int(size.rows), int(tile.columns), "
      "int(tile.rows){});\n",
      kernel, buffers(operands.inputs, pass.inputs), scalars, buffers(operands.outputs, pass.outputs));
}

std::string conversion(Library& library, const std::string& from, DType from_type, const std::string& to,
                       DType to_type, bool for_baseline) {
  const Pipeline::Program program(fmt::format("halokit pipeline 1\ninput a: {}\noutput b: {} = a\n",
                                              name_of(from_type), name_of(to_type)));
  const abi::Pass pass =
      program.plan(pipelines::Signature::declared(program.graph, 1), library.request.target, {}).passes.at(0);
  Function function = pass_function(pass, {});
  function.for_baseline = for_baseline;
  return fmt::format("{{\n{}{}}}\n", pass_tiling(pass, fmt::format("as_one_channel({})", from)),
                     pass_launch(library.add_kernel(function), pass, {{from}, {}, {to}}));
}

}  // namespace halokit::explore
