#include "explore/emit/warp.h"

#include "emitted/warp.h"
#include "explore/emit/pass.h"
#include "ops/warp/geometry.h"

namespace halokit::explore {
namespace {

/// The kernel for dense images of the call's shape alone. With `coefficients` it is for its angle too.
Function for_one_size(Function kernel, const WarpCall& call, Shape canvas, const Request& request) {
  const std::vector<Setting> settings = settings_of(kernel.knobs);
  const schedules::WarpKnobs knobs{schedules::KnobSet(settings)};
  // A GPU may read the rows upward.
  const auto bind_image = [&](const char* name, Shape shape, bool is_upright) {
    const std::int64_t apart = shape.channels / knobs.channels;
    kernel.bind(name,
                {shape.columns * knobs.channels, apart, shape.rows,
                 is_upright ? std::optional(shape.columns * shape.channels) : std::nullopt, apart, 1, 1, 1});
  };
  bind_image("image", call.shape, request.target != Target::cuda);
  bind_image("out", canvas, true);
  kernel.bind("out_columns", {canvas.columns});
  if (!request.coefficients) return kernel;
  const Affine to_source = rotation_to_source(call.shape, call.degrees.value(), call.options);
  const FixedMap map = fixed_map(to_source, knobs, request.target == Target::cuda, call.shape.rows, canvas);
  for (const int field : {0, 1}) {
    kernel.bind(fmt::format("source_x_{}", field), {map.at(abi::map_x + field)});
    kernel.bind(fmt::format("source_y_{}", field), {map.at(abi::map_y + field)});
  }
  kernel.bind("patch_columns", {patch_side(knobs, to_source[0])});
  kernel.bind("patch_rows", {patch_side(knobs, to_source[1])});
  return kernel;
}

}  // namespace

// Another C library's sine could differ in its last place from the one that a kernel was compiled for.
std::string rotation_of(const WarpCall& call) {
  const Turn turn = turn_of(call.degrees.value_or(0));
  return fmt::format("Rotation{{{}, {}, {}}}",
                     call.degrees ? fmt::format("{{{}, {}}}", literal(turn.cosine), literal(turn.sine))
                                  : "turn_of(run, angle)",
                     call.options.expand, literal(call.options.fill));
}

std::string warp_launches(Library& library, const WarpCall& call, const Function& kernel) {
  const Request& request = library.request;
  const std::string settings = library.add_settings(kernel.knobs);
  const std::string knobs =
      library.declare("constexpr schedules::WarpKnobs", fmt::format("{{schedules::KnobSet({})}};", settings));
  const bool converts_input = call.in_dtype != kernel.dtype, converts_output = call.out_dtype != kernel.dtype;
  const auto statements = [&](const Function& function) {
    const std::string in = converts_input ? "before.view()" : "source.view()",
                      out = converts_output ? "after.view()" : "output";
    std::string text = converts_input ? conversion(library, "source.view()", call.in_dtype, in, kernel.dtype,
                                                   function.for_baseline)
                                      : "";
    text += fmt::format("rotate(run, {}, {}, {}, {}, {});\n", library.add_kernel(function), knobs, in, out,
                        rotation_of(call));
    return converts_output ? text + conversion(library, out, kernel.dtype, "output", call.out_dtype,
                                               function.for_baseline)
                           : text;
  };

  std::string best = statements(kernel);
  const Shape canvas = rotated_canvas(call.shape, call.degrees.value_or(0), call.options);
  if (!request.free_size && (call.degrees || !call.options.expand) &&
      emitted::takes_one_launch(view<std::uint8_t>(nullptr, call.shape),
                                view<std::uint8_t>(nullptr, canvas))) {
    best = fmt::format("if (is_dense(input, {}) && is_dense(output, {})) {{\n{}}} else {{\n{}}}\n",
                       literal(call.shape), literal(canvas),
                       statements(for_one_size(kernel, call, canvas, request)), best);
  }
  Function plain = kernel;
  plain.for_baseline = true;
  return fmt::format(
      "const Snapshot source(run, input, {{output}});\nScratch before(run, shape, {0}, input), after(run, "
      "out_shape, {0}, output);\n{1}",
      literal(kernel.dtype), library.by_level(best, [&] { return statements(plain); }));
}

}  // namespace halokit::explore
