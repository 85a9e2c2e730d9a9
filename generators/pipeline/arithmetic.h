#pragma once

#include <numbers>

#include "generators/common/numbers.h"
#include "generators/pipeline/abi.h"

namespace halokit::definitions {

using Halide::Expr;

/// The pointwise operations of a pipeline, with NumPy's results for NaN and infinity.
///
/// Halide and LLVM assume that every float is finite, and reorder sums. So the basic operations are strict,
/// and whatever must see a NaN works on bits.
class Arithmetic {
 public:
  /// `zero` is an int that is 0, which the compiler must not know. With `has_library`, float32 functions come
  /// from the device's own library; a CPU's would be called sample by sample.
  Arithmetic(Expr zero, bool has_library) : zero_(std::move(zero)), has_library_(has_library) {}

  [[nodiscard]] Expr unknown_zero(Halide::Type type) const {
    return reinterpret(type, Halide::cast(Halide::Int(type.bits()), zero_));
  }

  /// A truth is a bool, both as an operand and as the result.
  [[nodiscard]] Expr apply(abi::Op op, Halide::Type type, const std::vector<Expr>& operands) const {
    using abi::Op;
    const auto at = [&](std::size_t index) {
      return as_number(operands[std::min(index, operands.size() - 1)]);
    };
    const Expr a = at(0), b = at(1), c = at(2);
    switch (op) {
      case Op::negate: return with_bits(a, bits(a) ^ bits(a).type().min());
      case Op::abs: return magnitude(a);
      case Op::sqrt: return has_library_ ? rounded_exactly("sqrt", {a}) : sqrt(a);
      case Op::exp: return a.type().bits() == 64 ? library("exp", {a}) : exponential(a);
      case Op::log: return is_own(a) ? logarithm(a) : library("log", {a});
      case Op::sin: return is_own(a) ? sine(a, 0) : library("sin", {a});
      case Op::cos: return is_own(a) ? sine(a, 0.5) : library("cos", {a});
      case Op::tanh: return is_own(a) ? hyperbolic_tangent(a) : library("tanh", {a});
      case Op::floor: return floor(a);
      case Op::ceil: return ceil(a);
      case Op::trunc: return trunc(a);
      case Op::rint: return has_library_ ? round(a) : nearest_whole(a);
      case Op::isnan: return is_nan(a);
      case Op::logical_not: return !as_truth(operands[0]);
      case Op::add: return strict(Call::strict_add, a, b);
      case Op::subtract: return strict(Call::strict_sub, a, b);
      case Op::multiply: return strict(Call::strict_mul, a, b);
      case Op::divide: return quotient(a, b);
      case Op::power: return is_own(a) ? power(a, b) : library("pow", {a, b});
      case Op::mod: return strict(Call::strict_sub, a, strict(Call::strict_mul, floor(quotient(a, b)), b));
      case Op::min: return or_nan({a, b}, min(a, b));
      case Op::max: return or_nan({a, b}, max(a, b));
      case Op::arctan2: return is_own(a) ? angle(a, b) : library("atan2", {a, b});
      case Op::less: return strict(Call::strict_lt, a, b) && !any_nan({a, b});
      case Op::less_equal: return strict(Call::strict_le, a, b) && !any_nan({a, b});
      case Op::equal: return equal(a, b);
      case Op::not_equal: return !equal(a, b);
      case Op::logical_and: return as_truth(operands[0]) && as_truth(operands[1]);
      case Op::logical_or: return as_truth(operands[0]) || as_truth(operands[1]);
      case Op::clip: return or_nan({a, b, c}, min(max(a, b), c));
      case Op::where: return choose(as_truth(operands[0]), b, c);
      default: return Halide::cast(type, a);
    }
  }

  static Expr as_number(const Expr& value) {
    return value.type().is_bool() ? select(value, 1.0F, 0.0F) : value;
  }

  /// `value` as a sample of an array. Integers are rounded half to even and saturated, and NaN is 0.
  [[nodiscard]] Expr as_sample(Halide::Type type, const Expr& value) const {
    if (type.is_float() || value.type().is_bool()) return Halide::cast(type, value);
    const Expr limited =
        clamp(value, Halide::cast(value.type(), type.min()), Halide::cast(value.type(), type.max()));
    return Halide::cast(type, select(is_nan(value), 0, Halide::cast<int>(round(limited))));
  }

 private:
  using Call = Halide::Internal::Call;

