#include "ops/filter/fused_spectrum.h"

#include <algorithm>
#include <complex>
#include <numbers>

#include "core/dtypes.h"
#include "core/lru_cache.h"
#include "core/views.h"
#include "exec/convert.h"

namespace halokit {
namespace {

using Complex = std::complex<double>;

constexpr std::size_t max_kept_spectra = 16;

/// roots[n + j] = exp(-2 pi i j / n), for each power of two n up to `longest`.
std::vector<Complex> roots_of_unity(std::int64_t longest) {
  std::vector<Complex> roots(2 * longest);
  const std::int64_t quarter = longest / 4;
  for (std::int64_t j = 0; j < longest; ++j) {
    roots[longest + j] =
        j < quarter
            ? std::polar(1.0, -2 * std::numbers::pi * static_cast<double>(j) / static_cast<double>(longest))
            : Complex(roots[longest + j - quarter].imag(), -roots[longest + j - quarter].real());
  }
  for (std::int64_t index = longest - 1; index > 0; --index) roots[index] = roots[2 * index];
  return roots;
}

/// Transforms runs of `length` points that lie `stride` apart, and leaves the frequencies in the order of
/// their reversed bits, as the kernel does. No library gives that order.
void transform(std::span<Complex> points, std::int64_t length, std::int64_t stride,
               const std::vector<Complex>& roots) {
  for (std::int64_t half = length / 2; half > 0; half /= 2) {
    for (Complex* block = points.data(); block != points.data() + points.size(); block += 2 * half * stride) {
      for (std::int64_t j = 0; j < half; ++j) {
        const Complex root = roots[2 * half + j];
        for (Complex* low = block + j * stride; low != block + (j + 1) * stride; ++low) {
          const Complex difference = *low - low[half * stride];
          *low += low[half * stride];
          // The library's product also looks out for infinities, at several times the cost.
          low[half * stride] = {difference.real() * root.real() - difference.imag() * root.imag(),
                                difference.real() * root.imag() + difference.imag() * root.real()};
        }
      }
    }
  }
}

LruCache<FusedSpectrum>& recent_spectra() {
  return process_wide([] { return LruCache<FusedSpectrum>(max_kept_spectra); });
}

}  // namespace

bool can_fuse(const ConstView& taps) {
  return !all_samples(taps, [](double tap) { return std::abs(tap) < 0x1p-40; });
}

std::shared_ptr<FusedSpectrum> FusedSpectrum::of(const Call& call, const FusedTiling& tiling,
                                                 const ConstView& taps) {
  return recent_spectra().find_or_add(
      [&](const FusedSpectrum& kept) { return kept.is_of(call, tiling, taps); },
      [&] { return std::make_shared<FusedSpectrum>(call, tiling, taps); });
}

void FusedSpectrum::forget() { recent_spectra().clear(); }

FusedSpectrum::FusedSpectrum(const Call& call, const FusedTiling& tiling, const ConstView& taps)
    : variant_(*tiling.variant),
      gpu_(call.queue.gpu),
      tile_(tiling.tile()),
      root_count_(2 * (tiling.is_for_signals() ? tile_.samples() : std::max(tile_.rows, tile_.columns))),
      taps_shape_(taps.shape),
      summary_(TapSummary::of(taps, false)) {
  all_samples(taps, [&](double tap) { return taps_.push_back(tap), true; });
  const std::int64_t size = tile_.samples();
  const std::int64_t length = tiling.is_for_signals() ? size : tile_.columns;
  std::vector<Complex> points(size);
  for (std::int64_t y = 0; y < taps.shape.rows; ++y)
    std::copy_n(&taps_[y * taps.shape.columns], taps.shape.columns, &points[y * length]);
  const std::vector<Complex> roots = roots_of_unity(root_count_ / 2);
  transform(std::span(points).first(taps.shape.rows * length), length, 1, roots);
  transform(points, size / length, length, roots);

  // The conjugate correlates. Columns come first, since the kernel has transposed the tile by then.
  std::vector<double> table(2 * (size + root_count_));
  const double scale = 1 / static_cast<double>(size);
  for (std::int64_t x = 0; x < tile_.columns; ++x) {
    for (std::int64_t y = 0; y < tile_.rows; ++y) {
      table[x * tile_.rows + y] = points[y * tile_.columns + x].real() * scale;
      table[size + x * tile_.rows + y] = -points[y * tile_.columns + x].imag() * scale;
    }
  }
  for (std::int64_t j = 0; j < root_count_; ++j) {
    table[2 * size + j] = roots[j].real();
    table[2 * size + root_count_ + j] = roots[j].imag();
  }
  table.insert(table.end(), taps_.begin(), taps_.end());

  const Shape shape{1, std::ssize(table)};
  table_ = Array(shape, variant_.dtype);
  convert(call.on_host().serial(), view(table.data(), shape), table_.view());
}

bool FusedSpectrum::is_of(const Call& call, const FusedTiling& tiling, const ConstView& taps) const {
  const double* next = taps_.data();
  return variant_.settings.data() == tiling.variant->settings.data() &&
         variant_.dtype == tiling.variant->dtype && gpu_ == call.queue.gpu && taps_shape_ == taps.shape &&
         all_samples(taps, [&](double tap) { return tap == *next++; });
}

Buffer FusedSpectrum::spectrum(const ConstView& copy) const {
  return {copy.data,
          copy.dtype,
          copy.memory,
          {{tile_.rows, 1}, {tile_.columns, tile_.rows}, {2, tile_.samples()}}};
}

Buffer FusedSpectrum::roots(const ConstView& copy) const {
  return {
      shifted(copy, 2 * tile_.samples()).data, copy.dtype, copy.memory, {{root_count_, 1}, {2, root_count_}}};
}

ConstView FusedSpectrum::taps(const ConstView& copy) const {
  return {shifted(copy, 2 * (tile_.samples() + root_count_)).data, copy.dtype, taps_shape_,
          dense_strides(taps_shape_), copy.memory};
}

}  // namespace halokit
