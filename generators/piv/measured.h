#pragma once

#include <cstddef>

#include "generators/piv/gaps.h"
#include "generators/piv/nodes.h"

namespace halokit::algorithms {

/// What the correlation of one pass gave. The Funcs are (field, w), with all windows of all pairs in row
/// order.
struct Measured {
  Halide::Func facts, energies, peaks;
  Halide::Expr columns, rows;                ///< Of windows.
  std::array<Halide::Expr, 2> window, step;  ///< Along x and y.
  Halide::Func predictor;                    ///< The nodes of the field that deformed the frames.
  std::array<NodeAxis, 2> nodes;

  [[nodiscard]] Halide::Expr centre(int axis, const Halide::Expr& index) const {
    return Halide::cast<float>(2 * index * step[axis] + window[axis] - 1) / 2;
  }
  [[nodiscard]] Halide::Expr predicted(const Halide::Expr& x, const Halide::Expr& y,
                                       const Halide::Expr& plane) const {
    return between_nodes(nodes[1], y, [&](const Halide::Expr& row) {
      return between_nodes(nodes[0], x, [&](const Halide::Expr& column) -> Halide::Expr {
        return predictor(column, row, plane);
      });
    });
  }
};

/// One window of that.
class MeasuredWindow {
 public:
  MeasuredWindow(const Measured& all, const Halide::Expr& i, const Halide::Expr& j, const Halide::Expr& pair)
      : all_(all),
        w_((pair * all.rows + clamp(j, 0, all.rows - 1)) * all.columns + clamp(i, 0, all.columns - 1)) {}

  [[nodiscard]] Halide::Expr pixels() const { return fact(offsetof(abi::WindowFacts, deformed_pixels)); }
  /// Of the window's, in the frames as they were.
  [[nodiscard]] Halide::Expr share() const {
    return fact(offsetof(abi::WindowFacts, original_pixels)) / area();
  }

  /// An `abi::StatusCode`, before any test of the vector.
  [[nodiscard]] Halide::Expr status() const {
    return select(2 * fact(offsetof(abi::WindowFacts, original_pixels)) < area(), abi::status_masked,
                  fact(offsetof(abi::WindowFacts, range)) == 0, abi::status_blank, is_found(0),
                  abi::status_ok, abi::status_outlier);
  }

  // Of peak 0 or 1.
  [[nodiscard]] Halide::Expr is_found(int rank) const {
    const auto is_inside = [&](int axis) {
      return 2 * abs(lag(rank, axis)) < Halide::cast<float>(all_.window[axis] - 1);
    };
    return 4 * pixels() >= area() && height(rank) > 0 && has_finite_bits(height(rank)) && is_inside(0) &&
           is_inside(1);
  }
  [[nodiscard]] Halide::Expr lag(int rank, int axis) const {
    return of_peak(rank, offsetof(abi::PlanePeak, x) + axis * sizeof(float));
  }
  [[nodiscard]] Halide::Expr spread(int rank) const {
    return of_peak(rank, offsetof(abi::PlanePeak, spread));
  }
  [[nodiscard]] Halide::Expr quality(int rank) const {
    constexpr float most = 1000;
    const Halide::Expr next =
        rank == 0 ? height(1)
                  : Halide::Expr(all_.peaks(index_of(offsetof(abi::WindowPeaks, third_height)), w_));
    return select(height(rank) < most * next, height(rank) / max(next, 1e-37f), most);
  }
  [[nodiscard]] Halide::Expr correlation(int rank) const {
    const auto norm = [&](int frame) { return sqrt(max(all_.energies(frame, w_), 1e-36f)); };
    return min(of_peak(rank, offsetof(abi::PlanePeak, summit)) / strict_float(norm(0) * norm(1)), 1.0f);
  }

 private:
  static int index_of(std::size_t offset) { return static_cast<int>(offset / sizeof(float)); }
  [[nodiscard]] Halide::Expr area() const { return Halide::cast<float>(all_.window[0] * all_.window[1]); }
  [[nodiscard]] Halide::Expr fact(std::size_t offset) const { return all_.facts(index_of(offset), w_); }
  [[nodiscard]] Halide::Expr of_peak(int rank, std::size_t offset) const {
    return all_.peaks(index_of(rank * sizeof(abi::PlanePeak) + offset), w_);
  }
  [[nodiscard]] Halide::Expr height(int rank) const {
    return of_peak(rank, offsetof(abi::PlanePeak, height));
  }

  const Measured& all_;
  Halide::Expr w_;
};

}  // namespace halokit::algorithms
