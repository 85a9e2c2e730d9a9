#include "ops/pointwise/combine.h"

#include "combine_variants.h"
#include "exec/launch.h"

namespace halokit {

void combine(const Call& call, const ConstBatch& a, const Combination& how, const Batch& out) {
  const ConstBatch& b = how.b.data != nullptr ? how.b : a;
  const auto& variant = call.choose(variants::combine, out.dtype);
  const auto run = [&](const ConstBatch& first, const ConstBatch& second, const Batch& result) {
    // Waking other threads costs more than a few samples do.
    launch(result.items * result.shape.samples() < 1 << 15 ? call.serial() : call, variant,
           int{how.operation}, Buffer::of(first), Buffer::of(second), how.first, how.second,
           Buffer::of(result));
  };
  if (!is_dense(a) || !is_dense(b) || !is_dense(out)) return run(a, b, out);

  // Dense arrays are one long run, which is taken as rows that fill the kernel's tiles.
  constexpr std::int64_t row = 4096;
  for (std::int64_t done = 0, all = out.items * out.shape.samples(); done < all;) {
    const Shape shape{std::clamp<std::int64_t>((all - done) / row, 1, max_extent / row),
                      std::min(all - done, row)};
    const auto part_of = [&](const ConstBatch& whole) {
      return dense_view(writable(shifted(whole, done)).data, shape, out.dtype, out.memory);
    };
    run(part_of(a), part_of(b), part_of(out));
    done += shape.samples();
  }
}

}  // namespace halokit
