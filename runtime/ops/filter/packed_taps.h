#pragma once

#include "exec/constants.h"
#include "exec/launch.h"
#include "schedules/filter/knobs.h"

namespace halokit {

/// Cuts `total` into the fewest parts of at most `limit`, of nearly equal length.
struct Parts {
  Parts(std::int64_t total_length, std::int64_t limit);

  [[nodiscard]] std::int64_t first(std::int64_t part) const { return part * total / count; }
  [[nodiscard]] std::int64_t length(std::int64_t part) const { return first(part + 1) - first(part); }

  std::int64_t total;
  std::int64_t count;
};

/// The parts of a row of taps that the passes of a variant take.
inline Parts row_parts(const schedules::FilterKnobs& knobs, Shape taps, std::int64_t channels) {
  return {taps.columns, knobs.max_reach / channels + 1};
}

/// For the direct method, those across its bands.
inline Parts parts_across(const schedules::FilterKnobs& knobs, Shape taps, std::int64_t channels) {
  return knobs.along_u ? Parts(taps.rows, knobs.max_reach + 1) : row_parts(knobs, taps, channels);
}

/// Taps in the call's memory, laid out for a variant's bands. Each row of the original is cut into parts that
/// one pass can take.
class PackedTaps {
 public:
  /// `taps` is on the host, with a row for each step across the bands. `dtype` holds each of them.
  PackedTaps(const Call& call, const ConstView& taps, DType dtype, int max_along, int band);
  PackedTaps(const Call& call, const std::vector<double>& taps, DType dtype, int max_along, int band)
      : PackedTaps(call, halokit::view(taps.data(), {1, std::ssize(taps)}), dtype, max_along, band) {}

  [[nodiscard]] const Parts& along() const { return along_; }
  [[nodiscard]] const ConstView& view() const { return packed_->view(); }
  [[nodiscard]] bool is_lasting() const { return packed_->is_lasting(); }
  /// For taps of one row and one part: those from `first` on, with their padding.
  [[nodiscard]] Buffer run(std::int64_t first = 0) const;
  [[nodiscard]] Buffer block(std::int64_t part, std::int64_t first_across, std::int64_t across) const;

 private:
  Parts along_;
  std::int64_t across_;
  Scratch on_host_;
  std::optional<Constants> packed_;
};

}  // namespace halokit
