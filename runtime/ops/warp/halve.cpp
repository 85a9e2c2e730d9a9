#include "exec/executor.h"
#include "halve_variants.h"
#include "ops/names.h"
#include "ops/warp/methods.h"

namespace halokit {
namespace {

class HalveKernel final : public Kernel {
 public:
  explicit HalveKernel(const variants::halve_variant& variant)
      : Kernel({.in = {variant.dtype, Layout::adjacent},
                .out = {variant.dtype, Layout::adjacent},
                .max_items = max_extent,
                .sample_seconds = 0.2 * nanosecond,
                .reusable = true}),
        variant_(variant) {}

  void run(const Call& call, const Job& job) const override {
    const Batch& out = job.out;
    launch(call, variant_, Buffer::of(job.in),
           Buffer(out.data, out.dtype, out.memory,
                  {{out.shape.channels, 1},
                   {out.shape.columns, out.shape.channels},
                   {out.shape.rows, out.strides.row},
                   dimension(out.items, out.item_stride)}));
  }

  [[nodiscard]] Work describe(Shape out) const override {
    return {name_of(Interpolation::linear), halokit::describe(variant_),
            24 * static_cast<double>(out.samples())};
  }

 private:
  const variants::halve_variant& variant_;
};

}  // namespace

std::unique_ptr<Kernel> halve_kernel(const Call& call, const Job& like) {
  const Shape out = like.out.shape;
  const auto is_narrow = [](const ConstBatch& batch) {
    return is_indexable(crop_items(batch, 0, 1), max_indexed_samples);
  };
  if (like.in.shape != Shape{2 * out.rows, 2 * out.columns, out.channels} ||
      like.in.dtype != like.out.dtype || !is_narrow(like.in) || !is_narrow(like.out))
    return nullptr;
  const auto* const variant =
      call.find(variants::halve, like.in.dtype, {out.channels, out.columns, out.rows});
  return variant != nullptr ? std::make_unique<HalveKernel>(*variant) : nullptr;
}

}  // namespace halokit
