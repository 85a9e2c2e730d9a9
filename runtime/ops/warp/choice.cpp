// Which kernel does a warp.

#include <bit>
#include <cmath>

#include "ops/warp/interpolant.h"
#include "ops/warp/maps.h"
#include "ops/warp/methods.h"

namespace halokit {
namespace {

std::unique_ptr<Kernel> kernel_with_alpha(const Call& call, const Transforms& transforms, WarpOptions options,
                                          const Job& like) {
  options.has_alpha = false;
  WarpOptions of_opacity = options;
  options.fills = fills_of(options, like.in.shape.channels);
  of_opacity.fills = {options.fills.back()};
  options.fills.pop_back();
  for (double& fill : options.fills) fill *= of_opacity.fills.front();
  return premultiplied_kernel(
      like, [&](const Job& job) { return warp_kernel(call, transforms, options, job); },
      [&](const Job& job) { return warp_kernel(call, transforms, of_opacity, job); });
}

}  // namespace

bool are_equal(const std::vector<double>& fills) {
  return std::ranges::all_of(fills, [&](double fill) {
    return std::bit_cast<std::int64_t>(fill) == std::bit_cast<std::int64_t>(fills.front());
  });
}

bool suits_patches(const Transforms& transforms, const WarpOptions& options) {
  return transforms.kind <= Transforms::affine && transforms.rank == 2 &&
         options.border == Border::constant && options.fills.empty() && !is_spline(options.interpolation);
}

std::unique_ptr<Kernel> warp_kernel(const Call& call, Transforms transforms, WarpOptions options,
                                    const Job& like) {
  if (transforms.kind != Transforms::mapped && !transforms.owners.empty())
    return each_item_kernel(call, std::move(transforms), options, like);
  // Weights of 0 and 1 would still let a NaN beside a pixel into it.
  if (transforms.are_integral()) options.interpolation = Interpolation::nearest;
  if (options.has_alpha && options.interpolation != Interpolation::nearest)
    return kernel_with_alpha(call, transforms, options, like);
  options = with_settled_fills(std::move(options), like);
  if (transforms.kind == Transforms::shift) return shift_kernel(call, transforms, options, like);
  if (suits_patches(transforms, options))
    return framed_kernel(call, affine_of(transforms.matrices.front()), options, like);
  return sampler_kernel(call, std::move(transforms), options, like);
}

WarpOptions with_settled_fills(WarpOptions options, const Job& like) {
  if (like.in.dtype == like.out.dtype) {
    options.fill = as_sample(options.fill, like.in.dtype);
    for (double& fill : options.fills) fill = as_sample(fill, like.in.dtype);
  }
  if (!options.fills.empty() && are_equal(options.fills))
    options.fill = std::exchange(options.fills, {}).front();
  return options;
}

}  // namespace halokit
