#pragma once

#include <initializer_list>
#include <random>
#include <vector>

#include "halokit/view.h"

namespace halokit::test {

/// A dense array of doubles: what references take and give.
struct Grid {
  Shape shape;
  std::vector<double> values;

  explicit Grid(Shape size, double value = 0) : shape(size), values(size.samples(), value) {}
  Grid(std::initializer_list<std::initializer_list<double>> rows);

  double& at(std::int64_t y, std::int64_t x, std::int64_t c = 0) { return values[index(y, x, c)]; }
  [[nodiscard]] double at(std::int64_t y, std::int64_t x, std::int64_t c = 0) const {
    return values[index(y, x, c)];
  }
  [[nodiscard]] std::int64_t index(std::int64_t y, std::int64_t x, std::int64_t c) const {
    return (y * shape.columns + x) * shape.channels + c;
  }
  [[nodiscard]] Grid transposed() const;
};

class Random {
 public:
  explicit Random(unsigned seed) : engine_(seed) {}

  /// Both ends included.
  std::int64_t between(std::int64_t low, std::int64_t high) {
    return low + static_cast<std::int64_t>(engine_() % (high - low + 1));
  }
  double real(double low, double high) {
    return low + (high - low) * static_cast<double>(engine_() >> 11) * 0x1p-53;
  }
  bool one_in(int n) { return between(1, n) == 1; }

  template <class T>
  T pick(std::initializer_list<T> choices) {
    return choices.begin()[between(0, static_cast<std::int64_t>(choices.size()) - 1)];
  }

  DType dtype() { return pick({DType::uint8, DType::uint16, DType::int16, DType::float32, DType::float64}); }

  /// Values that `dtype` holds exactly: its whole range for integers, -1 to 1 for floats.
  Grid grid(Shape shape, DType dtype);

 private:
  std::mt19937_64 engine_;
};

/// `value` as `dtype` holds it: rounded half to even and saturated, with NaN as 0, for integers.
double stored_as(DType dtype, double value);

/// Fails the test unless every sample of `actual` is within `bound` of `expected`, once that is stored as
/// `dtype`. Where `expected` is not finite, `actual` must not be either.
void require_close(const Grid& actual, const Grid& expected, const Grid& bound, DType dtype = DType::float64);
void require_close(const Grid& actual, const Grid& expected, double bound = 0);

}  // namespace halokit::test
