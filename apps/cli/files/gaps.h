#pragma once

#include <array>
#include <cmath>

#include "halokit/io.h"

namespace halokit::app {

/// The image, in floats with `value` for its missing samples if its file declares any.
io::Image with_gaps(io::Image image, double value = NAN);

/// The samples of an input that its file declares missing. They are NaN while it is processed, and come back
/// as they came.
class Gaps {
 public:
  Gaps() = default;
  /// Makes the image's pixels floats if it has gaps; or, with `may_grow`, if its file declares a way to mark
  /// them. It must outlive this.
  Gaps(io::Image& image, bool may_grow);

  /// Whether it did.
  [[nodiscard]] bool are_nan() const { return stored_.data() != nullptr; }
  /// Of the samples in the file.
  [[nodiscard]] DType stored_type() const { return (are_nan() ? stored_ : image_->pixels).dtype(); }

  /// For a warp. What lies outside a raster with gaps is one, unless opacity says that.
  [[nodiscard]] double default_fill() const { return are_nan() && !image_->has_alpha ? NAN : 0; }

  /// Where the planes of a filter's result lie in those of the input. Both are tall images.
  struct Overlay {
    std::int64_t input_depth = 1, result_depth = 1;
    std::array<std::int64_t, 3> first = {};  ///< The x, y and z of its first sample.
  };

  /// Readies a result for writing with the input's no-data value, and returns its mask if it needs one. With
  /// an `overlay`, the input's gaps are put back.
  Array mark(Array& result, const std::optional<Overlay>& overlay, DType written_as) const;

 private:
  void put_back(Array& result, const Overlay& overlay, std::uint8_t* mask) const;

  const io::Image* image_ = nullptr;
  Array stored_;
};

}  // namespace halokit::app