  static Expr strict(Call::IntrinsicOp op, const Expr& a, const Expr& b) {
    const bool compares = op == Call::strict_lt || op == Call::strict_le || op == Call::strict_eq;
    return Call::make(compares ? Halide::Bool() : a.type(), op, {a, b}, Call::PureIntrinsic);
  }
  static Expr bits(const Expr& value) { return reinterpret(Halide::Int(value.type().bits()), value); }
  static Expr with_bits(const Expr& like, const Expr& word) { return reinterpret(like.type(), word); }
  static Expr magnitude(const Expr& value) { return with_bits(value, algorithms::magnitude_bits(value)); }
  static Expr with_sign_of(const Expr& sign, const Expr& size) {
    return with_bits(size, bits(size) ^ (bits(sign) & bits(sign).type().min()));
  }
  static Expr choose(const Expr& condition, const Expr& a, const Expr& b) {
    return with_bits(a, select(condition, bits(a), bits(b)));
  }
  static Expr nan_if(const Expr& condition, const Expr& value) {
    return with_bits(value, select(condition, -1, bits(value)));
  }
  static Expr as_truth(const Expr& value) {
    return value.type().is_bool() ? value : algorithms::magnitude_bits(value) != 0;
  }
  /// Without SSE4.1, Halide's `round` goes through an integer. So it gets only what may have a fraction.
  static Expr nearest_whole(const Expr& value) {
    const Expr first_whole =
        Halide::Internal::make_const(value.type(), value.type().bits() == 32 ? 0x1p23 : 0x1p52);
    return choose(algorithms::magnitude_bits(value) < bits(first_whole), round(value), value);
  }
  static Expr polynomial(const Expr& x, std::initializer_list<double> falling) {
    Expr sum = 0.0F;
    for (const double coefficient : falling) sum = sum * x + static_cast<float>(coefficient);
    return sum;
  }

  [[nodiscard]] bool is_own(const Expr& value) const { return !has_library_ && value.type().bits() == 32; }

  [[nodiscard]] Expr is_nan(const Expr& value) const {
    if (Halide::Internal::is_const(value)) return Halide::cast<bool>(0);
    const Halide::Type word = bits(value).type();
    return (bits(value) & (word.max() ^ Halide::cast(word, zero_))) > algorithms::infinity_bits(value.type());
  }
  [[nodiscard]] Expr any_nan(std::initializer_list<Expr> values) const {
    Expr found = Halide::cast<bool>(0);
    for (const Expr& value : values) found = found || is_nan(value);
    return found;
  }
  [[nodiscard]] Expr or_nan(std::initializer_list<Expr> operands, const Expr& result) const {
    return nan_if(any_nan(operands), result);
  }
  [[nodiscard]] Expr equal(const Expr& a, const Expr& b) const {
    return strict(Call::strict_eq, a, b) && !any_nan({a, b});
  }

  /// A function of CUDA's library, or in float64 of the C library.
  [[nodiscard]] Expr library(const std::string& name, const std::vector<Expr>& operands) const {
    const Halide::Type type = operands.front().type();
    return Call::make(type, has_library_ ? "__nv_" + name + (type.bits() == 32 ? "f" : "") : name + "_f64",
                      operands, Call::PureExtern);
  }
  /// CUDA's plain division and root are approximate, which could put floor(30 / 10) at 2.
  static Expr rounded_exactly(const std::string& name, const std::vector<Expr>& operands) {
    const Halide::Type type = operands.front().type();
    return Call::make(type, (type.bits() == 32 ? "__nv_f" : "__nv_d") + name + "_rn", operands,
                      Call::PureExtern);
  }
  [[nodiscard]] Expr quotient(const Expr& a, const Expr& b) const {
    return has_library_ ? rounded_exactly("div", {a, b}) : strict(Call::strict_div, a, b);
  }

