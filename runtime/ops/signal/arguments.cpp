#include "ops/signal/arguments.h"

#include <algorithm>
#include <cmath>

#include "core/dtypes.h"
#include "core/fail.h"
#include "core/views.h"

namespace halokit {
namespace {

/// Times within a tile of a decimating kernel then fit in 32 bits.
constexpr std::int64_t max_decimation = 65536;

/// `taps` are the `rows` of `FirTaps`, for so many filters.
template <class Tap>
void check_symmetric(const Tap* taps, Shape shape, std::int64_t filters) {
  for (std::int64_t index = 0; index < shape.rows; ++index) {
    const auto row_at = [&](std::int64_t which) {
      return std::span(taps + which * shape.columns, shape.columns);
    };
    double allowance = 0;
    for (std::int64_t part = index % filters; part < shape.rows; part += filters) {
      for (const double tap : row_at(part)) allowance = std::max(allowance, 1e-6 * std::abs(tap));
    }
    const std::span<const Tap> row = row_at(index);
    const auto first_unlike = [&](double sign) {
      const auto are_alike = [&](double a, double b) { return std::abs(a - sign * b) <= allowance; };
      return std::mismatch(row.begin(), row.end(), row.rbegin(), are_alike).first - row.begin();
    };
    const std::int64_t low = std::max(first_unlike(1), first_unlike(-1)), high = shape.columns - 1 - low;
    if (high < 0) continue;
    fail(
        "zero phase needs symmetric taps, or antisymmetric ones, but in row {} tap {} is {} and tap {} is "
        "{}: others delay each frequency differently",
        index % filters, low, row[low], high, row[high]);
  }
}

/// `planes` holds them if they are complex.
ConstView parts_in_rows(const Call& call, const ConstView& taps, std::optional<StagedInput>& planes) {
  if (taps.shape.channels == 1) return taps;
  const Batch& apart = planes.emplace(call.beside(taps.memory), taps, Needs{{}, Layout::planes, true}).view();
  return dense_view(apart.data, {2 * taps.shape.rows, taps.shape.columns}, apart.dtype, apart.memory);
}

}  // namespace

std::int64_t checked_channels(std::int64_t channels, Shape taps, const FirOptions& options) {
  if (taps.rows < 1 || taps.columns < 1) fail("there are no taps");
  if (taps.channels > 2) fail("the taps are {}, but must be rows of real or complex numbers", describe(taps));
  check_shape(taps, "array of taps");
  check_signal_shape({channels, 0});
  if (options.decimate < 1 || options.decimate > max_decimation) {
    fail("decimate must be from 1 to {}, not {}", max_decimation, options.decimate);
  }
  if (options.zero_phase && taps.columns % 2 == 0) {
    fail("zero phase needs an odd number of taps: the delay of {} is {} samples, not a whole number",
         taps.columns, static_cast<double>(taps.columns - 1) / 2);
  }
  if (options.bank && channels != 1) fail("a bank filters a single channel, but there are {}", channels);
  if (!options.bank && taps.rows != 1 && taps.rows != channels) {
    fail("{} rows of taps do not fit {} channel{}", taps.rows, channels,
         channels == 1 ? "; as a bank, every row is applied to it"
                       : "s; give one row, or one for each channel");
  }
  return std::max(channels, taps.rows);
}

void check_signal_shape(Shape signals) {
  if (signals.rows < 1 || signals.rows > max_extent)
    fail("there must be from 1 to {} channels, not {}", max_extent, signals.rows);
  if (signals.columns < 0) fail("signals cannot have {} samples", signals.columns);
  if (signals.channels != 1 && signals.channels != 2) {
    fail("the signals are {}, but must have a row for each channel, and no third axis but for complex parts",
         describe(signals));
  }
}

DType check_signals(const ConstView& signals, const View& out, Shape expected) {
  check_signal_shape(signals.shape);
  if (signals.shape.columns != 0) check_input(signals, "array of signals");
  if (expected.columns != 0 || out.shape != expected) check_output(out, expected);
  return sum_type(signals.dtype, out.dtype);
}

FirTaps::FirTaps(const Call& call, const ConstView& taps, DType sums, const FirOptions& options)
    : checked_(call, parts_in_rows(call, taps, planes_), false, sums, false) {
  if (!options.zero_phase) return;
  visit_dtype(sums, [&]<class Tap>(Tap) {
    check_symmetric(static_cast<const Tap*>(rows().data), rows().shape, taps.shape.rows);
  });
}

ConstView FirTaps::as_used(ConstView rows, Shape given) {
  rows = shifted(rows, given.columns - 1);
  rows.shape = given;
  rows.strides = {given.columns, -1, given.rows * given.columns};
  return rows;
}

}  // namespace halokit
