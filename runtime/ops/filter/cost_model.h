#pragma once

#include "exec/cost_model.h"
#include "halokit/convolve.h"
#include "ops/filter/fft_tiling.h"
#include "ops/filter/fused_tiling.h"

namespace halokit {

// What each method of filtering is expected to take, in seconds, for `items` outputs of the shape `out`.

double direct_seconds(const Rates& rates, Shape out, std::int64_t items, Shape taps, std::int64_t passes);
double separable_seconds(const Rates& rates, Shape out, std::int64_t items, Shape taps,
                         std::int64_t passes_down, std::int64_t passes_across);

/// One axis of a job, cut into transforms.
struct FftCut {
  std::int64_t length;
  std::int64_t tiles;
  double cost;  ///< `length_cost` of the length.
};

/// For each point, relative to a length of 256.
double length_cost(const Rates& rates, std::int64_t length);
double fft_seconds(const Rates& rates, FftCut down, FftCut across, std::int64_t planes, bool kernel_ready);
/// What `auto` adds to that, to judge the tiles of images whose columns are `stride` samples apart.
double survey_seconds(const Rates& rates, Shape image, std::int64_t items, std::int64_t stride);

double fused_seconds(const Rates& rates, const FusedTiling& tiling, const FusedProblem& problem);

/// For both passes in a kernel that stages nothing; for a kernel for each pass; and for a box.
double unstaged_seconds(const Rates& rates, Shape out, std::int64_t items, Shape taps);
double two_passes_seconds(const Rates& rates, Shape out, std::int64_t items, Shape taps);
double box_seconds(const Rates& rates, Shape out, std::int64_t items);

}  // namespace halokit
