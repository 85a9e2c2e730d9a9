#include <fmt/core.h>

#include <memory>

#include "bench/cases.h"
#include "core/views.h"

namespace halokit::bench {
namespace {

struct TrackingSet {
  std::string name;
  int templates;
  Shape shape;
  Offset search;
};

ConstView part_of(const Array& image, std::int64_t corner, Shape shape) {
  return crop_columns(crop_rows(image.view(), corner, shape.rows), corner, shape.columns);
}

/// Frames come from a camera, so they are on the host for either device.
Job prepare_tracking(const TrackingSet& set, Device device) {
  const auto frame = std::make_shared<Array>(random_array({768, 1024}, DType::uint8, Memory::host));
  std::vector<ConstView> templates;
  templates.reserve(set.templates);
  for (int t = 0; t < set.templates; ++t) templates.push_back(part_of(*frame, 300 + t, set.shape));
  const Point center{300 + static_cast<double>(set.shape.columns) / 2,
                     300 + static_cast<double>(set.shape.rows) / 2};
  const auto tracker =
      std::make_shared<Tracker>(templates, center, set.search, TrackerOptions{}, Execution{device});
  return {fmt::format("{} of {}", set.templates, describe(set.shape)),
          [=](const Execution& execution) { tracker->update(frame->view(), execution); },
          (set.shape.rows + 2 * set.search.y) * (set.shape.columns + 2 * set.search.x)};
}

Job prepare_match(std::int64_t side, std::int64_t template_side, MatchMethod method, Device device) {
  const auto image = std::make_shared<Array>(random_array({side, side}, DType::uint8, memory_of(device)));
  const auto pattern =
      std::make_shared<Array>(random_array({template_side, template_side}, DType::uint8, Memory::host));
  const auto map = std::make_shared<Array>(match_shape(image->shape(), pattern->shape()), DType::float32,
                                           memory_of(device));
  return {fmt::format("{} uint8", describe(image->shape())),
          [=](const Execution& execution) {
            match(image->view(), pattern->view(), map->view(), {method}, execution);
          },
          side * side + dense_bytes(map->shape(), DType::float32)};
}

Job prepare_corr2(Device device) {
  const auto image = std::make_shared<Array>(random_array({4097, 4097}, DType::float32, memory_of(device)));
  const Shape shape{4096, 4096};
  return {"4096x4096 float32",
          [=](const Execution& execution) {
            corr2(part_of(*image, 0, shape), part_of(*image, 1, shape), execution);
          },
          2 * dense_bytes(shape, DType::float32), DType::float64};
}

}  // namespace

std::vector<Case> match_cases() {
  std::vector<Case> cases;
  for (const TrackingSet& set : {TrackingSet{"1", 12, {53, 54}, {9, 18}},
                                 {"2", 13, {23, 21}, {5, 11}},
                                 {"3", 10, {76, 45}, {4, 9}},
                                 {"4", 11, {156, 116}, {3, 9}},
                                 {"5", 12, {86, 78}, {6, 11}},
                                 {"6", 14, {141, 107}, {2, 9}},
                                 {"single", 1, {64, 64}, {16, 16}}}) {
    cases.push_back({"track-" + set.name, [set](Device device) { return prepare_tracking(set, device); }});
  }
  cases.push_back(
      {"match-64x64", [](Device device) { return prepare_match(2048, 64, MatchMethod::automatic, device); }});
  cases.push_back({"corr2", prepare_corr2, false});
  for (const auto& sides :
       {std::pair{1024, 8}, {1024, 16}, {1024, 32}, {96, 64}, {128, 64}, {256, 64}, {544, 512}}) {
    for (const auto& method : {std::pair{"auto", MatchMethod::automatic},
                               {"direct", MatchMethod::direct},
                               {"fft", MatchMethod::fft}}) {
      cases.push_back(
          {fmt::format("numerators-{}-in-{}-{}", sides.second, sides.first, method.first),
           [=](Device device) { return prepare_match(sides.first, sides.second, method.second, device); },
           false});
    }
  }
  return cases;
}

}  // namespace halokit::bench
