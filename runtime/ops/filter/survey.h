#pragma once

#include <optional>
#include <vector>

#include "exec/launch.h"
#include "exec/readback.h"
#include "exec/scratch.h"

namespace halokit {

/// The mean magnitude and the extremes of each small cell of some images, in the memory of a call.
class Survey {
 public:
  /// The images have one channel. With `signal`, each of their rows is a signal.
  Survey(const Call& call, const ConstBatch& images, DType dtype, bool signal);

  /// (field, cell in u, cell in y, item) for so many items from `first` on.
  [[nodiscard]] Buffer cells(std::int64_t first, std::int64_t items) const;
  [[nodiscard]] const View& view() const { return cells_.view(); }

 private:
  Shape grid_;
  Scratch cells_;  ///< A row for each item.
};

/// The extremes of one image. On a GPU, what is queued between making this and asking it keeps the device
/// busy while the host finds out.
class Extremes {
 public:
  Extremes(const Call& call, const ConstView& image, DType dtype);

  struct Found {
    double lowest = HUGE_VAL;
    double highest = -HUGE_VAL;
    bool is_finite = true;  ///< So is every sum of a few hundred samples. If not, NaN may hide the extremes.
  };
  [[nodiscard]] Found get() const;

  /// Of the cells that are not flat, the share whose samples span less than that.
  [[nodiscard]] double share_of_cells_under(double range) const;

 private:
  /// Returns `read(fields)`, for the cells on the host.
  template <class Read>
  auto with_cells(const Read& read) const;

  Survey survey_;
  std::optional<Readback> readback_;
};

/// Those of each image of a batch with one channel. Waits for a GPU.
std::vector<Extremes::Found> extremes_of_each(const Call& call, const ConstBatch& images);

}  // namespace halokit
