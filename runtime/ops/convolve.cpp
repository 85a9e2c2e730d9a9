#include "halokit/convolve.h"

#include <cmath>

#include "core/cpu.h"
#include "core/dtypes.h"
#include "core/scratch.h"
#include "core/views.h"
#include "ops/convert.h"
#include "ops/filter/methods.h"

namespace halokit {
namespace {

/// Where the window of the first output starts along an axis, for taps in correlation order.
std::int64_t window_start(std::int64_t taps, std::int64_t origin, Mode mode, bool flipped) {
  if (mode != Mode::same) {
    if (origin != 0) fail("an origin applies only to mode same");
    return mode == Mode::full ? 1 - taps : 0;
  }
  if (origin < -(taps / 2) || origin > (taps - 1) / 2) {
    fail("origin {} is outside a kernel of {} taps: it must be from {} to {}", origin, taps, -(taps / 2),
         (taps - 1) / 2);
  }
  const std::int64_t anchor = taps / 2 + origin;
  return flipped ? anchor - (taps - 1) : -anchor;
}

Shape output_shape(Shape image, Shape kernel, Mode mode) {
  check_shape(image, "image");
  check_shape(kernel, "kernel");
  if (kernel.channels != 1) fail("the kernel has {} channels, but must have one", kernel.channels);
  if (mode == Mode::same) return image;
  if (mode == Mode::full)
    return {image.rows + kernel.rows - 1, image.columns + kernel.columns - 1, image.channels};
  if (kernel.rows > image.rows || kernel.columns > image.columns) {
    fail("mode valid has no output: the {} kernel does not fit in the {} image", describe(kernel),
         describe(image));
  }
  return {image.rows - kernel.rows + 1, image.columns - kernel.columns + 1, image.channels};
}

void check_finite(const ConstView& kernel) {
  visit_dtype(kernel.dtype, [&](auto zero) {
    const auto* taps = static_cast<const decltype(zero)*>(kernel.data);
    for (std::int64_t i = 0; i < kernel.shape.samples(); ++i) {
      if (std::isfinite(taps[i])) continue;
      fail("the kernel's tap at {},{} is not a finite {}", i % kernel.shape.columns, i / kernel.shape.columns,
           name_of(kernel.dtype));
    }
  });
}

void filter_image(const ConstView& image, const ConstView& kernel, const View& out,
                  const ConvolveOptions& options, const Execution& execution, bool flip) {
  check_input(image, "image");
  check_input(kernel, "kernel");
  check_output(out, output_shape(image.shape, kernel.shape, options.mode));
  const FilterJob job{image,
                      out,
                      options.border,
                      options.fill,
                      window_start(kernel.shape.columns, options.origin.x, options.mode, flip),
                      window_start(kernel.shape.rows, options.origin.y, options.mode, flip)};
  const DType sums =
      image.dtype == DType::float64 || out.dtype == DType::float64 ? DType::float64 : DType::float32;

  const double cpu_seconds = static_cast<double>(out.shape.samples()) *
                             static_cast<double>(kernel.shape.samples()) / (40e9 * threads_of(execution));
  const CallScope scope(execution, image, cpu_seconds > 0.5);
  scope.check_beside_input(out, "output");
  if (kernel.memory == Memory::cuda) scope.check_beside_input(kernel, "kernel");
  const Call& call = scope.call();
  scope.timed([&] {
    const Scratch taps(call.on_host(), kernel.shape, sums);
    convert(call, kernel, taps.view());
    check_finite(taps.view());
    const auto filter = direct_filter(call, flip ? flipped(taps.view()) : taps.view(), image.shape.channels);
    apply_filter(call, *filter, job);
    if (call.report == nullptr) return;
    call.report->method = "direct";
    call.report->variant = describe(filter->variant());
    call.report->flops = filter->flops(out.shape);
  });
}

}  // namespace

Shape convolve_shape(Shape image, Shape kernel, Mode mode) {
  return as_operation("convolve", [&] { return output_shape(image, kernel, mode); });
}

void convolve(ConstView image, ConstView kernel, View out, const ConvolveOptions& options,
              const Execution& execution) {
  as_operation("convolve", [&] { filter_image(image, kernel, out, options, execution, true); });
}

void correlate(ConstView image, ConstView kernel, View out, const ConvolveOptions& options,
               const Execution& execution) {
  as_operation("correlate", [&] { filter_image(image, kernel, out, options, execution, false); });
}

}  // namespace halokit
