#include "ops/piv/dense.h"

#include <cmath>

#include "dense_flow_variants.h"
#include "exec/convert.h"

namespace halokit {
namespace {

constexpr int dense_steps = 6;
/// The sigma that smooths the field before each step, as a share of the one that the step is fitted under.
constexpr double smoothing_share = 0.7;
/// Takes the error of a step that one pixel gives, over the fit's sigma, to that of the field. It was fitted
/// to generated particle images.
constexpr double uncertainty_factor = 0.58;

struct DenseWork {
  DenseWork(Arena& arena, Shape frame, std::int64_t pairs)
      : even(arena, frame, 2, pairs),
        flow(arena, frame, 2, pairs),
        smoothed(arena, frame, 2, pairs),
        terms(arena, frame, abi::flow_terms, pairs),
        blurred(arena, frame, abi::flow_terms, pairs),
        result(arena, frame, abi::pixel_fields, pairs) {}

  Records even;  ///< The frames, with even brightness and contrast.
  Records flow, smoothed, terms, blurred, result;
};

}  // namespace

void refine_densely(const Call& call, const PivSettings& settings, const FramePairs& frames,
                    const NodeField& field, const Records& vectors, const Batch& out) {
  const InArena<DenseWork> held(call, settings.frame, out.items);
  const DenseWork& work = *held;
  const double sigma = settings.options.dense_sigma;
  const WindowGrid& grid = field.grid;
  const auto run = [&](abi::FlowStage stage, const ConstBatch& images, const Records& flow,
                       const Records& to) {
    const Batch& windows = vectors.planes();
    launch(call, call.choose(variants::dense_flow, DType::float32, {stage}), Buffer::of(images),
           static_cast<int>(settings.frame.columns), work.blurred.buffer(), Buffer::of(flow.padded()),
           Buffer(windows.data, DType::float32, windows.memory,
                  {{grid.count.columns, 1},
                   {grid.count.rows, windows.strides.row},
                   {abi::vector_fields, windows.item_stride},
                   {out.items, abi::vector_fields * windows.item_stride}}),
           static_cast<float>(grid.x_of(0)), static_cast<float>(grid.y_of(0)),
           1 / static_cast<float>(grid.step.x), 1 / static_cast<float>(grid.step.y),
           static_cast<float>(settings.speed(0)), static_cast<float>(settings.speed(1)),
           static_cast<float>(settings.speed(0) * uncertainty_factor / sigma), to.buffer());
  };

  frames.normalise(call, work.even, work.flow);
  frames.expand(call, field, work.smoothed);
  const Batch deformed = frames.deformed().padded();
  const Batch with_sides = crop_columns(deformed, -1, deformed.shape.columns + 2);
  for (int step = 0; step < dense_steps; ++step) {
    if (step > 0) blur_planes(call, work.flow, smoothing_share * sigma, work.smoothed);
    frames.deform_densely(call, work.even, work.smoothed);
    run(abi::stage_terms, with_sides, work.smoothed, work.terms);
    blur_planes(call, work.terms, sigma, work.blurred);
    run(abi::stage_step, deformed, work.smoothed, work.flow);
  }
  run(abi::stage_result, frames.original().padded(), work.flow, work.result);
  for (int channel = 0; channel < abi::pixel_fields; ++channel)
    convert(call, work.result.field(channel), channel_of(out, channel));
}

}  // namespace halokit
