#include "support/fir_case.h"

#include <algorithm>
#include <cmath>

#include "catch.h"
#include "core/views.h"
#include "reference/fir.h"

namespace halokit::test {

Layout signal_layout(Random& random) {
  Layout layout = Layout::random(random);
  layout.column_major = random.one_in(3);
  return layout;
}

void for_each_block(Random& random, std::int64_t samples,
                    const std::function<void(std::int64_t, std::int64_t)>& take) {
  for (std::int64_t first = 0, count = 0; first < samples; first += count) {
    count = std::min(random.between(0, random.pick({1, 9, 600})), samples - first);
    take(first, count);
  }
}

FirCase FirCase::random(Random& random, Shape shape, std::int64_t taps, FirMethod method) {
  const FirOptions options{method, random.pick({1, 1, 1, 1, 2, 3, 5, 17, 40}),
                           taps % 2 == 1 && random.one_in(4), random.one_in(6)};
  const DType dtype = random.dtype();
  FirCase drawn{random.grid({options.bank ? 1 : shape.rows, shape.columns}, dtype),
                random.grid({options.bank || random.one_in(3) ? shape.rows : 1, taps}, DType::float64),
                options, dtype};
  for (std::int64_t row = 0; options.zero_phase && row < drawn.taps.shape.rows; ++row) {
    for (std::int64_t k = 0; k < taps / 2; ++k) drawn.taps.at(row, k) = drawn.taps.at(row, taps - 1 - k);
  }
  drawn.out_dtype = random.one_in(4) ? random.dtype() : dtype == DType::float64 ? dtype : DType::float32;
  drawn.layout = signal_layout(random);
  drawn.out_layout = random.one_in(2) ? drawn.layout : signal_layout(random);
  return drawn;
}

void FirCase::sum_in(DType sums) {
  out_dtype = sums;
  if (dtype != DType::float64) return;
  dtype = sums;
  for (double& value : signals.values) value = stored_as(sums, value);
}

void FirCase::require_right(const Grid& actual, std::string_view method) const {
  INFO(describe(signals.shape) << ' ' << name_of(dtype) << " to " << name_of(out_dtype) << ", taps "
                               << describe(taps.shape) << ", decimate " << options.decimate << ", zero phase "
                               << options.zero_phase << ", bank " << options.bank);
  auto [expected, bound] = reference_fir(signals, taps, options);
  const double epsilon = dtype == DType::float64 || out_dtype == DType::float64 ? 0x1p-53 : 0x1p-24;
  for (std::int64_t c = 0; c < expected.shape.rows; ++c) {
    double largest = 0;
    for (std::int64_t n = 0; n < signals.shape.columns; ++n) {
      const double sample = signals.at(options.bank ? 0 : c, n);
      if (std::isfinite(sample)) largest = std::max(largest, std::abs(sample));
    }
    double weight = 0;
    for (std::int64_t k = 0; k < taps.shape.columns; ++k)
      weight += std::abs(taps.at(taps.shape.rows > 1 ? c : 0, k));
    for (std::int64_t m = 0; m < expected.shape.columns; ++m) {
      const double direct = static_cast<double>(taps.shape.columns + 2) * bound.at(c, m);
      const double by_fft = 32 * weight * largest;
      bound.at(c, m) = epsilon * (method == "direct" ? direct
                                  : method == "fft"  ? by_fft
                                                     : std::max(direct, by_fft));
    }
  }
  require_close(actual, expected, bound, out_dtype);
}

Report FirCase::check(const Place& place) const {
  const Operand in(signals, dtype, place.memory, layout);
  const Operand weights(taps, DType::float64, layout.flip_rows ? place.memory : Memory::host, out_layout);
  const Operand out(fir_shape(signals.shape, taps.shape, options), out_dtype, place.memory, out_layout);
  Report report;
  Execution execution = place.execution;
  execution.report = &report;
  fir(in.view(), weights.view(), out.view(), options, execution);
  INFO(report.method << ' ' << report.variant);
  require_right(out.read(), report.method);
  return report;
}

}  // namespace halokit::test
