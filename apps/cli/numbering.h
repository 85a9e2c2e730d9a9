#pragma once

#include "sequence.h"

/// What the numbers in the names of frames say about a sequence.
namespace halokit::app {

/// Why a frame seems to be missing, if one does.
std::optional<std::string> gap_in(const Sequence& frames);

/// Why the files seem to be of two series, if they do. `set` of them may share a number, as 7_a and 7_b do.
std::optional<std::string> two_series_in(const Sequence& frames, std::int64_t set = 1);

}  // namespace halokit::app
