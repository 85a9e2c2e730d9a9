#pragma once

#include <filesystem>

#include "axes_option.h"
#include "files/result_file.h"

/// Volumes in files. In memory a volume is one tall image, with its planes one below the other.
namespace halokit::app {

/// The images of a file, or its volumes.
class Items {
 public:
  /// Without letters, the volumes of a TIFF file lie along its z or its only axis, and an NPY array is zyx.
  Items(const std::filesystem::path& path, const io::ReadLimits& limits, const AxesOption& axes,
        bool of_volumes);

  [[nodiscard]] std::int64_t size() const { return pages_.size() / depth_; }
  /// The pages of one item.
  [[nodiscard]] std::int64_t depth() const { return depth_; }
  [[nodiscard]] std::string name(std::int64_t index) const { return pages_.name(first_page(index)); }
  [[nodiscard]] io::Image read(std::int64_t index) const;

  /// For a result of each item, with the same axes. Volumes get that `depth`, and pixels those `channels`.
  [[nodiscard]] std::unique_ptr<ResultFile> open_result(const std::filesystem::path& path,
                                                        const io::Image& first, std::int64_t depth,
                                                        std::int64_t channels) const;

 private:
  [[nodiscard]] std::int64_t first_page(std::int64_t index) const {
    return index / step_ * step_ * depth_ + index % step_;
  }

  io::ReadLimits limits_;
  io::Frames pages_;
  std::vector<io::PageAxis> axes_;
  bool has_letters_;
  std::optional<std::size_t> depth_axis_;
  std::int64_t depth_ = 1;
  std::int64_t step_ = 1;  ///< In pages, from one plane to the next.
};

/// A tall image as (planes, rows, columns, channels).
template <class Void>
nd::BasicView<Void> as_planes(const BasicView<Void>& tall, std::int64_t depth) {
  const std::int64_t rows = tall.shape.rows / depth;
  return {tall.data,
          tall.dtype,
          {depth, rows, tall.shape.columns, tall.shape.channels},
          {rows * tall.strides.row, tall.strides.row, tall.strides.column, tall.strides.channel},
          tall.memory};
}

/// A kernel, a PSF, a footprint or weights.
struct KernelFile {
  Array samples;
  bool is_volume = false;  ///< The rows, columns and channels of `samples` are then its z, y and x.

  /// The pages of a TIFF file and an NPY array of three axes are volumes. Missing samples are `gap`.
  static KernelFile read(const std::filesystem::path& path, const io::ReadLimits& limits, double gap = NAN);

  /// With three axes for a volume, and else two. Throws for colour; `what` names it.
  [[nodiscard]] nd::ConstView view(std::string_view what) const;
};

}  // namespace halokit::app
