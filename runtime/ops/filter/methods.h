#pragma once

#include <memory>

#include "ops/filter/fft_tiling.h"
#include "ops/filter/filter.h"
#include "ops/filter/fused_tiling.h"
#include "ops/filter/taps.h"
#include "ops/filter/use.h"
#include "ops/filter/verdicts.h"

namespace halokit {

/// `taps` is on the host, in correlation order, and has the type that the sums will have.
std::unique_ptr<Filter> direct_filter(const Call& call, const ConstView& taps, const FilterUse& use);

/// By the fastest way for such factors: both passes in one kernel, a kernel for each, or as a box.
std::unique_ptr<Filter> separable_filter(const Call& call, const Factors& factors, DType dtype,
                                         const FilterUse& use);

/// `taps` outlives the filter. On a GPU it waits.
std::unique_ptr<Filter> fft_filter(const Call& call, const Taps& taps, const FftTiling& tiling,
                                   RangeCare care);

/// The same, in small tiles, for taps on the host.
std::unique_ptr<Filter> fused_filter(const Call& call, const Taps& taps, const FusedTiling& tiling,
                                     RangeCare care);

/// `taps` is as for the direct method, and outlives the filter.
std::unique_ptr<Filter> matrix_filter(const Call& call, const ConstView& taps);

/// Filters a region of a job of one channel again, by the cheapest way whose error stays in each window.
/// `taps` are on the host.
void refilter(const Call& call, const Taps& taps, const Job& whole, const Region& region);

/// Adds a filter of zero taps to the output: NaN where a window holds a non-finite sample, and 0 elsewhere.
void add_non_finite_windows(const Call& call, Shape taps, const Job& job);

/// What those two are expected to take for a job. `is_box`: the taps along each axis are equal.
double direct_filter_seconds(const Call& call, const Rates& rates, Shape taps, const Job& job);
double separable_filter_seconds(const Call& call, const Rates& rates, Shape taps, bool is_box,
                                const Job& job);

}  // namespace halokit
