#pragma once

#include "core/volumes.h"
#include "exec/kernel.h"
#include "exec/launch.h"

namespace halokit {

/// Some outputs of a batch of volumes, and the input that they are computed from.
struct VolumeJob {
  ConstBatch in = {};
  Batch out = {};
  Border border = Border::constant;
  double fill = 0;
  Voxels start = {};          ///< Where in the input the window of the first output starts.
  std::int64_t channels = 1;  ///< The samples from one voxel of a row to the next.

  /// The same for images with flat rows, as volumes of one plane.
  static VolumeJob of_images(const Job& job) {
    return {as_volumes(job.in), as_volumes(job.out),    job.border,
            job.fill,           {job.left, job.top, 0}, job.in.shape.channels};
  }

  /// For the executor, which never cuts a row.
  [[nodiscard]] Job job() const { return {in, out, border, fill, start.y, start.z}; }

  /// Of the outputs, in voxels.
  [[nodiscard]] Voxels size() const {
    return {out.shape.channels / channels, out.shape.columns, out.shape.rows};
  }

  /// Up to so many outputs from `first` on.
  [[nodiscard]] VolumeJob part(Voxels first, Voxels most) const {
    const auto in_samples = [&](Voxels voxels) { return Voxels{voxels.x * channels, voxels.y, voxels.z}; };
    return {in,      crop_volumes(out, in_samples(first), in_samples(most)), border, fill, start + first,
            channels};
  }
};

/// A kernel for volumes. The executor cuts its jobs into slabs, each with its halo.
class VolumeKernel : public Kernel {
 public:
  /// For jobs with the rows and the channels of `like`. It writes the type `out`.
  VolumeKernel(const VolumeJob& like, Voxels window, DType out)
      : Kernel({.in = {{}, Layout::adjacent_channels},
                .out = {out, Layout::adjacent_channels},
                .window = Window{{window.z, window.y}},
                .unit = {8, max_extent},
                .max_items = max_extent}),
        left_(like.start.x),
        channels_(like.channels) {
    if (window.z > max_indexed_samples / (like.in.shape.columns * like.in.shape.channels) &&
        !is_indexable(crop_items(like.in, 0, 1), max_indexed_samples))
      fail("the {} planes under the window have 2^31 samples or more, which is the limit", window.z);
  }

  void run(const Call& call, const Job& job) const final {
    run_on_volumes(call, {job.in, job.out, job.border, job.fill, {left_, job.left, job.top}, channels_});
  }

 protected:
  virtual void run_on_volumes(const Call& call, const VolumeJob& job) const = 0;

 private:
  std::int64_t left_;
  std::int64_t channels_;
};

/// Calls `body` with the arguments that every kernel which writes bricks begins with.
template <class Body>
void with_extents(const ConstBatch& out, const Body& body) {
  body(static_cast<int>(out.shape.channels), static_cast<int>(out.shape.columns),
       static_cast<int>(out.shape.rows), static_cast<int>(out.items));
}

/// The same for one that reads windows.
template <class Body>
void with_placement(const VolumeJob& job, const Body& body) {
  with_extents(job.out, [&](auto... extents) {
    body(extents..., static_cast<int>(job.channels), static_cast<int>(job.border),
         static_cast<int>(job.start.x * job.channels), static_cast<int>(job.start.y),
         static_cast<int>(job.start.z));
  });
}

}  // namespace halokit
