#pragma once

#include <memory>

#include "core/dtypes.h"
#include "exec/kernel.h"
#include "exec/launch.h"
#include "halokit/rotate.h"

namespace halokit {

/// The type of the samples that a warp's kernel reads and writes.
inline DType warp_type(const Job& job, bool premultiplied) {
  return job.in.dtype == job.out.dtype && !premultiplied ? job.in.dtype
                                                         : sum_type(job.in.dtype, job.out.dtype);
}

/// Inverse mapping, for jobs with the shapes and types of `like`. The interpolation is not `scatter`.
std::unique_ptr<Kernel> warp_kernel(const Call& call, const Affine& to_source, WarpOptions options,
                                    const Job& like);

/// The same with a rotation for each item, in the order of `Job::first_item`.
std::unique_ptr<Kernel> each_item_kernel(const Call& call, std::vector<Affine> maps,
                                         const WarpOptions& options, const Job& like);

/// Does a map that only turns or flips the pixels, by transposing or reversing rows. Returns false, having
/// done nothing, for any other map, and for arrays and devices that it has no kernel for.
bool reorient(const Call& call, const ConstBatch& image, const Affine& to_source, const Batch& out);

/// Throws if the forward method cannot take the image or the angle.
void check_scatter(Shape image, double degrees);
std::unique_ptr<Kernel> scatter_kernel(const Call& call, double degrees, DType dtype);

/// The stride of an axis of length 1 may be anything in a view, but is 1 in a buffer.
inline Buffer::Dimension dimension(std::int64_t extent, std::int64_t stride) {
  return {extent, extent > 1 ? stride : 1};
}

/// (x, y, channel)
inline Buffer image_buffer(const ConstView& view) {
  return {view.data,
          view.dtype,
          view.memory,
          {dimension(view.shape.columns, view.strides.column), dimension(view.shape.rows, view.strides.row),
           dimension(view.shape.channels, view.strides.channel)}};
}

/// (x, y, channel, item)
inline Buffer batch_buffer(const ConstBatch& batch) {
  return {
      batch.data,
      batch.dtype,
      batch.memory,
      {dimension(batch.shape.columns, batch.strides.column), dimension(batch.shape.rows, batch.strides.row),
       dimension(batch.shape.channels, batch.strides.channel), dimension(batch.items, batch.item_stride)}};
}

}  // namespace halokit
