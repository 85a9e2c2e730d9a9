#include "ops/filter/use.h"

#include <cmath>

#include "core/dtypes.h"
#include "exec/chunks.h"

namespace halokit {

bool FilterUse::has_bytes() const {
  return job != nullptr && job->in.dtype == DType::uint8 &&
         fill() == std::clamp(std::floor(fill()), 0.0, 255.0);
}

bool FilterUse::has_whole_sums(const ConstView& taps, double weight) const {
  return has_bytes() && fits_whole_sums(weight) &&
         all_samples(taps, [](double tap) { return tap == std::floor(tap); });
}

bool FilterUse::can_store_integers(double weight) const {
  if (job == nullptr || is_float(job->out.dtype) || accumulate) return false;
  // Such kernels test for neither NaN nor overflow. The comparison fails for a fill that is NaN.
  return (job->in.dtype == DType::uint8 || job->in.dtype == job->out.dtype) &&
         weight * (65535 + std::abs(fill())) < 0x1p30;
}

schedules::FilterKnobs::Facts FilterUse::facts(Shape taps) const {
  schedules::FilterKnobs::Facts facts{taps.rows,
                                      taps.columns,
                                      (taps.columns - 1) * image.channels,
                                      image.channels,
                                      image.columns * image.channels,
                                      accumulate};
  if (job == nullptr) return facts;
  // The executor may drop the columns that no window reads.
  facts.width = std::min(facts.width, ChunkSource(*job, Window{taps}).part().shape.columns * image.channels);
  facts.adjacent = has_adjacent_samples(job->in) && has_adjacent_samples(job->out);
  facts.float_input = is_float(job->in.dtype);
  return facts;
}

}  // namespace halokit
