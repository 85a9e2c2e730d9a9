#pragma once

#include "exec/call.h"
#include "halokit/match.h"
#include "ops/match/patterns.h"

/// Matching where pixels are missing (Padfield, 2012). Each window has a mask of its own, so each of its six
/// moments is a correlation: of the image's samples, their squares or their presence, with the template's.
namespace halokit {

bool has_nan(const Samples& samples);

/// A template whose NaN have joined the mask, which may be null. Throws as `group_templates` does.
PatternGroup known_pixels_of(const Samples& pattern, const Samples* mask);

/// Whether an image of one channel has a NaN. It may lie anywhere.
bool has_nan(const Call& call, const ConstView& image);

/// The image and the map may lie anywhere. `mean` is about that of the image's known samples.
void match_overlaps(const Call& call, const ConstView& image, double mean, const PatternGroup& pattern,
                    MatchMethod method, const View& map);

}  // namespace halokit
