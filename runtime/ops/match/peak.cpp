#include "ops/match/peak.h"

#include <algorithm>
#include <cmath>
#include <vector>

#include "core/linear.h"
#include "core/process_wide.h"

namespace halokit {
namespace {

constexpr int max_radius = abi::peak_side / 2;
/// The fit is tabulated at so many places in a pixel.
constexpr int nodes_per_pixel = 32;
/// Of the Gaussian. A narrower one lets the grid show; a wider one lets a lopsided peak pull the summit
/// aside.
constexpr double fit_sigma = 1.4;

/// How much a score counts at this distance. It falls to 0 where the scores end, or that edge would show.
double taper(double distance) {
  const double rim = std::max(1 - std::pow(distance / (max_radius + 0.5), 2), 0.0);
  return std::exp(-std::pow(distance / fit_sigma, 2) / 2) * rim * rim;
}

/// For each score along an axis, from -`max_radius` on.
using Line = std::array<double, abi::peak_side>;

/// What each score within the radius adds to the fit's value at a place.
Line fit_weights(int radius, double place) {
  const std::size_t terms = radius > 1 ? 5 : 3;
  const auto bell = [&](int index) { return taper(index - place); };
  std::array<std::array<double, 5>, 5> moments{};
  for (int index = -radius; index <= radius; ++index) {
    for (std::size_t i = 0; i < terms; ++i) {
      for (std::size_t j = 0; j < terms; ++j)
        moments.at(i).at(j) += bell(index) * std::pow(index - place, i + j);
    }
  }
  const std::array<double, 5> polynomial = solve_normal_equations(moments, {1}, terms);
  Line weights{};
  for (int index = -radius; index <= radius; ++index) {
    for (std::size_t power = 0; power < terms; ++power)
      weights.at(index + max_radius) += bell(index) * polynomial.at(power) * std::pow(index - place, power);
  }
  return weights;
}

/// The weights of the fit's value, its slope and its bend.
using Derivatives = std::array<Line, 3>;

/// `node` is from -`nodes_per_pixel` to that.
const Derivatives& derivatives_at(int radius, int node) {
  constexpr int nodes = 2 * nodes_per_pixel + 1;
  const auto& table = process_wide([] {
    constexpr double step = 1.0 / nodes_per_pixel;
    std::vector<Derivatives> made;
    for (int own = 1; own <= max_radius; ++own) {
      Line before = fit_weights(own, -1 - step), here = fit_weights(own, -1);
      for (int next = 1; next <= nodes; ++next) {
        const Line after = fit_weights(own, next * step - 1);
        Derivatives& added = made.emplace_back(Derivatives{here});
        for (std::size_t i = 0; i < here.size(); ++i) {
          added[1][i] = (after[i] - before[i]) / (2 * step);
          added[2][i] = (after[i] - 2 * here[i] + before[i]) / (step * step);
        }
        before = std::exchange(here, after);
      }
    }
    return made;
  });
  return table[(radius - 1) * nodes + node + nodes_per_pixel];
}

/// A surface near one place, to second order.
struct Quadratic {
  double value;
  Point slope, bend;  ///< `bend` is positive at a summit.
  double twist;

