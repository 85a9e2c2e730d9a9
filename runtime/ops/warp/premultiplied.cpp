#include "alpha_variants.h"
#include "core/views.h"
#include "ops/warp/methods.h"

namespace halokit {
namespace {

View colours_of(View view) {
  --view.shape.channels;
  return view;
}

View opacity_of(const View& view) { return channel_of(view, view.shape.channels - 1); }

void weigh_by_alpha(const Call& call, const View& view, bool undo) {
  launch(call, call.choose(variants::alpha, view.dtype), image_buffer(colours_of(view)),
         Buffer(opacity_of(view)), undo, image_buffer(colours_of(view)));
}

}  // namespace

VariantInfo warp_premultiplied(const Call& call, const View& image, const WarpJob& job) {
  weigh_by_alpha(call, image, false);
  warp(call, {colours_of(image), colours_of(job.out), job.to_source, job.taps, job.fill * job.fill});
  const VariantInfo& variant =
      warp(call, {opacity_of(image), opacity_of(job.out), job.to_source, job.taps, job.fill});
  weigh_by_alpha(call, job.out, true);
  return variant;
}

}  // namespace halokit
