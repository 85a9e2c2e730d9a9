#pragma once

#include <cmath>

#include "generators/pipeline/tuples.h"
#include "generators/pipeline/values.h"

namespace halokit::definitions {

/// A pass of a pipeline, one whole image after another. Each filter extends its own input.
///
/// With `jitter`, every value that rounding affects is off by about that share of its size. Two runs with
/// opposite signs then show which outputs rounding decides, such as those at a threshold.
class PlainPass {
 public:
  PlainPass(const abi::Pass& pass, const PassArguments& arguments, Expr jitter)
      : pass_(pass), arguments_(arguments), jitter_(std::move(jitter)) {
    Values values(pass, arguments, [this](Values& known, int index) { return define(known, index); });
    const Var channel("channel");
    std::vector<Expr> samples;
    for (const std::vector<Expr>& channels : values.results())
      samples.push_back(channels.size() == 1 ? channels[0] : mux(channel, channels));
    Func pixels = images.emplace_back("pixels");
    pixels(x_, y_, phase_, item_, channel) = Halide::Tuple(samples);
    const auto sample_at = [&](const Expr& u, const Expr& y) {
      return algorithms::tuple_of(pixels(u / pass.spacing, y, u % pass.spacing, item_, channel));
    };
    output(channel, x_, y_, item_) =
        pass.reductions.empty() ? sample_at(x_, y_) : over_tile(sample_at, channel);
  }

  Func output{"output"};
  std::vector<Func> images;  ///< All that are read at more than one place.

 private:
  Func image_of(const Expr& value) {
    Func& image = images.emplace_back("image");
    image(x_, y_, phase_, item_) = value;
    return image;
  }

  [[nodiscard]] Expr jittered(int index, const Expr& value, const Expr& size) const {
    const double share = 0.5 + std::fmod(index * std::numbers::phi, 1);
    return value + size * cast(value.type(), jitter_ * static_cast<float>(share));
  }

  [[nodiscard]] Expr read(const abi::Value& input) const {
    const auto within = [&](const Expr& at, const Expr& extent) {
      return arguments_.clamps_reads ? clamp(likely(at), 0, extent - 1) : at;
    };
    const Expr x = within(x_, arguments_.width / pass_.spacing), y = within(y_, arguments_.height);
    return arguments_.inputs[input.index](input.channel, x * pass_.spacing + phase_, y, item_);
  }

  Expr define(Values& values, int index) {
    using abi::Op;
    const abi::Value& value = pass_.values[index];
    switch (value.op) {
      case Op::input: return cast(type_of(value), read(value));
      case Op::filter: return filter(values, index);
      // clang-format off
      case Op::multiply: case Op::exp: case Op::log: case Op::sin: case Op::cos: case Op::tanh: case Op::power:
      case Op::arctan2:
        // clang-format on
        if (!jitter_.defined()) return {};
        return arguments_.arithmetic.apply(
            Op::multiply, type_of(value),
            {values.compute(index), jittered(index, cast(type_of(value), 1), 1)});
      default: return {};
    }
  }

  Expr filter(Values& values, int index) {
    const abi::Value& value = pass_.values[index];
    const abi::Correlation& correlation = pass_.filters[value.index];
    Func image = image_of(values.number(value.operands[0]));
    if (correlation.extends) {
      image = extend(image, {{0, arguments_.width / pass_.spacing}, {0, arguments_.height}},
                     correlation.border, values.number(value.operands[1]));
    }
    ConstantKernel kernel = kernel_of(pass_, value, 1, arguments_.arithmetic);
    Expr sum = filtered(image, pass_, value, 1, arguments_.arithmetic)(x_, y_, phase_, item_);
    if (!jitter_.defined() || correlation.ranks || kernel.taps == std::vector<std::vector<double>>{{1}})
      return sum;
    Func size("size");
    size(x_, y_, _) = abs(image(x_, y_, _));
    for (std::vector<double>& row : kernel.taps) {
      for (double& tap : row) tap = std::abs(tap);
    }
    return image_of(jittered(index, sum, correlate_constant(size, kernel)(x_, y_, phase_, item_)))(
        x_, y_, phase_, item_);
  }

  /// Reduces the samples of tile (x, y).
  template <class SampleAt>
  Halide::Tuple over_tile(const SampleAt& sample_at, const Var& channel) {
    const Expr left = x_ * arguments_.tile_width, top = y_ * arguments_.tile_height;
    const auto clamped = [&](const Expr& u, const Expr& y) {
      return sample_at(clamp(u, 0, arguments_.width - 1), clamp(y, 0, arguments_.height - 1));
    };
    RDom r(0, arguments_.tile_width, 0, arguments_.tile_height);
    r.where(r.x + r.y > 0 && left + r.x < arguments_.width && top + r.y < arguments_.height);
    Func total = images.emplace_back("total");
    total(channel, x_, y_, item_) = clamped(left, top);
    Halide::Tuple folded = algorithms::tuple_of(total(channel, x_, y_, item_));
    const auto folds = folds_of(pass_, arguments_.arithmetic);
    for (std::size_t i = 0; i < folds.size(); ++i)
      folded[i] = folds[i](folded[i], clamped(left + r.x, top + r.y)[i]);
    total(channel, x_, y_, item_) = folded;
    return algorithms::tuple_of(total(channel, x_, y_, item_));
  }

  const abi::Pass& pass_;
  const PassArguments& arguments_;
  Expr jitter_;
  /// `phase` is the channel, where all are treated alike.
  Var x_{"x"}, y_{"y"}, phase_{"phase"}, item_{"item"};
};

}  // namespace halokit::definitions
