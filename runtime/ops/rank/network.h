#pragma once

#include "ops/volume/pad.h"
#include "small_rank_variants.h"

namespace halokit {

using Network = variants::small_rank_variant;

/// The kernel for the median or the highest key of a whole box, or null if that box has none.
inline const Network* find_network(const Call& call, const KeyCoding& coding, bool median, Voxels box,
                                   std::int64_t channels) {
  return call.find(variants::small_rank, coding.kernel_type, {median, box.x, box.y, box.z, channels});
}

/// The output has the input's type, and holds samples or keys.
inline void run_network(const Call& call, const Network& network, const KeyCoding& coding,
                        const VolumeJob& job, bool as_keys) {
  with_placement(job, [&](auto... placement) {
    launch(call, network, placement..., Buffer::of_volumes(job.in, network.dtype), fill_bits(job),
           coding.flip, as_keys, coding.nan_is_highest, Buffer::of_volumes(job.out, network.dtype));
  });
}

}  // namespace halokit
