#pragma once

#include <cmath>
#include <span>

#include "generators/pipeline/abi.h"

namespace halokit::pipelines {

/// A pointwise operation on numbers, with the meaning that it has on images. `wide` is its node's.
inline double evaluate(abi::Op op, bool wide, std::span<const double> operands) {
  using abi::Op;
  const double a = operands.front(), b = operands[operands.size() > 1 ? 1 : 0], c = operands.back();
  const auto lesser = [](double x, double y) { return x < y || std::isnan(x) ? x : y; };
  const auto greater = [](double x, double y) { return x > y || std::isnan(x) ? x : y; };
  switch (op) {
    case Op::negate: return -a;
    case Op::abs: return std::abs(a);
    case Op::sqrt: return std::sqrt(a);
    case Op::exp: return std::exp(a);
    case Op::log: return std::log(a);
    case Op::sin: return std::sin(a);
    case Op::cos: return std::cos(a);
    case Op::tanh: return std::tanh(a);
    case Op::floor: return std::floor(a);
    case Op::ceil: return std::ceil(a);
    case Op::trunc: return std::trunc(a);
    case Op::rint: return std::nearbyint(a);
    case Op::isnan: return std::isnan(a);
    case Op::logical_not: return a == 0;
    case Op::add: return a + b;
    case Op::subtract: return a - b;
    case Op::multiply: return a * b;
    case Op::divide: return a / b;
    case Op::power: return std::pow(a, b);
    case Op::mod: return a - std::floor(a / b) * b;
    case Op::min: return lesser(a, b);
    case Op::max: return greater(a, b);
    case Op::arctan2: return std::atan2(a, b);
    case Op::less: return a < b;
    case Op::less_equal: return a <= b;
    case Op::equal: return a == b;
    case Op::not_equal: return a != b;
    case Op::logical_and: return a != 0 && b != 0;
    case Op::logical_or: return a != 0 || b != 0;
    case Op::clip: return lesser(greater(a, b), c);
    case Op::where: return a != 0 ? b : c;
    default: return wide ? a : static_cast<float>(a);
  }
}

/// The total of a reduction that leaves its first sample as it is.
inline double before_any_sample(abi::Op op) {
  return op == abi::Op::min ? INFINITY : op == abi::Op::max ? -INFINITY : 0;
}

}  // namespace halokit::pipelines
