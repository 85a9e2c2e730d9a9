#include "ops/pipeline/warps.h"

#include <algorithm>

#include "halokit/nd.h"

namespace halokit::pipelines {
namespace {

/// (items, channels, rows, columns), since each channel has maps of its own.
template <class Void>
nd::BasicView<Void> with_channels_first(nd::BasicView<Void> array) {
  for (nd::Extents* values : {&array.shape, &array.strides})
    std::rotate(values->begin() + 1, values->end() - 1, values->end());
  return array;
}

void run_warp_stage(const FilterCall& call, const nd::ConstView& numbers, const UnfusedCall& run) {
  const WarpOptions options{call.interpolation, run.fill, false, call.border};
  const nd::Axes axes{1, 2};
  switch (call.kind) {
    case FilterCall::shift: return nd::shift(run.in, numbers, run.out, axes, options, run.execution);
    case FilterCall::warp_affine:
      return nd::warp_affine(run.in, numbers, run.out, axes, options, run.execution);
    case FilterCall::warp_perspective:
      return nd::warp_perspective(run.in, numbers, run.out, axes, options, run.execution);
    case FilterCall::remap:
      return nd::remap(with_channels_first(run.in),
                       {with_channels_first(run.maps[0]), with_channels_first(run.maps[1])},
                       with_channels_first(run.out), {2, 3}, options, run.execution);
    default: break;
  }
  RotateOptions turning{.interpolation = call.interpolation, .fill = run.fill, .border = call.border};
  if (!call.center.empty()) turning.center = Point{call.center[0], call.center[1]};
  nd::rotate(run.in, call.numbers[0][0], run.out, axes, turning, run.execution);
}

}  // namespace

FilterStage warp_stage(const FilterCall& call) {
  if (call.interpolation == Interpolation::scatter) fail("a pipeline does not scatter");
  std::vector<double> values;
  for (const std::vector<double>& row : call.numbers) {
    if (row.size() != call.numbers.front().size()) fail("the rows of the matrix differ in length");
    values.insert(values.end(), row.begin(), row.end());
  }
  if (call.kind == FilterCall::rotate && values.size() != 1) fail("the angle is one number");
  if (!call.center.empty() && call.center.size() != 2) fail("the center must be [x, y]");
  const std::int64_t rows = std::ssize(call.numbers);
  const nd::Extents shape{rows, rows > 0 ? std::ssize(call.numbers.front()) : 0};
  FilterStage stage{{}, call.border, {}, [=](const UnfusedCall& run) {
                      run_warp_stage(call, nd::view(values.data(), shape), run);
                    }};

  // A trial on one pixel finds what is wrong with the numbers now.
  std::array<float, 2> pixels{};
  const nd::View in = nd::view(pixels.data(), {1, 1, 1, 1}), out = nd::view(&pixels[1], {1, 1, 1, 1});
  stage.unfused({in, out, 0, {Device::cpu, 1}, {in, in}});
  return stage;
}

}  // namespace halokit::pipelines
