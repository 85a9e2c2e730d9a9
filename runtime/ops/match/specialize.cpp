#include "ops/match/specialize.h"

#include "core/views.h"
#include "ops/match/tiled_products.h"
#include "tailored/cache.h"
#include "tailored/child.h"

namespace halokit {

void specialize_tracking(const Call& call, const PatternGroup& group, Offset search, DType frames) {
  const DType sums = frames == DType::float64 ? frames : DType::float32;
  if (cache::find(call, tiling_key(sums, group.covered(), group.size(),
                                   {2 * search.y + 1, 2 * search.x + 1})) != nullptr)
    return;
  run_program({program_beside("halokit"), "specialize", "track", "--template", describe(group.covered()),
               "--count", std::to_string(group.size()), "--search", fmt::format("{},{}", search.x, search.y),
               "--dtype", std::string(name_of(frames)), "--target", std::string(name_of(call.target)),
               "--threads", std::to_string(call.threads)});
  cache::forget();
}

}  // namespace halokit
