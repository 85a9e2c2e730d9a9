#include "emitted/images.h"

namespace halokit::emitted {
namespace {

/// The address of the lowest sample, and that past the highest.
std::pair<std::intptr_t, std::intptr_t> bounds_of(const View& image) {
  const auto address = [&](std::int64_t row) {
    return reinterpret_cast<std::intptr_t>(crop_rows(image, row, 1).data);
  };
  const std::intptr_t first = address(0), last = address(image.shape.rows - 1);
  return {std::min(first, last),
          std::max(first, last) + image.shape.columns * image.shape.channels * size_of(image.dtype)};
}

}  // namespace

const View& Scratch::view() {
  if (view_.data == nullptr && run_.ok())
    view_.data = borrow_memory(run_, view_.shape.samples() * size_of(view_.dtype));
  return view_;
}

Snapshot::Snapshot(Run& run, const View& input, std::initializer_list<View> outputs)
    : copy_(run, input.shape, input.dtype, input), view_(input) {
  const auto overlaps = [read = bounds_of(input)](const View& output) {
    const auto written = bounds_of(output);
    return written.first < read.second && read.first < written.second;
  };
  if (std::none_of(outputs.begin(), outputs.end(), overlaps)) return;
  view_ = copy_.view();
  copy_rows(run, input, view_);
}

}  // namespace halokit::emitted
