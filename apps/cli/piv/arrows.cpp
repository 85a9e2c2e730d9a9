#include "piv/arrows.h"

#include <algorithm>
#include <cmath>

#include "canvas.h"

namespace halokit::app {
namespace {

constexpr Colour outlier_colour{255, 40, 40};
constexpr Colour missing_colour{150, 150, 150};

Colour colour_of(double share) {
  constexpr std::array<Colour, 4> stops{{{70, 110, 255}, {0, 210, 230}, {70, 240, 90}, {255, 240, 50}}};
  const double at = std::clamp(share, 0.0, 1.0) * (stops.size() - 1);
  const std::size_t stop = std::min(static_cast<std::size_t>(at), stops.size() - 2);
  Colour colour;
  for (std::size_t c = 0; c < colour.size(); ++c)
    colour[c] = static_cast<std::uint8_t>(
        std::lerp(stops[stop][c], stops[stop + 1][c], at - static_cast<double>(stop)));
  return colour;
}

/// The slowest and the fastest of the vectors that are ok, but for a few at each end.
std::pair<double, double> speed_range(const PivField& field) {
  std::vector<double> speeds;
  for (const PivVector& vector : field.vectors) {
    if (vector.status == PivStatus::ok) speeds.push_back(std::hypot(vector.u, vector.v));
  }
  if (speeds.empty()) return {0, 1};
  std::sort(speeds.begin(), speeds.end());
  const std::size_t few = speeds.size() / 100;
  return {speeds[few], std::max(speeds[speeds.size() - 1 - few], 1.01 * speeds[few] + 1e-30)};
}

void draw_arrow(Canvas& canvas, Point middle, Point length, Colour colour) {
  const Point tip{middle.x + length.x / 2, middle.y + length.y / 2};
  canvas.line({tip.x - length.x, tip.y - length.y}, tip, colour);
  for (const double side : {-0.18, 0.18})
    canvas.line(tip, {tip.x - 0.35 * length.x + side * length.y, tip.y - 0.35 * length.y - side * length.x},
                colour);
}

}  // namespace

void draw_arrows(const ConstView& frame, const PivField& field, const PivOptions& options,
                 const std::filesystem::path& path) {
  Canvas canvas(frame, 140);
  const auto [slowest, fastest] = speed_range(field);
  // Of a dense field, only as many as can be told apart.
  const std::int64_t stride = options.dense ? 16 : 1;
  const double spacing = static_cast<double>(stride) * std::sqrt(static_cast<double>(frame.shape.samples()) /
                                                                 static_cast<double>(field.vectors.size()));
  // No shorter for a slow flow, but one that stands still must not look like a storm.
  const double full_speed = std::max(fastest, options.scale / options.dt);
  for (std::int64_t index = 0; index < std::ssize(field.vectors); ++index) {
    if (index % field.columns % stride != stride / 2 || index / field.columns % stride != stride / 2)
      continue;
    const PivVector& vector = field.vectors[index];
    const double y = vector.y / options.scale;
    const Point at{vector.x / options.scale,
                   options.y_up ? static_cast<double>(frame.shape.rows - 1) - y : y};
    const double speed = std::hypot(vector.u, vector.v);
    if (std::isnan(speed)) {
      for (const double side : {-2, 2})
        canvas.line({at.x - 2, at.y - side}, {at.x + 2, at.y + side}, missing_colour);
      continue;
    }
    const double stretch = spacing / std::max(full_speed, speed / 2);
    draw_arrow(
        canvas, at, {vector.u * stretch, (options.y_up ? -vector.v : vector.v) * stretch},
        vector.status == PivStatus::ok ? colour_of((speed - slowest) / (fastest - slowest)) : outlier_colour);
  }
  canvas.write(path);
}

}  // namespace halokit::app
