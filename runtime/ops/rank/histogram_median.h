#pragma once

#include "core/volumes.h"

namespace halokit {

/// Replaces each of some host volumes of 8-bit keys by the median of the `window` that starts there, which
/// has one plane and up to 65535 keys. The keys that the last windows need lie beyond the volumes. The time
/// does not depend on the window: this is the method of Perreault and Hébert (2007).
void histogram_medians(const Batch& keys, Voxels window, std::int64_t channels);

}  // namespace halokit
