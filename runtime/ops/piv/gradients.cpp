#include <cmath>

#include "core/fail.h"
#include "halokit/piv.h"

namespace halokit {

std::vector<PivGradient> piv_gradients(const PivField& field) {
  if (field.rows < 0 || field.columns < 0 || std::ssize(field.vectors) != field.rows * field.columns)
    fail("piv_gradients: the field has {} vectors for {}x{}", field.vectors.size(), field.columns,
         field.rows);
  const auto is_known = [](const PivVector& vector) { return std::isfinite(vector.u + vector.v); };
  std::vector<PivGradient> gradients(field.vectors.size(), {NAN, NAN, NAN, NAN});
  for (std::int64_t index = 0; index < std::ssize(gradients); ++index) {
    const PivVector* const own = &field.vectors[index];
    if (!is_known(*own)) continue;
    const auto difference = [&](std::int64_t place, std::int64_t count, std::int64_t stride) {
      const PivVector& before = place > 0 && is_known(own[-stride]) ? own[-stride] : *own;
      const PivVector& after = place + 1 < count && is_known(own[stride]) ? own[stride] : *own;
      return PivVector{after.x - before.x, after.y - before.y, after.u - before.u, after.v - before.v};
    };
    // Beside a mask the vectors are off their grid, so both differences have a part along each axis.
    const PivVector across = difference(index % field.columns, field.columns, 1),
                    down = difference(index / field.columns, field.rows, field.columns);
    const double area = across.x * down.y - across.y * down.x;
    if (area == 0) continue;
    gradients[index] = {
        (across.u * down.y - down.u * across.y) / area, (down.u * across.x - across.u * down.x) / area,
        (across.v * down.y - down.v * across.y) / area, (down.v * across.x - across.v * down.x) / area};
  }
  return gradients;
}

}  // namespace halokit
