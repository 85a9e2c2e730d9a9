#include "core/volumes.h"

namespace halokit {

std::string describe(Voxels size) { return fmt::format("{}x{}x{}", size.x, size.y, size.z); }

VolumeAxes::VolumeAxes(const nd::ConstView& array, const std::vector<int>& along) {
  // The stride of an axis of one sample is arbitrary, and its rows would be short.
  const auto spacing = [&](int which) {
    return std::pair(array.shape[along[which]] == 1, std::abs(array.strides[along[which]]));
  };
  std::stable_sort(named_.begin(), named_.end(), [&](int a, int b) { return spacing(a) < spacing(b); });
  item = {along[named(2)], along[named(1)], along[named(0)]};
}

VolumeBatches VolumeBatches::of(nd::ConstView in, nd::View out, const VolumeAxes& axes, Voxels out_size,
                                bool may_interleave) {
  check_output_array(out, axes.item.with_item_shape(in.shape, out_size.shape()));
  const int x = *axes.item.channels;
  std::int64_t channels = 1;
  for (int axis = 0; may_interleave && channels == 1 && axis < std::ssize(in.shape); ++axis) {
    const auto lies_inside = [&](const auto& array) {
      return array.strides[axis] == 1 && array.strides[x] == array.shape[axis];
    };
    if (axes.item.has(axis) || in.shape[axis] < 2 || !lies_inside(in) || !lies_inside(out)) continue;
    channels = in.shape[axis];
    const auto merge = [&](auto& array) {
      array.shape[x] *= std::exchange(array.shape[axis], 1);
      array.strides[x] = 1;
    };
    merge(in);
    merge(out);
  }
  const Batches batches(in, out, axes.item, axes.item.item_shape(out.shape), false);
  if (batches.count() > 0) {
    check_volume(batches.in(), "volume");
    check_volume(batches.out(), "output");
  }
  return {batches, channels};
}

void check_volume(const ConstView& volume, std::string_view what) {
  const Voxels size = voxels_of(volume.shape);
  if (size.samples() == 0) fail("the {} is empty ({})", what, describe(size));
  if (size.z > max_extent || size.y > max_extent / size.x)
    fail("the {} is {}, but the limit is {} planes and as many samples in a plane", what, describe(size),
         max_extent);
  check_input(volume, what);
}

}  // namespace halokit
