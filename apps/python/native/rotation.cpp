#include "bindings.h"
#include "ops/warp/geometry.h"
#include "ops/warp/shift.h"

namespace halokit::python {
namespace {

using Angles = nb::ndarray<const double, nb::c_contig, nb::device::cpu>;

double angle_of(const Request& request) { return request.read<double>("angle", "a number"); }

}  // namespace

void bind_rotation(nb::module_& module) {
  module.def("shift", [](const Request& request, const Operand& image, std::int64_t x, std::int64_t y,
                         const Operand& out) {
    Border border{};
    double fill = 0;
    request.assign({border_option(border), fill_option(fill)});
    const Unlocked unlocked;
    shift_whole_pixels(image.view(), {x, y}, out.view(), request.axes(), border, fill, request.execution());
  });
  module.def("rotate_shape", [](const Request& request, const Operand& image) {
    return result_shape(image, request.image_axes(image), [&](Shape shape) {
      return rotate_shape(shape, angle_of(request), request.options<RotateOptions>());
    });
  });
  module.def("rotation_to_source", [](const Request& request, const Operand& image) {
    return rotation_to_source(image.image().shape, angle_of(request), request.options<RotateOptions>());
  });
  module.def("rotate", [](const Request& request, const Operand& image, const Operand& out) {
    const double degrees = angle_of(request);
    const auto options = request.options<RotateOptions>();
    const Unlocked unlocked;
    nd::rotate(image.view(), degrees, out.view(), request.axes(), options, request.execution());
  });
  module.def("rotate_each_shape", [](const Request& request, const Operand& image, const Angles& angles) {
    return result_shape(image, request.image_axes(image), [&](Shape shape) {
      return nd::rotate_each_shape(shape, {angles.data(), angles.size()}, request.options<RotateOptions>());
    });
  });
  module.def("rotate_each",
             [](const Request& request, const Operand& image, const Angles& angles, const Operand& out) {
               const auto options = request.options<RotateOptions>();
               const Unlocked unlocked;
               nd::rotate_each(image.view(), {angles.data(), angles.size()}, out.view(), request.axes(),
                               options, request.execution());
             });
  module.def(
      "warp", [](const Request& request, const Operand& image, const Affine& to_source, const Operand& out) {
        const auto options = request.options<WarpOptions>();
        const Unlocked unlocked;
        nd::warp_affine(image.view(), to_source, out.view(), request.axes(), options, request.execution());
      });
}

}  // namespace halokit::python
