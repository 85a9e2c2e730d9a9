#pragma once

#include <array>

#include "core/batches.h"

/// A volume is an image whose rows are its planes, whose columns are their rows, and whose channels are the
/// samples of those. So views, batches and the executor serve it as they are, and a chunk of rows is a slab.
namespace halokit {

/// A size or a place in a volume.
struct Voxels {
  std::int64_t x = 0, y = 0, z = 0;

  [[nodiscard]] std::int64_t& operator[](int axis) { return axis == 0 ? x : axis == 1 ? y : z; }
  [[nodiscard]] std::int64_t operator[](int axis) const { return axis == 0 ? x : axis == 1 ? y : z; }
  [[nodiscard]] std::int64_t samples() const { return x * y * z; }
  [[nodiscard]] Shape shape() const { return {z, y, x}; }
  /// The place of that sample in a volume of this size, or in one of several that follow each other.
  [[nodiscard]] Voxels place_of(std::int64_t index) const {
    return {index % x, index / x % y, index / x / y % z};
  }
  /// Where a window of this size starts, from the output that it is centred on.
  [[nodiscard]] Voxels centred_start() const { return {-(x / 2), -(y / 2), -(z / 2)}; }
  bool operator==(const Voxels&) const = default;

  friend Voxels operator+(Voxels a, Voxels b) { return {a.x + b.x, a.y + b.y, a.z + b.z}; }
  friend Voxels operator-(Voxels a, Voxels b) { return {a.x - b.x, a.y - b.y, a.z - b.z}; }
  friend Voxels operator*(Voxels a, Voxels b) { return {a.x * b.x, a.y * b.y, a.z * b.z}; }
};

/// How many such tiles cover that size.
inline Voxels tiles_in(Voxels size, Voxels tile) {
  return {ceil_div(size.x, tile.x), ceil_div(size.y, tile.y), ceil_div(size.z, tile.z)};
}

inline Voxels voxels_of(Shape volume) { return {volume.channels, volume.columns, volume.rows}; }

/// "WxHxD"
std::string describe(Voxels size);

/// The size stops at the end of the volumes.
template <class Void>
BasicBatch<Void> crop_volumes(BasicBatch<Void> volumes, Voxels first, Voxels size) {
  const Voxels rest = voxels_of(volumes.shape) - first;
  volumes.shape =
      Voxels{std::min(size.x, rest.x), std::min(size.y, rest.y), std::min(size.z, rest.z)}.shape();
  return shifted(volumes, first.x * volumes.strides.channel + first.y * volumes.strides.column +
                              first.z * volumes.strides.row);
}

/// The planes of one volume, as a batch of images with that many channels side by side.
template <class Void>
BasicBatch<Void> planes_of(const BasicBatch<Void>& volumes, std::int64_t item = 0,
                           std::int64_t channels = 1) {
  const auto [plane, row, sample] = volumes.strides;
  BasicView<Void> first = crop_items(volumes, item, 1);
  first.shape = {volumes.shape.columns, volumes.shape.channels / channels, channels};
  first.strides = {row, channels * sample, sample};
  return {first, volumes.shape.rows, plane};
}

/// Whether the planes of all the volumes are evenly spaced.
inline bool has_even_planes(const ConstBatch& volumes) {
  return volumes.items == 1 || volumes.item_stride == volumes.shape.rows * volumes.strides.row;
}

/// Those of all such volumes.
template <class Void>
BasicBatch<Void> all_planes_of(const BasicBatch<Void>& volumes, std::int64_t channels = 1) {
  BasicBatch<Void> planes = planes_of(volumes, 0, channels);
  planes.items *= volumes.items;
  return planes;
}

/// Images with flat rows, as so many volumes of one plane.
template <class Void>
BasicBatch<Void> as_volumes(BasicBatch<Void> images) {
  images.strides = {images.item_stride, images.strides.row, sample_stride(images)};
  images.shape = {1, images.shape.rows, images.shape.columns * images.shape.channels};
  return images;
}

/// The same, as the planes of one volume.
template <class Void>
BasicBatch<Void> stacked(BasicBatch<Void> images) {
  images = as_volumes(images);
  images.shape.rows = std::exchange(images.items, 1);
  return images;
}

/// Three axes of an array. Kernels run along rows, so x is the one with the shortest stride, and z that with
/// the longest, however they were named.
class VolumeAxes {
 public:
  /// `along` is from `axes_along`.
  VolumeAxes(const nd::ConstView& array, const std::vector<int>& along);

  /// Which of the named axes is x, y or z.
  [[nodiscard]] int named(int axis) const { return named_.at(axis); }
  /// Values for the named axes, as those for x, y and z.
  [[nodiscard]] Voxels sorted(const nd::Extents& values) const {
    return {values[named(0)], values[named(1)], values[named(2)]};
  }
  /// An array whose axes go with the named ones, such as a kernel, as a volume.
  [[nodiscard]] ConstView sorted(const nd::ConstView& array) const {
    return ItemAxes{named(2), named(1), named(0)}.item(array);
  }
  [[nodiscard]] Voxels size_of(const nd::Extents& array) const { return voxels_of(item.item_shape(array)); }

  ItemAxes item;

 private:
  std::array<int, 3> named_{2, 1, 0};
};

/// The volumes of an operation's input and output. With `may_interleave`, a batch axis that lies inside the
/// rows of both becomes part of them.
struct VolumeBatches {
  /// Throws unless `out` has the shape of `in`, with volumes of that size.
  static VolumeBatches of(nd::ConstView in, nd::View out, const VolumeAxes& axes, Voxels out_size,
                          bool may_interleave);

  Batches batches;
  std::int64_t channels;  ///< The samples from one voxel of a row to the next.
};

/// Throws unless it is a valid view of a volume. `what` names it.
void check_volume(const ConstView& volume, std::string_view what);

}  // namespace halokit
