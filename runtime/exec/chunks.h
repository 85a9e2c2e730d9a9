#pragma once

#include "exec/kernel.h"

namespace halokit {

/// The most items of a job that one run of a kernel can take.
std::int64_t most_items(const Call& call, const Kernel::Traits& traits, const Job& job);

/// A job cut into chunks of about so many bytes of output: several items, or rows of one, or parts of rows.
class Chunks {
 public:
  /// With `copies_input`, chunks are tall enough that the halo, which neighbours both copy, is a small part.
  Chunks(const Call& call, const Kernel::Traits& traits, const Job& job, std::int64_t bytes,
         bool copies_input);

  [[nodiscard]] std::int64_t count() const { return groups_ * down_ * across_; }
  /// Of the largest chunk's output, in the kernel's type.
  [[nodiscard]] std::int64_t bytes() const { return items_ * shape_.samples() * sample_bytes_; }
  /// The most that `ChunkSource` gives for any chunk.
  [[nodiscard]] std::int64_t source_bytes() const;

  /// A chunk keeps the whole of its items' input.
  Job operator[](std::int64_t index) const;

 private:
  Job job_;
  std::optional<Window> window_;
  std::int64_t sample_bytes_;
  Shape shape_;
  std::int64_t items_ = 1;
  std::int64_t groups_;
  std::int64_t down_;
  std::int64_t across_;
};

/// The part of its input that a chunk reads, with the rows that a border brings in.
class ChunkSource {
 public:
  ChunkSource(const Job& chunk, const std::optional<Window>& window);

  /// Its shape and type. The samples are there only if it `is_in_place`.
  [[nodiscard]] const ConstBatch& part() const { return part_; }
  [[nodiscard]] bool is_in_place() const;

  /// Writes the samples to `copy`.
  void gather(const Call& call, const Batch& copy) const;

  /// The chunk, reading from `part()` or a copy of it.
  [[nodiscard]] Job job(const ConstBatch& in) const;

 private:
  Job chunk_;
  ConstBatch part_;
  std::int64_t top_ = 0;
  std::int64_t left_ = 0;
};

/// A chunk that reads only its own part of the input. That part is copied if it is not in place, or does not
/// meet `needs`.
class ChunkInput {
 public:
  ChunkInput(const Call& call, const Job& chunk, const std::optional<Window>& window, Needs needs);

  [[nodiscard]] const Job& job() const { return job_; }

 private:
  std::optional<Staged> part_;
  Job job_;
};

/// The index in [0, size) that `border` puts at `index`; the nearest one for `constant`.
std::int64_t fold_index(std::int64_t index, std::int64_t size, Border border);

/// Some indices that follow each other, and what a border puts there: indices that rise, fall or stay.
struct FoldedRun {
  std::int64_t first;  ///< Counted from the first of all the runs.
  std::int64_t length;
  std::int64_t source;
  std::int64_t step;  ///< 1, -1 or 0.
  bool is_fill;
};

/// The runs of the `count` indices from `first` on, along an axis of that `size`.
struct FoldedRuns {
  std::int64_t first, count, size;
  Border border;

  [[nodiscard]] FoldedRun starting_at(std::int64_t start) const;

  template <class Visit>
  void for_each(const Visit& visit) const {
    for (std::int64_t start = 0; start < count;) {
      const FoldedRun run = starting_at(start);
      visit(run);
      start += run.length;
    }
  }
};

}  // namespace halokit
