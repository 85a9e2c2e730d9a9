#include "support/convolve_case.h"

#include <cmath>

#include "catch.h"
#include "core/views.h"
#include "reference/convolve.h"

namespace halokit::test {

ConvolveCase ConvolveCase::random(Random& random, Shape image, Shape kernel, ConvolveMethod method) {
  const DType dtype = random.dtype();
  ConvolveCase drawn{random.grid(image, dtype), random.grid(kernel, DType::float64)};
  drawn.image_dtype = dtype;
  drawn.out_dtype = random.one_in(4) ? random.dtype() : dtype == DType::float64 ? dtype : DType::float32;
  drawn.correlation = random.one_in(2);
  drawn.image_layout = Layout::random(random);
  drawn.out_layout = Layout::random(random);
  drawn.kernel_layout = Layout::random(random);
  drawn.kernel_beside_image = random.one_in(3);

  ConvolveOptions& options = drawn.options;
  options.method = method;
  options.border =
      random.pick({Border::constant, Border::nearest, Border::reflect, Border::mirror, Border::wrap});
  options.fill = random.pick({0.0, -2.5});
  const bool fits = kernel.rows <= image.rows && kernel.columns <= image.columns;
  options.mode = random.pick({Mode::same, Mode::same, Mode::full, fits ? Mode::valid : Mode::same});
  if (options.mode == Mode::same && random.one_in(3)) {
    options.origin = {random.between(-(kernel.columns / 2), (kernel.columns - 1) / 2),
                      random.between(-(kernel.rows / 2), (kernel.rows - 1) / 2)};
  }
  return drawn;
}

void ConvolveCase::sum_in(DType dtype) {
  out_dtype = dtype;
  if (dtype == DType::float64 || image_dtype != DType::float64) return;
  image_dtype = dtype;
  for (double& value : image.values) value = stored_as(dtype, value);
}

Grid ConvolveCase::run(const Place& place, Report* report) const {
  const Operand in(image, image_dtype, place.memory, image_layout);
  const Operand taps(kernel, DType::float64, kernel_beside_image ? place.memory : Memory::host,
                     kernel_layout);
  const Operand out(convolve_shape(image.shape, kernel.shape, options.mode), out_dtype, place.memory,
                    out_layout);
  Execution execution = place.execution;
  execution.report = report;
  (correlation ? correlate : convolve)(in.view(), taps.view(), out.view(), options, execution);
  return out.read();
}

Report ConvolveCase::check(const Place& place) const {
  INFO(describe(image.shape) << ' ' << name_of(image_dtype) << " to " << name_of(out_dtype) << ", kernel "
                             << describe(kernel.shape) << ", mode " << static_cast<int>(options.mode)
                             << ", border " << static_cast<int>(options.border));
  Report report;
  const Grid actual = run(place, &report);
  INFO(report.method << ' ' << report.variant);

  auto [expected, bound] = reference_convolve(image, kernel, options, correlation);
  const double epsilon = image_dtype == DType::float64 || out_dtype == DType::float64 ? 0x1p-53 : 0x1p-24;
  const Shape taps = kernel.shape;
  if (report.method == "direct" || report.method == "matrix") {
    for (double& value : bound.values) value *= static_cast<double>(taps.samples() + 2) * epsilon;
  } else {
    double largest =
        options.border == Border::constant && std::isfinite(options.fill) ? std::abs(options.fill) : 0;
    for (const double value : image.values)
      largest = std::max(largest, std::isfinite(value) ? std::abs(value) : 0);
    double weight = 0;
    for (const double tap : kernel.values) weight += std::abs(tap);
    const std::int64_t roundings = report.method == "fft" ? 32 : taps.rows + taps.columns + 12;
    bound = Grid(expected.shape, static_cast<double>(roundings) * epsilon * weight * largest);
  }
  require_close(actual, expected, bound, out_dtype);
  return report;
}

}  // namespace halokit::test
