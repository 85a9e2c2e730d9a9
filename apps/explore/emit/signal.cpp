#include "explore/emit/signal.h"

#include <numeric>

#include "explore/emit/pass.h"
#include "ops/signal/direct.h"

namespace halokit::explore {
namespace {

/// One that takes any signals along time.
Function general_fir(const FirCall& call, DType sums, Target level) {
  const schedules::FirKnobs::Facts facts{
      1, max_extent, std::min(call.options.decimate, call.taps.shape.columns), false, false};
  const VariantInfo variant =
      suiting(variants::fir, level, sums, [&](const auto& entry) { return entry.suits(facts); }).front();
  return {.algorithm = "fir",
          .dtype = sums,
          .knobs = knobs_of(variant),
          .for_baseline = level == Target::baseline};
}

std::string passes_of(Library& library, const FirCall& call, Function kernel) {
  const std::vector<Setting> settings = settings_of(kernel.knobs);
  const auto [rows, length, one] = call.taps.shape;
  const std::int64_t step = call.options.decimate,
                     first = call.options.zero_phase ? -(length / 2) : 1 - length;
  std::vector<FirPass> passes;
  for_each_pass({schedules::KnobSet(settings)}, length, step,
                [&](const FirPass& pass) { passes.push_back(pass); });
  kernel.bind("sample_type", {static_cast<int>(call.in_dtype)});
  kernel.bind("step", {step});
  if (passes.size() == 1) {
    const FirPass& only = passes.front();
    for (const auto& [name, value] : Knobs{{"first", static_cast<int>(first)},
                                           {"phases", only.phases},
                                           {"depth", only.depth},
                                           {"long_phases", only.long_phases},
                                           {"accumulate", 0}})
      kernel.bind(name, {value});
  }

  const bool converts = kernel.dtype != call.out_dtype;
  const std::string name = library.add_kernel(kernel), sums = converts ? "sums.view()" : "out";
  const std::int64_t pitch = rows > 1 ? length : 0;
  std::string text =
      converts ? fmt::format("Scratch sums(run, out.shape, {}, out);\n", literal(kernel.dtype)) : "";
  for (const FirPass& pass : passes) {
    text += fmt::format(
        "launch_fir(run, {0}, in, {1}, packed.backward(first_channel * {2}, {3}, out.shape.rows, {2}), {4}, "
        "{5}, {6}, {7}, {8}, {9});\n",
        name, sums, pitch, length - pass.first_tap, first + pass.first_tap, step, pass.phases, pass.depth,
        pass.long_phases, pass.accumulates);
  }
  return converts ? text + conversion(library, sums, kernel.dtype, "out", call.out_dtype, kernel.for_baseline)
                  : text;
}

}  // namespace

std::string fir_launches(Library& library, const FirCall& call, const Function& kernel) {
  if (kernel.knobs.at("across_channels") != 0)
    fail("an emitted function takes a row for each channel: its knob across_channels must be 0");
  const Shape shape = call.taps.shape;
  std::string checks, source;
  if (call.takes_taps) {
    checks = fmt::format("check_taps(run, taps, {}, {});\n", shape.samples(),
                         literal(kernel.dtype == DType::float64 ? 0x1p1023 : 0x1p127));
    if (call.options.zero_phase) checks += fmt::format("check_symmetric(run, taps, {});\n", literal(shape));
    std::vector<int> places(shape.samples());
    std::iota(places.begin(), places.end(), 1);
    source = "taps, " + library.declare("const int", fmt::format("[] = {{{}}};", fmt::join(places, ",")));
  } else {
    Array stored(shape, kernel.dtype);
    copy(call.taps, stored.view());
    source = library.add_constants(stored.view());
  }
  const bool gpu = library.request.target == Target::cuda;
  const auto plain = [&] {
    return passes_of(library, call, general_fir(call, kernel.dtype, gpu ? Target::cuda : Target::baseline));
  };
  const std::string statements =
      library.by_level(passes_of(library, call, kernel), plain,
                       gpu && kernel.knobs.at("aligned") != 0 ? "is_aligned_for_fir(out)" : "");
  const std::string filter = library.declare(
      "void", fmt::format("(Run& run, const View& in, const View& out, const double* taps, std::int64_t "
                          "first_channel) {{\nconst PackedTaps packed(run, {}, {}, in);\n{}}}",
                          source, literal(kernel.dtype), statements));
  return fmt::format("{}fir_in_chunks(run, input, output, {}, {});", checks,
                     call.takes_taps ? "taps" : "nullptr", filter);
}

}  // namespace halokit::explore
