#pragma once

#include <string>
#include <vector>

#include "halokit/convolve.h"

namespace halokit {

/// A view's samples on the host, row by row.
struct Samples {
  Shape shape;
  std::vector<double> values;

  [[nodiscard]] ConstView view() const { return halokit::view(values.data(), shape); }
};

/// Takes a view of one channel from any memory.
Samples fetch_plane(const ConstView& image, std::string_view what, const Execution& execution);

/// How messages name template `index` of `count`.
std::string template_name(std::size_t index, std::size_t count);

/// A template's own terms of the correlation.
struct Pattern {
  std::size_t index;            ///< In the caller's list.
  std::vector<double> weights;  ///< They sum to 0, their squares sum to 1, and they are 0 outside the mask.
  /// The samples less the integer nearest to their mean, if they are integers within a span of 255 and there
  /// is no mask. Otherwise empty.
  std::vector<double> counts = {};
  Offset first = {};  ///< Its first window, among those of its group.
};

/// Templates of one size and one mask, which share their window sums.
struct PatternGroup {
  Shape shape;
  std::vector<double> mask;  ///< 0 or 1; empty if every pixel counts.
  std::vector<Pattern> members = {};

  [[nodiscard]] std::int64_t size() const { return static_cast<std::int64_t>(members.size()); }
  [[nodiscard]] double used_pixels() const;

  /// Whether sums of products with such an image can be taken in integers.
  [[nodiscard]] bool has_byte_products(DType image, Shape positions) const;

  /// The largest `first` on each axis.
  [[nodiscard]] Offset last() const;

  /// The windows of all the members at one position.
  [[nodiscard]] Shape covered() const { return {shape.rows + last().y, shape.columns + last().x}; }
};

/// Throws for a template that is flat or not finite, or whose shape is not its mask's. `masks` is empty, or
/// has a mask or null for each. Only an image of bytes has a use for the patterns' `counts`.
std::vector<PatternGroup> group_templates(const std::vector<Samples>& templates,
                                          const std::vector<const Samples*>& masks, bool with_counts = true);

}  // namespace halokit
