#include "explore/problems/fused_search.h"

#include <bit>

#include "core/views.h"
#include "ops/filter/fused_tiling.h"

namespace halokit::explore {

std::vector<VariantInfo> FusedSearch::shipped(Target target) const {
  return suiting(variants::fused_fft, target, dtype, [&](const auto& variant) {
    return !variant.knobs.deconvolves && fused_tiling_with(variant, taps, signal).variant.has_value();
  });
}

Space FusedSearch::space(Target target) const {
  const bool gpu = target == Target::cuda;
  return {{"rows", signal ? std::vector{32, 64, 128, 256, 512} : std::vector{32, 64, 128, 256}},
          {"columns", {32, 64, 128, 256}},
          {"radix", {2, 4, 8, 16}},
          {"last_radix", gpu ? std::vector{8, 16, 32, 64} : std::vector{4, 8, 16}},
          {"together", gpu ? std::vector{64, 128, 256, 512, 1024} : std::vector{8, 16, 32}}};
}

bool FusedSearch::complete(Knobs& knobs, Target target) const {
  knobs["signal"] = signal ? 1 : 0;
  if (knobs.contains("deconvolves") && knobs["deconvolves"] != 0) return false;
  for (const char* const name : {"rows", "columns", "radix", "last_radix", "together"}) {
    if (!std::has_single_bit(static_cast<unsigned>(knobs[name]))) return false;
  }
  const std::vector<Setting> settings = settings_of(knobs);
  if (!fused_tiling_with(VariantInfo{"", target, dtype, settings, {}}, taps, signal).variant) return false;
  const int rows = knobs["rows"], columns = knobs["columns"], together = knobs["together"];
  if (target != Target::cuda) return together <= rows;
  // A block's shared memory holds a complex tile, with a sixth more for padding and sums.
  const std::int64_t bytes = 2 * size_of(dtype) * rows * columns;
  knobs["shared_kib"] = static_cast<int>(std::max<std::int64_t>(ceil_div(bytes + bytes / 6, 1024), 64));
  knobs["registers"] = std::min(65536 / together, 255);
  return together >= columns;
}

}  // namespace halokit::explore
