#pragma once

#include "ops/piv/records.h"
#include "ops/piv/settings.h"

namespace halokit {

/// Displacements at the centres of a grid's windows.
struct NodeField {
  const WindowGrid& grid;
  const Records& nodes;
};

/// Pairs of frames on a device in float32, as they came and as deformed.
class FramePairs {
 public:
  FramePairs(Arena& arena, const PivSettings& settings, std::int64_t pairs);

  /// Takes off the background, applies the mask, the high-pass and the cap. `offsets` are the settings', or a
  /// row of zeros with a row stride of 0, in the call's memory.
  void load(const Call& call, const std::array<ConstBatch, 2>& frames, const ConstView& offsets) const;

  /// Sets `deformed`.
  void deform(const Call& call, const NodeField& field) const;
  /// The same for other frames, by a displacement at each pixel.
  void deform_densely(const Call& call, const Records& frames, const Records& field) const;

  /// Interpolates the field to each pixel.
  void expand(const Call& call, const NodeField& field, const Records& out) const;

  /// Gives each neighbourhood of the originals a mean of 0 and a variance of 1. It overwrites `deformed` and
  /// `spare`.
  void normalise(const Call& call, const Records& out, const Records& spare) const;

  [[nodiscard]] const Records& original() const { return original_; }
  [[nodiscard]] const Records& deformed() const { return deformed_; }

 private:
  [[nodiscard]] Batch along_rows_of_nodes(const Call& call, const NodeField& field) const;
  void launch_deform(const Call& call, const Records& frames, const ConstBatch& field,
                     const WindowGrid* grid) const;
  void remove_blur(const Call& call, double sigma, const Records& out) const;
  /// The sums of `frame_moments`, as (power, plane).
  [[nodiscard]] ConstView moments_of(const Call& call, const Records& frames) const;

  const PivSettings& settings_;
  Records original_, deformed_, node_rows_;
  Records cell_moments_, column_moments_;
  View moments_;
};

/// A Gaussian blur of each plane, with the edge repeated.
void blur_planes(const Call& call, const Records& planes, double sigma, const Records& out,
                 NanPolicy nan = NanPolicy::propagate);

/// `adjust_frames`, for the adjustments that need no moments.
void adjust_planes(const Call& call, abi::Adjustment adjustment, const ConstBatch& a, const ConstBatch& b,
                   const Batch& out);

}  // namespace halokit
