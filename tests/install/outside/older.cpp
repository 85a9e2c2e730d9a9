// C++17, with the functions that take lists. Prints where a template is found.

#include <halokit/halokit.h>

#include <cstdio>
#include <vector>

int main() {
  std::vector<float> samples(std::size_t{40} * 50), scores(std::size_t{32} * 42);
  const halokit::View image = halokit::view(samples, {40, 50}), map = halokit::view(scores, {32, 42});
  halokit::noise(image);
  const std::vector<halokit::ConstView> templates{halokit::crop_view(image, 7, 5, 9, 9)};
  halokit::match(image, templates, {&map, 1});
  const halokit::TrackResult seen = halokit::Tracker(templates, {12, 10}, {3, 3}).update(image);
  const halokit::Hit hit = halokit::find_hits(map, templates[0].shape, 1).at(0);
  std::printf("%.0f %.0f, %.0f %.0f\n", hit.x, hit.y, seen.x, seen.y);
}
