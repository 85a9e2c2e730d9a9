#pragma once

#include <array>
#include <functional>

#include "generators/filter/definition.h"
#include "generators/pipeline/arithmetic.h"
#include "generators/rank/definition.h"

namespace halokit::definitions {

/// What the function of an `abi::Pass` is given.
struct PassArguments {
  std::vector<Func> inputs;
  std::vector<Expr> scalars;
  Expr width, height;  ///< In samples.
  Expr tile_width, tile_height;
  Arithmetic arithmetic;
  bool clamps_reads = false;  ///< For a schedule whose tiles may compute a stage beyond the image.
};

inline Halide::Type type_of(const abi::Value& value) { return Halide::Float(value.wide ? 64 : 32); }

inline Halide::Type type_of(const abi::Image& image) {
  return std::array{Halide::UInt(8), Halide::UInt(16), Halide::Int(16), Halide::Float(32), Halide::Float(64)}
      .at(image.type);
}

inline ConstantKernel kernel_of(const abi::Pass& pass, const abi::Value& filter, int spacing,
                                const Arithmetic& arithmetic) {
  const abi::Correlation& taps = pass.filters[filter.index];
  return {taps.taps, taps.anchor_x, taps.anchor_y, spacing, arithmetic.unknown_zero(type_of(filter))};
}

inline Func filtered(const Func& image, const abi::Pass& pass, const abi::Value& filter, int spacing,
                     const Arithmetic& arithmetic) {
  const abi::Correlation& taps = pass.filters[filter.index];
  return taps.ranks ? rank_filter(image, taps.rank, taps.taps, taps.anchor_x, taps.anchor_y, spacing)
                    : correlate_constant(image, kernel_of(pass, filter, spacing, arithmetic));
}

/// The values of a pass at one place, each made when it is first asked for.
class Values {
 public:
  /// Gives an input or a filter, or replaces any other value; it may ask for the operands. Undefined leaves
  /// the value to `compute`.
  using Source = std::function<Expr(Values& values, int index)>;

  Values(const abi::Pass& pass, const PassArguments& arguments, Source source)
      : pass_(pass), arguments_(arguments), source_(std::move(source)), made_(pass.values.size()) {}

  /// A truth is a bool.
  Expr operator[](int index) {
    Expr& made = made_[index];
    if (!made.defined()) made = source_(*this, index);
    if (!made.defined()) made = compute(index);
    return made;
  }
  Expr number(int index) { return Arithmetic::as_number((*this)[index]); }

  /// For all but inputs and filters.
  Expr compute(int index) {
    const abi::Value& value = pass_.values[index];
    if (value.op == abi::Op::constant) return Halide::Internal::make_const(type_of(value), value.number);
    if (value.op == abi::Op::scalar) return arguments_.scalars[value.index];
    if (value.op == abi::Op::multiply && value.operands[0] == value.operands[1] &&
        pass_.values[value.operands[0]].op == abi::Op::subtract)
      return squared_difference(pass_.values[value.operands[0]]);
    std::vector<Expr> operands(value.operands.size());
    std::transform(value.operands.begin(), value.operands.end(), operands.begin(),
                   [&](int operand) { return (*this)[operand]; });
    return arguments_.arithmetic.apply(value.op, type_of(value), operands);
  }

  /// For each output, a sample for each channel.
  std::vector<std::vector<Expr>> results() {
    std::vector<std::vector<Expr>> samples;
    auto result = pass_.results.begin();
    for (const abi::Image& output : pass_.outputs) {
      for (Expr& sample : samples.emplace_back(output.channels))
        sample = arguments_.arithmetic.as_sample(type_of(output), (*this)[*result++]);
    }
    return samples;
  }

 private:
  /// Takes the upper sample from the lower. Two pixels then have one term for the edge between them, and a
  /// compiler finds that it need compute it only once.
  Expr squared_difference(const abi::Value& difference) {
    const auto rise = [&](int index) {
      const abi::Value& value = pass_.values[index];
      return value.op == abi::Op::filter ? pass_.filters[value.index].anchor_y : 0;
    };
    int lower = difference.operands[0], upper = difference.operands[1];
    if (rise(lower) > rise(upper)) std::swap(lower, upper);
    const Halide::Type type = type_of(difference);
    const Expr slope = arguments_.arithmetic.apply(abi::Op::subtract, type, {(*this)[lower], (*this)[upper]});
    return arguments_.arithmetic.apply(abi::Op::multiply, type, {slope, slope});
  }

  const abi::Pass& pass_;
  const PassArguments& arguments_;
  Source source_;
  std::vector<Expr> made_;
};

/// How the reductions of a pass take in another sample.
inline std::vector<std::function<Expr(Expr, Expr)>> folds_of(const abi::Pass& pass,
                                                             const Arithmetic& arithmetic) {
  std::vector<std::function<Expr(Expr, Expr)>> folds;
  folds.reserve(pass.reductions.size());
  for (const abi::Op op : pass.reductions) {
    folds.emplace_back([arithmetic, op](const Expr& a, const Expr& b) {
      return arithmetic.apply(op, a.type(), {a, b});
    });
  }
  return folds;
}

}  // namespace halokit::definitions
