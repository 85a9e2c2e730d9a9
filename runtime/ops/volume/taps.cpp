#include "ops/volume/taps.h"

#include <cfloat>
#include <cmath>

#include "ops/filter/folding.h"

namespace halokit {

VolumeTaps VolumeTaps::fetch(const ConstView& kernel, DType dtype, std::string_view what,
                             const Execution& execution) {
  constexpr std::int64_t max_taps = 1 << 27;
  const Voxels size = voxels_of(kernel.shape);
  check_volume(kernel, what);
  if (size.samples() > max_taps)
    fail("the {} is {}, but the limit is {} taps", what, describe(size), max_taps);
  VolumeTaps taps{size, fetch_samples(kernel, execution)};
  const double largest = dtype == DType::float32 ? FLT_MAX : DBL_MAX;
  const auto bad = std::ranges::find_if(taps.values, [&](double tap) { return !(std::abs(tap) <= largest); });
  if (bad != taps.values.end()) fail("the {} holds {}, which is not a finite {}", what, *bad, name_of(dtype));
  return taps;
}

VolumeTaps VolumeTaps::folded(Voxels volume, Voxels origin, const ConvolveOptions& options) const {
  const auto along = [&](int axis) { return FoldedAxis(size[axis], volume[axis], origin[axis], options); };
  const FoldedAxis across = along(0), down = along(1), deep = along(2);
  VolumeTaps sums{{across.length(), down.length(), deep.length()}, {}};
  sums.values.resize(sums.size.samples());
  const double* tap = values.data();
  for (std::int64_t k = 0; k < size.z; ++k) {
    for (std::int64_t j = 0; j < size.y; ++j) {
      double* const row = &sums.values[(deep.place_of(k) * sums.size.y + down.place_of(j)) * sums.size.x];
      for (std::int64_t i = 0; i < size.x; ++i) row[across.place_of(i)] += *tap++;
    }
  }
  return sums;
}

std::optional<VolumeFactors> VolumeTaps::factors(DType dtype) const {
  const auto factorise = [&](const std::vector<double>& taps, Shape shape) {
    return Taps(Call::on_cpu({.threads = 1}), view(taps.data(), shape), false, dtype, false)
        .rank_one_factors();
  };
  const std::optional<Factors> outer = factorise(values, {size.z, size.y * size.x});
  const std::optional<Factors> inner = outer ? factorise(outer->row, {size.y, size.x}) : std::nullopt;
  return inner ? std::optional(VolumeFactors{outer->column, *inner}) : std::nullopt;
}

}  // namespace halokit
