#include "piv/pairs.h"

#include <zlib.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "core/fail.h"
#include "core/views.h"
#include "files/notes.h"
#include "halokit/copy.h"
#include "numbering.h"
#include "progress.h"

namespace halokit::app {
namespace {

/// Frames being read at once.
constexpr int max_depth = 8;

std::vector<std::int64_t> both_frames(const std::vector<std::int64_t>& firsts, Pairing pairing) {
  std::vector<std::int64_t> order;
  for (const std::int64_t first : firsts)
    order.insert(order.end(), {first, pairing == Pairing::stacked ? first : first + 1});
  return order;
}

/// Frame 0 or 1 of a pair, in the image that holds it.
ConstView frame_in(const ConstView& image, Pairing pairing, int frame) {
  const std::int64_t half = image.shape.rows / 2;
  return pairing == Pairing::stacked ? crop_rows(image, frame * half, half) : image;
}

}  // namespace

Shape frame_shape(Shape image, Pairing pairing) {
  if (pairing != Pairing::stacked) return image;
  if (image.rows % 2 != 0)
    fail("two stacked frames have an even number of rows, but the image has {}", image.rows);
  return {image.rows / 2, image.columns};
}

std::string fingerprint_of(const ConstView& plane) {
  // A `Grey` has no gaps but for the alpha that it passes over.
  const std::int64_t bytes = plane.shape.rows * plane.strides.row * size_of(plane.dtype);
  return fmt::format("{:08x}",
                     crc32_z(static_cast<uLong>(plane.dtype), static_cast<const Bytef*>(plane.data), bytes));
}

void check_pairing(const Sequence& frames, Pairing pairing, bool allows_gaps) {
  if (pairing == Pairing::stacked) return;  // No image depends on another.
  const std::optional<std::string> gap = gap_in(frames);
  if (const auto mixed = pairing == Pairing::halves ? std::nullopt : two_series_in(frames, 2)) {
    const std::string message =
        fmt::format("{}; --pairs halves pairs each frame of the first with its like in the second", *mixed);
    if (gap && !allows_gaps) fail("{}, and else each series needs a run of its own", message);
    warn(message);
  } else if (gap && !allows_gaps) {
    fail("there is a gap in the numbering{}; --allow-gaps pairs the frames as they come", *gap);
  }
}

std::vector<std::int64_t> first_frames(const Sequence& frames, Pairing pairing) {
  const std::int64_t images = pairing == Pairing::stacked ? 1 : 2;
  if (frames.size() < images)
    fail(
        "piv needs at least two frames, but there is only {}; if it holds one above the other, use --pairs "
        "stacked",
        frames.name(0));
  if (pairing == Pairing::disjoint && frames.size() % 2 != 0) {
    fail("{} frames is an odd count, which leaves {} without a partner; for a film, use --pairs consecutive",
         frames.size(), frames.name(frames.size() - 1));
  }
  std::vector<std::int64_t> firsts;
  for (std::int64_t first = 0; first + images <= frames.size();
       first += pairing == Pairing::consecutive ? 1 : images)
    firsts.push_back(first);
  return firsts;
}

FrameQueue::FrameQueue(Sequence frames, std::vector<std::int64_t> order, Shape shape, int threads)
    : frames_(std::move(frames)),
      order_(std::move(order)),
      shape_(shape),
      depth_(std::clamp(threads, 2, max_depth)) {
  read_ahead();
}

void FrameQueue::read_ahead() {
  for (; coming_.size() < depth_ && started_ < order_.size(); ++started_) {
    const std::int64_t index = order_[started_];
    if (!coming_.empty() && index == order_[started_ - 1]) {
      coming_.push_back(coming_.back());
      continue;
    }
    coming_.emplace_back(std::async(std::launch::async, [this, index] {
      Grey grey = frames_.read(index);
      if (grey.shape() != shape_)
        fail("the frames differ in size: {} is {}, but {} is {}", frames_.name(0), describe(shape_),
             frames_.name(index), describe(grey.shape()));
      std::string fingerprint = fingerprint_of(grey.view());
      return std::make_shared<const Frame>(Frame{std::move(grey), std::move(fingerprint)});
    }));
  }
}

std::shared_ptr<const FrameQueue::Frame> FrameQueue::next() {
  auto frame = coming_.front().get();
  coming_.pop_front();
  read_ahead();
  return frame;
}

PairQueue::PairQueue(const Sequence& frames, const std::vector<std::int64_t>& firsts, Pairing pairing,
                     Shape image, int threads)
    : queue_(frames, both_frames(firsts, pairing), image, threads), pairing_(pairing) {}

std::array<ConstView, 2> PairQueue::next() {
  for (auto& frame : held_) frame = queue_.next();
  return {frame_in(held_[0]->grey.view(), pairing_, 0), frame_in(held_[1]->grey.view(), pairing_, 1)};
}

Array minimum_of(const Sequence& frames, Pairing pairing, Shape image, int threads) {
  std::vector<std::int64_t> order(frames.size());
  std::iota(order.begin(), order.end(), 0);
  FrameQueue queue(frames, order, image, threads);
  const Shape shape = frame_shape(image, pairing);
  Array minimum(shape, DType::float32);
  auto* const least = static_cast<float*>(minimum.data());
  std::fill_n(least, shape.samples(), HUGE_VALF);
  std::vector<float> values(image.samples());
  ProgressMeter progress("frames for the background", frames.size());
  for (std::int64_t index = 0; index < frames.size(); ++index, progress.advance()) {
    copy(queue.next()->grey.view(), view(values.data(), image), {Device::cpu, threads});
    for (auto frame = values.begin(); frame != values.end(); frame += shape.samples())
      std::transform(frame, frame + shape.samples(), least, least,
                     [](float value, float so_far) { return std::min(so_far, value); });
  }
  return minimum;
}

}  // namespace halokit::app
