#include "bindings.h"
#include "ops/warp/geometry.h"

namespace halokit::python {
namespace {

using Angles = nb::ndarray<const double, nb::c_contig, nb::device::cpu>;

double angle_of(const Request& request) { return request.read<double>("angle", "a number"); }

/// The request names the operation. `transforms` are its offsets, its matrices or its maps.
void run_warp(const Request& request, const Operand& image, const std::vector<const Operand*>& transforms,
              const Operand& out) {
  const std::string& name = request.operation();
  if (name == "resize") {
    const auto options = request.options<nd::ResizeOptions>();
    const Unlocked unlocked;
    return nd::resize(image.view(), out.view(), request.axes(), options, request.execution());
  }
  std::vector<nd::ConstView> given(transforms.size());
  std::ranges::transform(transforms, given.begin(), &Operand::view);
  const auto options = request.options<WarpOptions>();
  const Unlocked unlocked;
  if (name == "remap")
    return nd::remap(image.view(), given, out.view(), request.axes(), options, request.execution());
  if (name == "shift")
    return nd::shift(image.view(), given.front(), out.view(), request.axes(), options, request.execution());
  if (name == "warp_affine")
    return nd::warp_affine(image.view(), given.front(), out.view(), request.axes(), options,
                           request.execution());
  nd::warp_perspective(image.view(), given.front(), out.view(), request.axes(), options, request.execution());
}

}  // namespace

void bind_warps(nb::module_& module) {
  module.def("warp", run_warp);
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
}

}  // namespace halokit::python
