#include "piv/pairs.h"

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

std::vector<std::int64_t> both_frames(const std::vector<std::int64_t>& firsts) {
  std::vector<std::int64_t> order;
  for (const std::int64_t first : firsts) order.insert(order.end(), {first, first + 1});
  return order;
}

}  // namespace

void check_pairing(const Sequence& frames, Pairing pairing, bool allows_gaps) {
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
  if (frames.size() < 2) fail("piv needs at least two frames, but there is only {}", frames.name(0));
  if (pairing == Pairing::disjoint && frames.size() % 2 != 0) {
    fail("{} frames is an odd count, which leaves {} without a partner; for a film, use --pairs consecutive",
         frames.size(), frames.name(frames.size() - 1));
  }
  std::vector<std::int64_t> firsts;
  for (std::int64_t first = 0; first + 1 < frames.size(); first += pairing == Pairing::consecutive ? 1 : 2)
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
      auto frame = std::make_shared<const Grey>(frames_.read(index));
      if (frame->shape() != shape_)
        fail("the frames differ in size: {} is {}, but {} is {}", frames_.name(0), describe(shape_),
             frames_.name(index), describe(frame->shape()));
      return frame;
    }));
  }
}

std::shared_ptr<const Grey> FrameQueue::next() {
  auto frame = coming_.front().get();
  coming_.pop_front();
  read_ahead();
  return frame;
}

PairQueue::PairQueue(const Sequence& frames, const std::vector<std::int64_t>& firsts, Shape shape,
                     int threads)
    : queue_(frames, both_frames(firsts), shape, threads) {}

std::array<ConstView, 2> PairQueue::next() {
  for (auto& frame : held_) frame = queue_.next();
  return {held_[0]->view(), held_[1]->view()};
}

Array minimum_of(const Sequence& frames, Shape shape, int threads) {
  std::vector<std::int64_t> order(frames.size());
  std::iota(order.begin(), order.end(), 0);
  FrameQueue queue(frames, order, shape, threads);
  Array minimum(shape, DType::float32);
  auto* const least = static_cast<float*>(minimum.data());
  std::fill_n(least, shape.samples(), HUGE_VALF);
  std::vector<float> values(shape.samples());
  ProgressMeter progress("frames for the background", frames.size());
  for (std::int64_t index = 0; index < frames.size(); ++index, progress.advance()) {
    copy(queue.next()->view(), view(values.data(), shape), {Device::cpu, threads});
    std::transform(values.begin(), values.end(), least, least,
                   [](float value, float so_far) { return std::min(so_far, value); });
  }
  return minimum;
}

}  // namespace halokit::app
