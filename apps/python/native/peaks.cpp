#include "bindings.h"

namespace halokit::python {
namespace {

/// A row of x, y, z, value and item for each.
nb::ndarray<nb::numpy, double> run_find_peaks(const Request& request, const Operand& image) {
  nd::Extents distance;
  request.assign({{"distance", "", AxisSizes{&distance}}});
  const auto options = request.options<nd::PeakOptions>();
  const std::vector<nd::Peak> peaks = [&] {
    const Unlocked unlocked;
    return nd::find_peaks(image.view(), distance, request.axes(), options, request.execution());
  }();
  std::vector<double> rows;
  for (const nd::Peak& peak : peaks)
    rows.insert(rows.end(), {peak.x, peak.y, peak.z, peak.value, static_cast<double>(peak.item)});
  return to_numpy(std::move(rows), {std::ssize(peaks), 5});
}

}  // namespace

void bind_peaks(nb::module_& module) { module.def("find_peaks", run_find_peaks); }

}  // namespace halokit::python
