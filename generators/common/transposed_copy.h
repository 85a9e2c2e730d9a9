#pragma once

#include <Halide.h>

#include <string>
#include <vector>

namespace halokit::algorithms {

struct TransposedCopy {
  /// (along, across, which square along, which across, ...): the source's squares, and then each step of
  /// their transposition.
  std::vector<Halide::Func> steps;
  Halide::Func copy;
  std::vector<int> ways{1};  ///< The rows that each step interleaves into one.
};

/// copy(x, y) = source(x, y), where the source's vectors run along axis `along` and the copy's along the
/// other. Squares of `side`, a power of two, are transposed by interleaving their rows. A wide square takes
/// several steps, each of one shuffle for a vector. Adding zero between them keeps LLVM from merging the
/// steps, which would take three times as many shuffles.
inline TransposedCopy transposed_copy(const Halide::Func& source, int along, int side,
                                      const std::string& name) {
  using Halide::Expr;
  const std::vector<Halide::Var> here = source.args();
  const Halide::Var i("i"), j("j");
  std::vector<Halide::Var> in_square{i, j};
  in_square.insert(in_square.end(), here.begin(), here.end());
  const auto with = [](const std::vector<Halide::Var>& vars, const std::vector<Expr>& first) {
    std::vector<Expr> args(vars.begin(), vars.end());
    std::copy(first.begin(), first.end(), args.begin());
    return args;
  };

  TransposedCopy result{{Halide::Func(name + "_square")}, Halide::Func(name)};
  result.steps.back()(in_square) =
      source(with(here, {here[0] * side + (along == 0 ? i : j), here[1] * side + (along == 0 ? j : i)}));
  // A step's rows are `ways` times as long as a square's.
  int ways = 1;
  const auto latest = [&](const Expr& column, const Expr& row, const Expr& square_x, const Expr& square_y) {
    return result.steps.back()(with(in_square, {column + row % ways * side, row / ways, square_x, square_y}));
  };
  const auto add_step = [&](const Expr& column, const Expr& row, int next_ways, bool is_last) {
    const Expr moved = latest(column, row, here[0], here[1]);
    Halide::Func step(name + "_zip" + std::to_string(result.steps.size()));
    step(in_square) = is_last ? moved : strict_float(moved + 0);
    result.steps.push_back(step);
    result.ways.push_back(ways = next_ways);
  };
  if (side == 8 && source.type() == Halide::Float(32)) {
    // AVX2 interleaves only within the halves of a vector, so those change places first.
    add_step(i % 4 + j / 4 * 4, j % 4 + i / 4 * 4, 1, false);
    add_step(j % 4 + i / 4 * 4, i % 4 + j / 4 * 4, 1, true);
  } else {
    for (int left = side, next = side <= 8 ? side : 2; left > 1; left /= next)
      add_step(i / next, j + i % next * (side / next), next, left == next);
  }
  result.copy(here) = latest(here[1 - along] % side, here[along] % side, here[0] / side, here[1] / side);
  return result;
}

}  // namespace halokit::algorithms
