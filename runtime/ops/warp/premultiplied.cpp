#include "alpha_variants.h"
#include "exec/executor.h"
#include "ops/warp/methods.h"

namespace halokit {
namespace {

Batch colours_of(Batch batch) {
  --batch.shape.channels;
  return batch;
}

/// Multiplies the colours by the opacity, or with `undo` divides them. `batch` is a dense copy.
void weigh_by_alpha(const Call& call, Batch batch, bool undo) {
  batch.shape.rows *= batch.items;
  launch(call, call.choose(variants::alpha, batch.dtype), image_buffer(colours_of(batch)),
         Buffer(channel_of(batch, batch.shape.channels - 1)), undo, image_buffer(colours_of(batch)));
}

class Premultiplied final : public Kernel {
 public:
  Premultiplied(const Job& like, const MakeWarp& make_colours, const MakeWarp& make_opacity)
      : Kernel({.max_items = max_extent}) {
    traits_.in = traits_.out = {sum_type(like.in.dtype, like.out.dtype), Layout::planar_rows, true};
    const Job staged{laid_out(nullptr, like.in.memory, like.in, traits_.in),
                     laid_out(nullptr, like.out.memory, like.out, traits_.out)};
    colours_ = make_colours(colours_job(staged));
    opacity_ = make_opacity({channel_of(staged.in, 0), channel_of(staged.out, 0)});
    traits_.sample_seconds = opacity_->traits().sample_seconds;
    traits_.reusable = colours_->traits().reusable && opacity_->traits().reusable;
    traits_.operands = colours_->traits().operands;
  }

  void run(const Call& call, const Job& job) const override {
    const std::int64_t last = job.in.shape.channels - 1;
    weigh_by_alpha(call, writable(job.in), false);
    execute(call, *colours_, colours_job(job));
    execute(call, *opacity_,
            {.in = channel_of(job.in, last), .out = channel_of(job.out, last), .first_item = job.first_item});
    weigh_by_alpha(call, job.out, true);
  }

  [[nodiscard]] Work describe(Shape out) const override { return opacity_->describe(out); }

 private:
  static Job colours_job(const Job& job) {
    return {.in = colours_of(writable(job.in)), .out = colours_of(job.out), .first_item = job.first_item};
  }

  std::unique_ptr<Kernel> colours_, opacity_;
};

}  // namespace

std::unique_ptr<Kernel> premultiplied_kernel(const Job& like, const MakeWarp& make_colours,
                                             const MakeWarp& make_opacity) {
  return std::make_unique<Premultiplied>(like, make_colours, make_opacity);
}

}  // namespace halokit
