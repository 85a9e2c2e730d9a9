#include "ops/piv/frames.h"

#include "adjust_frames_variants.h"
#include "deform_variants.h"
#include "exec/nested.h"
#include "exec/staging.h"
#include "frame_moments_variants.h"
#include "halokit/nd.h"
#include "interpolate_nodes_variants.h"
#include "load_frames_variants.h"
#include "ops/piv/correlation.h"

namespace halokit {
namespace {

void launch_adjust(const Call& call, abi::Adjustment adjustment, const ConstBatch& a, const ConstBatch& b,
                   const ConstView& moments, double factor, const Batch& out) {
  launch(call, call.choose(variants::adjust_frames, DType::float32), static_cast<int>(adjustment),
         Buffer::of(a), Buffer::of(b), Buffer(moments), static_cast<float>(factor), Buffer::of(out));
}

std::int64_t overhang_of(const PivSettings& settings) {
  std::int64_t overhang = 0;
  for (const PassSettings& pass : settings.passes)
    overhang = std::max(overhang, plane_shape(pass.grid.window).columns - pass.grid.window.columns);
  return overhang;
}

std::int64_t most_rows_of_nodes(const PivSettings& settings) {
  std::int64_t rows = 0;
  for (const PassSettings& pass : settings.passes) rows = std::max(rows, pass.grid.count.rows);
  return rows;
}

}  // namespace

void blur_planes(const Call& call, const Records& planes, double sigma, const Records& out, NanPolicy nan) {
  const auto array_of = [](const Batch& batch) {
    return nd::View{batch.data,
                    batch.dtype,
                    {batch.items, batch.shape.rows, batch.shape.columns},
                    {batch.item_stride, batch.strides.row, 1},
                    batch.memory};
  };
  nd::gaussian(array_of(planes.planes()), {sigma}, array_of(out.planes()), {1, 2},
               {.border = Border::nearest, .truncate = 3, .nan = nan}, NestedExecution(call));
}

void adjust_planes(const Call& call, abi::Adjustment adjustment, const ConstBatch& a, const ConstBatch& b,
                   const Batch& out) {
  // Any memory will do for the moments.
  const ConstView unused{a.data, DType::float32, {a.items, abi::moment_powers}, {0, 1, 1}, a.memory};
  launch_adjust(call, adjustment, a, b, unused, 0, out);
}

FramePairs::FramePairs(Arena& arena, const PivSettings& settings, std::int64_t pairs)
    : settings_(settings),
      original_(arena, settings.frame, 2, pairs, overhang_of(settings)),
      deformed_(arena, settings.frame, 2, pairs, overhang_of(settings)),
      node_rows_(arena, {most_rows_of_nodes(settings), settings.frame.columns}, 2, pairs),
      cell_moments_(arena, {abi::moment_spacing, abi::moment_spacing}, abi::moment_powers, 2 * pairs),
      column_moments_(arena, {1, abi::moment_spacing}, abi::moment_powers, 2 * pairs),
      moments_(arena.take({2 * pairs, abi::moment_powers})) {}

void FramePairs::load(const Call& call, const std::array<ConstBatch, 2>& frames,
                      const ConstView& offsets) const {
  for (const int frame : {0, 1}) {
    const StagedInput given(call, frames[frame], {.layout = Layout::adjacent});
    launch_on_batch(call, call.choose(variants::load_frames, DType::float32), given.view(), Buffer(offsets),
                    Buffer::of(original_.field(frame)));
  }
  const PivOptions& options = settings_.options;
  if (options.highpass) remove_blur(call, *options.highpass, original_);
  const Batch& planes = original_.planes();
  if (options.cap)
    launch_adjust(call, abi::adjust_cap, planes, planes, moments_of(call, original_), *options.cap, planes);
}

void FramePairs::remove_blur(const Call& call, double sigma, const Records& out) const {
  blur_planes(call, original_, sigma, deformed_, NanPolicy::skip);
  adjust_planes(call, abi::adjust_subtract, original_.planes(), deformed_.planes(), out.planes());
}

ConstView FramePairs::moments_of(const Call& call, const Records& frames) const {
  launch(call, call.choose(variants::frame_moments, DType::float32), Buffer::of(frames.planes()),
         cell_moments_.buffer(), column_moments_.buffer(),
         Buffer(moments_.data, DType::float32, moments_.memory,
                {{1, 1}, {1, 1}, {abi::moment_powers, 1}, {moments_.shape.rows, abi::moment_powers}}));
  return moments_;
}

void FramePairs::normalise(const Call& call, const Records& out, const Records& spare) const {
  constexpr double sigma = 8;
  // Of a frame's variance. With less, what has no texture would be raised to the level of what has.
  constexpr double least_share = 0.01;
  remove_blur(call, sigma, out);
  adjust_planes(call, abi::adjust_square, out.planes(), out.planes(), spare.planes());
  blur_planes(call, spare, sigma, deformed_, NanPolicy::skip);
  launch_adjust(call, abi::adjust_normalise, out.planes(), deformed_.planes(), moments_of(call, out),
                least_share, out.planes());
}

Batch FramePairs::along_rows_of_nodes(const Call& call, const NodeField& field) const {
  const Batch rows = crop_rows(node_rows_.padded(), 0, field.grid.count.rows);
  launch(call, call.choose(variants::interpolate_nodes, DType::float32, {false}),
         Buffer::of(field.nodes.planes()), static_cast<float>(field.grid.x_of(0)),
         1 / static_cast<float>(field.grid.step.x), Buffer::of(rows));
  return rows;
}

void FramePairs::expand(const Call& call, const NodeField& field, const Records& out) const {
  launch(call, call.choose(variants::interpolate_nodes, DType::float32, {true}),
         Buffer::of(along_rows_of_nodes(call, field)), static_cast<float>(field.grid.y_of(0)),
         1 / static_cast<float>(field.grid.step.y), Buffer::of(out.padded()));
}

void FramePairs::launch_deform(const Call& call, const Records& frames, const ConstBatch& field,
                               const WindowGrid* grid) const {
  launch(call, call.choose(variants::deform, DType::float32, {grid == nullptr}), Buffer::of(frames.planes()),
         Buffer::of(field), grid != nullptr ? static_cast<float>(grid->y_of(0)) : 0.0F,
         grid != nullptr ? 1 / static_cast<float>(grid->step.y) : 1.0F, settings_.first_share(),
         Buffer::of(deformed_.padded()));
}

void FramePairs::deform(const Call& call, const NodeField& field) const {
  launch_deform(call, original_, along_rows_of_nodes(call, field), &field.grid);
}

void FramePairs::deform_densely(const Call& call, const Records& frames, const Records& field) const {
  launch_deform(call, frames, field.padded(), nullptr);
}

}  // namespace halokit
