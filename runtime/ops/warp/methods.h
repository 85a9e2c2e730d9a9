#pragma once

#include <memory>

#include "core/dtypes.h"
#include "exec/kernel.h"
#include "exec/launch.h"
#include "halokit/rotate.h"
#include "ops/warp/geometry.h"

namespace halokit {

/// The type of the samples that a warp's kernel reads and writes.
inline DType warp_type(const Job& job, bool premultiplied) {
  return job.in.dtype == job.out.dtype && !premultiplied ? job.in.dtype
                                                         : sum_type(job.in.dtype, job.out.dtype);
}

/// A map that only moves whole pixels copies them: weights of 0 and 1 would still let a NaN beside a pixel
/// into it.
inline Interpolation interpolation_for(const Affine& to_source, Interpolation asked) {
  return is_integral(to_source) ? Interpolation::nearest : asked;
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
