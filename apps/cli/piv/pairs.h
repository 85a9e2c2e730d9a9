#pragma once

#include <array>
#include <deque>
#include <future>
#include <vector>

#include "core/names.h"
#include "sequence.h"

namespace halokit::app {

enum class Pairing { disjoint, consecutive, halves, stacked };

}  // namespace halokit::app

template <>
inline constexpr auto halokit::names_of<halokit::app::Pairing> = halokit::name_list("disjoint", "consecutive",
                                                                                    "halves", "stacked");

namespace halokit::app {

/// Of a frame, in images of that shape. Throws if `stacked` cannot halve them.
Shape frame_shape(Shape image, Pairing pairing);

/// The image of each pair's first frame. The second is in the next, or below it if they are stacked. Throws
/// if a frame would be left over.
std::vector<std::int64_t> first_frames(const Sequence& frames, Pairing pairing);

/// Throws if the numbers in the frames' names show that one is missing, and warns if they are of two series.
void check_pairing(const Sequence& frames, Pairing pairing, bool allows_gaps);

/// Eight digits, which tell the samples from others of that shape.
std::string fingerprint_of(const ConstView& plane);

/// Reads frames ahead on other threads, a few at a time.
class FrameQueue {
 public:
  struct Frame {
    Grey grey;
    std::string fingerprint;
  };

  /// `order` is the frames that will be asked for. All must have the shape `shape`.
  FrameQueue(Sequence frames, std::vector<std::int64_t> order, Shape shape, int threads);

  /// Throws what reading the frame did.
  std::shared_ptr<const Frame> next();

 private:
  void read_ahead();

  Sequence frames_;
  std::vector<std::int64_t> order_;
  Shape shape_;
  std::size_t depth_;
  std::size_t started_ = 0;
  std::deque<std::shared_future<std::shared_ptr<const Frame>>> coming_;
};

/// The pairs that start at `firsts`, one after the other.
class PairQueue {
 public:
  PairQueue(const Sequence& frames, const std::vector<std::int64_t>& firsts, Pairing pairing, Shape image,
            int threads);

  /// Valid until the next call.
  std::array<ConstView, 2> next();
  /// Of the pair that `next` gave.
  [[nodiscard]] std::string fingerprint() const { return held_[0]->fingerprint + held_[1]->fingerprint; }

 private:
  FrameQueue queue_;
  Pairing pairing_;
  std::array<std::shared_ptr<const FrameQueue::Frame>, 2> held_;
};

/// Each pixel's least value in any frame, as float32. NaN is passed over.
Array minimum_of(const Sequence& frames, Pairing pairing, Shape image, int threads);

}  // namespace halokit::app
