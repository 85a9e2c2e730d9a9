#include <functional>

#include "bindings.h"

namespace halokit::python {
namespace {

using Operands = std::vector<const Operand*>;

std::vector<ConstView> images_of(const Operands& operands) {
  std::vector<ConstView> images(operands.size());
  std::transform(operands.begin(), operands.end(), images.begin(), std::mem_fn(&Operand::image));
  return images;
}

std::optional<ConstView> image_of(const Operand* operand) {
  return operand != nullptr ? std::optional(operand->image()) : std::nullopt;
}

std::vector<double> run_corr2(const Request& request, const Operand& a, const Operand& b) {
  // One correlation covers all channels.
  nd::Axes axes = request.axes();
  if (std::exchange(axes.channels_last, false)) axes.along.push_back(-1);
  const ItemAxes item = as_operation("corr2", [&] { return item_axes(a.view().shape, axes, 1, 3); });
  NanPolicy nan{};
  request.assign({nan_option(nan)});
  const Unlocked unlocked;
  return nd::corr2(a.view(), request.paired(b, "second image", a, item), axes, request.execution(), nan);
}

void run_match(const Request& request, const Operand& image, const Operands& templates, const Operands& masks,
               const Operands& maps) {
  auto options = request.options<MatchOptions>();
  for (const Operand* mask : masks) options.masks.push_back(image_of(mask));
  std::vector<nd::View> views(maps.size());
  std::transform(maps.begin(), maps.end(), views.begin(), std::mem_fn(&Operand::view));
  const Unlocked unlocked;
  nd::match(image.view(), images_of(templates), views, request.axes(), options, request.execution());
}

/// A row of x, y and score for each frame.
nb::ndarray<nb::numpy, double> run_register(const Request& request, const Operand& frames,
                                            const Operand* reference) {
  const auto options = request.options<nd::RegisterOptions>();
  const std::vector<nd::Drift> drifts = [&] {
    const Unlocked unlocked;
    return nd::register_frames(frames.view(), image_of(reference), request.axes(), options,
                               request.execution());
  }();
  std::vector<double> rows;
  for (const nd::Drift& drift : drifts) rows.insert(rows.end(), {drift.x, drift.y, drift.score});
  return to_numpy(std::move(rows), {std::ssize(drifts), 3});
}

/// A row of x, y, angle and score for each hit.
nb::ndarray<nb::numpy, double> run_locate(const Request& request, const Operand& image,
                                          const Operand& pattern, const Operand* mask) {
  const auto [first, last] = request.read<std::array<double, 2>>("angles", "two numbers (first, last)");
  const LocateOptions options{first, last, request.read<int>("hits", "a small integer"), image_of(mask)};
  const std::vector<Placement> hits = [&] {
    const Unlocked unlocked;
    return locate(image.image(), pattern.image(), options, request.execution());
  }();
  std::vector<double> rows;
  for (const Placement& hit : hits) rows.insert(rows.end(), {hit.x, hit.y, hit.angle, hit.score});
  return to_numpy(std::move(rows), {std::ssize(hits), 4});
}

void make_tracker(Tracker* self, const Request& request, const Operands& templates) {
  auto options = request.options<TrackerOptions>();
  if (!request.given("targets").is_none()) {
    for (const auto [x, y] : request.read<std::vector<std::array<double, 2>>>("targets", "a list of (x, y)"))
      options.targets.push_back({x, y});
  }
  const auto [x, y] = request.read<std::array<double, 2>>("center", "two numbers (x, y)");
  const auto [dx, dy] = request.read<std::array<std::int64_t, 2>>("search", "two integers (x, y)");
  const Unlocked unlocked;
  new (self) Tracker(images_of(templates), {x, y}, {dx, dy}, options, request.execution());
}

nb::tuple update_tracker(Tracker& self, const Request& request, const Operand& frame) {
  const TrackResult found = [&] {
    const Unlocked unlocked;
    return self.update(frame.image(), request.execution());
  }();
  return nb::make_tuple(found.x, found.y, found.score, found.best_template, found.votes,
                        name_of(found.status));
}

}  // namespace

void bind_matching(nb::module_& module) {
  module.def("corr2", run_corr2);
  module.def("match_shape", [](const Request& request, const Operand& image, const Operand& pattern) {
    return result_shape(image, request.image_axes(image),
                        [&](Shape shape) { return match_shape(shape, pattern.image().shape); });
  });
  module.def("match", run_match, nb::arg(), nb::arg(), nb::arg(), nb::arg().none(), nb::arg());
  module.def("register", run_register, nb::arg(), nb::arg(), nb::arg().none());
  module.def("locate", run_locate, nb::arg(), nb::arg(), nb::arg(), nb::arg().none());
  nb::class_<Tracker>(module, "Tracker").def("__init__", make_tracker).def("update", update_tracker);
}

}  // namespace halokit::python
