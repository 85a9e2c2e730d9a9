#include "generators/filter/definition.h"
#include "generators/filter/sum_arithmetic.h"
#include "generators/match/corr2.h"
#include "generators/signal/definition.h"
#include "generators/stencil/definition.h"
#include "generators/warp/warp.h"
#include "signature.h"

namespace halokit::compiler {
namespace {

using Halide::_;
using Halide::Expr;
using Halide::Func;
using Halide::Parameter;

/// Drops what the shipped schedule asks of a buffer, and tells an autoscheduler what to expect.
void describe_buffer(Parameter buffer, const Words& words) {
  for (int axis = 0; axis < buffer.dimensions(); ++axis) {
    const auto pair = words.begin() + std::ptrdiff_t{2} * axis;
    buffer.set_min_constraint(axis, 0);
    buffer.set_min_constraint_estimate(axis, 0);
    buffer.set_extent_constraint_estimate(axis, pair[0].value());
    if (axis == 0) buffer.set_stride_constraint(0, pair[1].value());
  }
}

class Arguments {
 public:
  Arguments(Signature& signature, const std::vector<Words>& words) {
    for (std::size_t index = 0; index < signature.size(); ++index) {
      Parameter& parameter = signature[index];
      parameter =
          Parameter(parameter.type(), parameter.is_buffer(), parameter.dimensions(), parameter.name());
      if (parameter.is_buffer()) {
        describe_buffer(parameter, words[index]);
      } else {
        parameter.set_estimate(words[index].front().value());
      }
      // Halide makes a name unique by a suffix.
      by_name_[parameter.name().substr(0, parameter.name().find('$'))] = {parameter, words[index]};
    }
  }

  [[nodiscard]] Expr scalar(const std::string& name) const {
    const Parameter& parameter = by_name_.at(name).first;
    return Halide::Internal::Variable::make(parameter.type(), parameter.name(), parameter);
  }

  [[nodiscard]] Expr extent(const std::string& name, int axis) const {
    const Parameter& buffer = by_name_.at(name).first;
    return Halide::Internal::Variable::make(Halide::Int(32),
                                            buffer.name() + ".extent." + std::to_string(axis), buffer);
  }

  /// The value that the launch had.
  [[nodiscard]] int constant(const std::string& name, int word = 0) const {
    return static_cast<int>(
        Halide::Internal::as_const_int(by_name_.at(name).second.at(word).value()).value());
  }

  [[nodiscard]] Func samples(const std::string& name) const {
    const Parameter& buffer = by_name_.at(name).first;
    const std::vector<Halide::Var> axes(buffer.dimensions());
    Func wrapper(name + "_samples");
    wrapper(axes) = Halide::Internal::Call::make(buffer, {axes.begin(), axes.end()});
    return wrapper;
  }

  [[nodiscard]] abi::BorderCode border() const { return static_cast<abi::BorderCode>(constant("border")); }

  [[nodiscard]] std::string source() const {
    return std::array{"as_uint8", "as_uint16", "as_int16", "as_float32", "as_float64"}.at(
        constant("sample_type"));
  }

 private:
  std::map<std::string, std::pair<Parameter, Words>> by_name_;
};

/// The kernel takes flat rows (u, y, item) and taps (row, column).
Func plain_direct(const Arguments& in, Halide::Type out) {
  const Halide::Type type = in.samples("taps").type();
  const Halide::Var x("x"), y("y"), c("c"), u("u"), item("item");
  const int channels = in.constant("channels");
  Func pixels("pixels"), taps("taps_by_column"), output("output");
  pixels(x, y, c, item) = cast(type, in.samples(in.source())(x * channels + c, y, item));
  taps(x, y) = in.samples("taps")(y, x);
  const Func image =
      definitions::extend(pixels, {{0, in.extent(in.source(), 0) / channels}, {0, in.extent(in.source(), 1)}},
                          in.border(), in.scalar("fill"));
  const Func sums = definitions::correlate(image, {taps, in.constant("taps", 2), in.constant("taps_along"),
                                                   -in.scalar("left") / channels, -in.scalar("top")});
  output(u, y, item) = algorithms::sample_of_sum(out, sums(u / channels, y, u % channels, item));
  return output;
}

/// The kernel correlates, so its taps are in the opposite order.
Func plain_fir(const Arguments& in, Halide::Type type) {
  const Halide::Var k("k");
  const int length = in.constant("taps");
  Func signals("signals"), taps("flipped_taps");
  signals(_) = cast(type, in.samples(in.source())(_));
  taps(k, _) = in.samples("taps")(length - 1 - k, _);
  return definitions::fir(
      definitions::extend(signals, {{0, in.extent(in.source(), 0)}}, abi::border_constant), taps, length,
      in.constant("step"), in.scalar("first") + (length - 1));
}

/// With fewer than nine `taps` the corners are zero, and with four the middle too.
Func plain_stencil(const Arguments& in, Halide::Type type, int taps, int steps) {
  std::array<Expr, 9> weights;
  for (int i = 0; i < 9; ++i) {
    const bool used = taps == 9 || i % 2 == 1 || (i == 4 && taps == 5);
    weights.at(i) = cast(type, used ? in.scalar("weights_" + std::to_string(i)) : 0);
  }
  const Halide::Region bounds{{0, in.extent("image", 0)}, {0, in.extent("image", 1)}};
  // An autoscheduler may compute a step past the image's edge.
  const Func extended = definitions::extend(in.samples("source"), bounds, abi::border_nearest);
  Func source("source_term");
  source(_) = cast(type, in.scalar("source_scale")) * extended(_);
  return definitions::iterate(in.samples("image"), bounds, in.border(), weights, source, steps);
}

/// The warp and corr2 kernels take fixed-point positions and give sums by slab, so their own untiled forms
/// serve.
Func define(const std::string& algorithm, const std::map<std::string, int>& knobs, const Arguments& in,
            Halide::Type type) {
  if (algorithm == "direct") return plain_direct(in, type);
  if (algorithm == "fir") return plain_fir(in, type);
  if (algorithm == "stencil") return plain_stencil(in, type, knobs.at("taps"), knobs.at("depth"));
  if (algorithm == "warp") {
    const auto coordinate = [&](const std::string& name) {
      return algorithms::Coordinate{in.scalar(name + "_0"), in.scalar(name + "_1"), in.scalar(name + "_2")};
    };
    return algorithms::warp_by_gathering({in.samples("image"), in.extent("image", 0), in.extent("image", 1),
                                          cast(type, in.scalar("fill")), coordinate("source_x"),
                                          coordinate("source_y"), knobs.at("taps")})
        .output;
  }
  return algorithms::sum_products(in.samples("image"), in.samples("templates"), in.constant("templates"),
                                  in.scalar("slab_rows"))
      .output;
}

}  // namespace

Halide::Pipeline plain_pipeline(const std::string& algorithm, const std::map<std::string, int>& knobs,
                                const std::vector<Words>& words, Signature& signature) {
  Func output = define(algorithm, knobs, Arguments(signature, words), signature.back().type());
  describe_buffer(output.output_buffer().parameter(), words.back());
  for (int axis = 0; axis < output.dimensions(); ++axis) {
    output.set_estimate(output.args()[axis], 0, words.back()[std::size_t{2} * axis].value());
  }
  return output;
}

}  // namespace halokit::compiler
