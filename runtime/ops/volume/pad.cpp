#include "ops/volume/pad.h"

#include <cstring>

#include "core/dtypes.h"
#include "pad_variants.h"

namespace halokit {

KeyCoding::KeyCoding(DType dtype, bool reversed, bool nan_has_highest_key)
    : kernel_type(dtype == DType::int16 ? DType::uint16 : dtype),
      flip(dtype == DType::uint8    ? 0x80
           : dtype == DType::uint16 ? 0x8000
                                    : 0),
      nan_is_highest(nan_has_highest_key) {
  if (reversed) flip = ~flip;
}

std::int64_t fill_bits(const VolumeJob& job) {
  return visit_dtype(job.in.dtype, [&]<class Sample>(Sample) {
    const auto sample = static_cast<Sample>(as_sample(job.fill, job.in.dtype));
    std::int64_t bits = 0;
    std::memcpy(&bits, &sample, sizeof sample);
    return bits;
  });
}

void pad(const Call& call, const VolumeJob& job, const KeyCoding* coding) {
  const KeyCoding keys = coding != nullptr ? *coding : KeyCoding(job.in.dtype, false, false);
  with_placement(job, [&](auto... placement) {
    launch(call, call.choose(variants::pad, keys.kernel_type), placement...,
           Buffer::of_volumes(job.in, keys.kernel_type), fill_bits(job), keys.flip, coding != nullptr,
           keys.nan_is_highest, Buffer::of_volumes(job.out, keys.kernel_type));
  });
}

}  // namespace halokit
