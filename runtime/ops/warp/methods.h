#pragma once

#include <functional>
#include <memory>

#include "core/dtypes.h"
#include "exec/kernel.h"
#include "exec/launch.h"
#include "halokit/convolve.h"
#include "ops/warp/transforms.h"

/// The kernels of the warps. Each is for jobs with the shapes and types of `like`.
namespace halokit {

/// The type of the samples that patches and `scatter` read and write.
inline DType warp_type(const Job& job) {
  return job.in.dtype == job.out.dtype ? job.in.dtype : sum_type(job.in.dtype, job.out.dtype);
}

/// That of each of so many channels.
inline std::vector<double> fills_of(const WarpOptions& options, std::int64_t channels) {
  return options.fills.empty() ? std::vector(channels, options.fill) : options.fills;
}

/// Whether they have the same bits, which makes NaN equal to itself.
bool are_equal(const std::vector<double>& fills);

/// The fastest of the kernels below. The interpolation is not `scatter`.
std::unique_ptr<Kernel> warp_kernel(const Call& call, Transforms transforms, WarpOptions options,
                                    const Job& like);

/// The same with a matrix for each item.
std::unique_ptr<Kernel> each_item_kernel(const Call& call, Transforms transforms, const WarpOptions& options,
                                         const Job& like);

/// With fills as integer images hold them, and with `fills` only if they differ.
WarpOptions with_settled_fills(WarpOptions options, const Job& like);

// The next take such options, and ignore `has_alpha`.

inline bool can_sample(const Job& like) {
  return std::max(like.in.shape.samples(), like.out.shape.samples()) <= max_indexed_samples;
}
/// For any transforms. Throws unless `can_sample`.
std::unique_ptr<Kernel> sampler_kernel(const Call& call, Transforms transforms, const WarpOptions& options,
                                       const Job& like);

/// Whether the next two can take such a warp.
bool suits_patches(const Transforms& transforms, const WarpOptions& options);
/// For one matrix.
std::unique_ptr<Kernel> patches_kernel(const Call& call, const Affine& to_source, const WarpOptions& options,
                                       const Job& like);

/// The same, but where much of the output lies outside the image, a CPU fills that and warps only the rest.
std::unique_ptr<Kernel> framed_kernel(const Call& call, const Affine& to_source, const WarpOptions& options,
                                      const Job& like);

/// For one translation.
std::unique_ptr<Kernel> shift_kernel(const Call& call, const Transforms& transforms,
                                     const WarpOptions& options, const Job& like);

using MakeWarp = std::function<std::unique_ptr<Kernel>(const Job& like)>;
/// Warps the last channel as opacity, and the others multiplied by it.
std::unique_ptr<Kernel> premultiplied_kernel(const Job& like, const MakeWarp& make_colours,
                                             const MakeWarp& make_opacity);

/// For images or, with a `rank` of 3, volumes. The interpolation is not `scatter`.
std::unique_ptr<Kernel> resize_kernel(const Call& call, int rank, Interpolation interpolation, bool antialias,
                                      const Job& like);

/// Does a map that only turns or flips the pixels, by transposing or reversing rows. Returns false, having
/// done nothing, for any other map, and for arrays and devices that it has no kernel for.
bool reorient(const Call& call, const ConstBatch& image, const Affine& to_source, const Batch& out);

/// Throws if the forward method cannot take the image or the angle.
void check_scatter(Shape image, double degrees);
std::unique_ptr<Kernel> scatter_kernel(const Call& call, double degrees, DType dtype);

/// For linear resizing with smoothing, where that is by exactly one half. Null if no variant takes the job.
std::unique_ptr<Kernel> halve_kernel(const Call& call, const Job& like);

}  // namespace halokit