  /// From that place. NaN if it has none.
  [[nodiscard]] Point summit() const {
    const double determinant = bend.x * bend.y - twist * twist;
    if (!(determinant > 0 && bend.x > 0)) return {NAN, NAN};
    return {(slope.x * bend.y - slope.y * twist) / determinant,
            (slope.y * bend.x - slope.x * twist) / determinant};
  }
};

/// NaN fails this.
bool is_within_pixel(Point place) { return std::abs(place.x) <= 1 && std::abs(place.y) <= 1; }

Point summit_of_nearest(const Neighbourhood& scores) {
  const auto at = [&](int x, int y) { return score_at(scores, x, y); };
  const Quadratic fit{at(0, 0),
                      {(at(1, 0) - at(-1, 0)) / 2, (at(0, 1) - at(0, -1)) / 2},
                      {2 * at(0, 0) - at(-1, 0) - at(1, 0), 2 * at(0, 0) - at(0, -1) - at(0, 1)},
                      (at(1, -1) + at(-1, 1) - at(-1, -1) - at(1, 1)) / 4};
  if (const Point summit = fit.summit(); is_within_pixel(summit)) return summit;
  return {fit.bend.x > 0 ? fit.slope.x / fit.bend.x : 0, fit.bend.y > 0 ? fit.slope.y / fit.bend.y : 0};
}

Quadratic fit_at(const Neighbourhood& scores, Offset radius, Offset node) {
  const Derivatives& across = derivatives_at(static_cast<int>(radius.x), static_cast<int>(node.x));
  const Derivatives& down = derivatives_at(static_cast<int>(radius.y), static_cast<int>(node.y));
  std::array<Line, 3> columns{};  // By the order in y.
  for (auto y = max_radius - radius.y; y <= max_radius + radius.y; ++y) {
    // Unrolled, the sums stay in registers.
#pragma GCC unroll 27
    for (int i = 0; i < 3 * abi::peak_side; ++i) {
      const auto [order, x] = std::pair(i / abi::peak_side, i % abi::peak_side);
      columns[order][x] += down[order][y] * scores[y * abi::peak_side + x];
    }
  }
  Quadratic fit{};
  for (auto x = max_radius - radius.x; x <= max_radius + radius.x; ++x) {
    const auto term = [&](int order_x, int order_y) { return across[order_x][x] * columns[order_y][x]; };
    fit = {fit.value + term(0, 0),
           {fit.slope.x + term(1, 0), fit.slope.y + term(0, 1)},
           {fit.bend.x - term(2, 0), fit.bend.y - term(0, 2)},
           fit.twist - term(1, 1)};
  }
  return fit;
}

/// How far the scores go on to both sides along an axis.
std::int64_t known_radius(const Neighbourhood& scores, int step_x, int step_y) {
  int radius = 0;
  for (int next = 1; next <= max_radius; radius = next++) {
    if (std::isnan(score_at(scores, next * step_x, next * step_y) +
                   score_at(scores, -next * step_x, -next * step_y)))
      break;
  }
  return radius;
}

}  // namespace

Summit fit_summit(const Neighbourhood& scores, Offset reach) {
  const Summit rough{summit_of_nearest(scores), score_at(scores, 0, 0)};
  const Offset radius{std::min(known_radius(scores, 1, 0), reach.x),
                      std::min(known_radius(scores, 0, 1), reach.y)};
  if (radius.x == 0 || radius.y == 0 || !is_within_pixel(rough.place)) return rough;

  // Newton's method, from the node nearest to each estimate.
  Summit summit = rough;
  for (int steps = 0; steps < 8; ++steps) {
    const Offset node{std::lround(summit.place.x * nodes_per_pixel),
                      std::lround(summit.place.y * nodes_per_pixel)};
    const Quadratic fit = fit_at(scores, radius, node);
    const Point step = fit.summit();
    summit = {{static_cast<double>(node.x) / nodes_per_pixel + step.x,
               static_cast<double>(node.y) / nodes_per_pixel + step.y},
              fit.value + (fit.slope.x * step.x + fit.slope.y * step.y) / 2};
    if (!is_within_pixel(summit.place)) break;
    if (std::max(std::abs(step.x), std::abs(step.y)) * nodes_per_pixel <= 1) return summit;
  }
  return rough;
}

Point summit_of(const Neighbourhood& scores, Shape pattern) {
  // No score exceeds 1, so a copy of the template is where it is, however uneven its surroundings.
  if (score_at(scores, 0, 0) > 1 - 2e-6) return {};
  // Scores over half a template away may be those of another copy.
  const auto reach = [](std::int64_t side) { return std::max<std::int64_t>(side / 2, 1); };
  return fit_summit(scores, {reach(pattern.columns), reach(pattern.rows)}).place;
}

}  // namespace halokit