  /// exp(x) = 2^(x / ln 2), which is off by about as much as rounding x costs. If x is a product with a
  /// number, that takes the factor once for all samples.
  [[nodiscard]] Expr exponential(const Expr& x) const {
    constexpr float factor = std::numbers::log2e_v<float>;
    if (const Call* const product = Call::as_intrinsic(x, {Call::strict_mul})) {
      for (const int side : {0, 1}) {
        const Expr& number = product->args[side];
        if (Halide::Internal::is_const(number) || number.as<Halide::Internal::Variable>() != nullptr)
          return power_of_two(strict(Call::strict_mul, product->args[1 - side], number * factor));
      }
    }
    return power_of_two(strict(Call::strict_mul, x, factor));
  }
  /// 2^x = 2^k 2^r, by a minimax polynomial in r = x - k. Results under 2^-125 may be 0.
  [[nodiscard]] Expr power_of_two(const Expr& x) const {
    if (has_library_) return library("exp2", {x});
    // Adding this rounds to a whole k, and leaves the exponent of 2^(k - 1) in the lowest bits.
    constexpr float rounder = 0x1.8p23F + 126;
    // A NaN fails both tests, and so goes on through the polynomial.
    const Expr raised = choose(strict(Call::strict_lt, x, -126.0F), -126.0F, x);
    const Expr limited = choose(strict(Call::strict_lt, 128.25F, raised), 128.25F, raised);
    const Expr lifted = strict(Call::strict_add, limited, rounder);
    const Expr r = strict(Call::strict_sub, limited, strict(Call::strict_sub, lifted, rounder));
    const Expr twice = polynomial(r, {0.00265293588, 0.0193431028, 0.111014684, 0.48044483, 1.38629395, 2});
    const Expr half_scale = reinterpret<float>(reinterpret<std::uint32_t>(lifted) << 23);
    return strict(Call::strict_mul, twice, half_scale);
  }
  /// Halide's own is in vectors, but takes only positive finite numbers.
  [[nodiscard]] Expr logarithm(const Expr& x) const {
    const Expr infinity = algorithms::infinity_bits(x.type());
    const Expr of_positive = choose(bits(x) == infinity, x, log(magnitude(x)));
    return choose(as_truth(x), nan_if(is_nan(x) || bits(x) < 0, of_positive),
                  with_bits(x, infinity ^ Halide::Int(32).min()));
  }
  [[nodiscard]] Expr power(const Expr& x, const Expr& y) const {
    const Expr size = exponential(strict(Call::strict_mul, logarithm(magnitude(x)), y));
    const Expr is_finite_y = algorithms::has_finite_bits(y);
    const Expr result = choose(floor(y) == y && floor(y / 2) != y / 2, with_sign_of(x, size), size);
    const Expr is_one =
        !as_truth(y) || bits(x) == bits(1.0F) || (bits(x) == bits(-1.0F) && !is_finite_y && !is_nan(y));
    return choose(is_one, 1.0F,
                  nan_if(x < 0 && algorithms::has_finite_bits(x) && is_finite_y && floor(y) != y, result));
  }
  [[nodiscard]] Expr hyperbolic_tangent(const Expr& x) const {
    const Expr near_zero = x * polynomial(x * x, {62.0 / 2835, -17.0 / 315, 2.0 / 15, -1.0 / 3, 1});
    const Expr beyond = with_sign_of(x, 1 - 2 / (exp(2 * min(magnitude(x), 10)) + 1));
    return or_nan({x}, select(magnitude(x) < 0.3F, near_zero, beyond));
  }
  /// sin(x + pi * half_turns), by Taylor's series about the nearest multiple of pi.
  [[nodiscard]] Expr sine(const Expr& x, double half_turns) const {
    const Expr turns =
        strict(Call::strict_add, Halide::cast<double>(x) * Expr(std::numbers::inv_pi), Expr(half_turns));
    const Expr whole = nearest_whole(turns);
    const Expr r = Halide::cast<float>(strict(Call::strict_sub, turns, whole)) * std::numbers::pi_v<float>;
    const Expr series = r * polynomial(r * r, {1.0 / 6227020800, -1.0 / 39916800, 1.0 / 362880, -1.0 / 5040,
                                               1.0 / 120, -1.0 / 6, 1});
    return choose(floor(whole / 2) * 2 == whole, series, -series);
  }
  /// arctan2(y, x), by Gregory's series about the nearest multiple of pi / 4.
  [[nodiscard]] Expr angle(const Expr& y, const Expr& x) const {
    constexpr float pi = std::numbers::pi_v<float>;
    const Expr low = min(magnitude(x), magnitude(y)), high = max(magnitude(x), magnitude(y));
    const Expr ratio = choose(bits(low) == bits(high), select(as_truth(high), 1.0F, 0.0F), low / high);
    const Expr is_steep = ratio > std::numbers::sqrt2_v<float> - 1;
    const Expr z = select(is_steep, (ratio - 1) / (ratio + 1), ratio);
    Expr result =
        select(is_steep, pi / 4, 0) + z * polynomial(z * z, {1.0 / 17, -1.0 / 15, 1.0 / 13, -1.0 / 11,
                                                             1.0 / 9, -1.0 / 7, 1.0 / 5, -1.0 / 3, 1});
    result = select(magnitude(y) > magnitude(x), pi / 2 - result, result);
    return or_nan({x, y}, with_sign_of(y, select(bits(x) < 0, pi - result, result)));
  }

  Expr zero_;
  bool has_library_;
};

}  // namespace halokit::definitions
