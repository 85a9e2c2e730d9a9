// Affine warps whose picture covers only a part of the output, as in a mosaic or after shrinking.

#include <algorithm>
#include <cmath>
#include <cstring>

#include "exec/convert.h"
#include "exec/executor.h"
#include "halokit/array.h"
#include "ops/warp/maps.h"
#include "ops/warp/methods.h"

namespace halokit {
namespace {

/// A rectangle of the output, outside of which no window touches the image. It is never empty.
struct Cover {
  struct Side {
    std::int64_t first;
    std::int64_t count;
  };

  Cover(const Affine& to_source, Shape image, Shape out) : columns{0, out.columns}, rows{0, out.rows} {
    const Affine::value_type &x = to_source[0], &y = to_source[1];
    const double area = x[0] * y[1] - x[1] * y[0];
    // The inverse of a nearly singular map is too inexact.
    if (std::abs(area) <= 1e-6 * (std::abs(x[0] * y[1]) + std::abs(x[1] * y[0]))) return;
    const Point middle = middle_of(image);
    const auto narrow = [&](Side& side, double per_x, double per_y) {
      constexpr double margin = 4;  // Source pixels: more than any window reaches.
      const double centre = per_x * (middle.x - x[2]) + per_y * (middle.y - y[2]);
      const double reach = std::abs(per_x) * (middle.x + margin) + std::abs(per_y) * (middle.y + margin);
      if (!std::isfinite(centre + reach)) return;
      const auto clamped = [&](double place) {
        return static_cast<std::int64_t>(std::clamp(place, 0.0, static_cast<double>(side.count - 1)));
      };
      side = {clamped(centre - reach), clamped(centre + reach) - clamped(centre - reach) + 1};
    };
    narrow(columns, y[1] / area, -x[1] / area);
    narrow(rows, -y[0] / area, x[0] / area);
  }

  [[nodiscard]] Job part_of(Job job) const {
    job.out = crop_columns(crop_rows(job.out, rows.first, rows.count), columns.first, columns.count);
    return job;
  }

  Side columns, rows;
};

/// Long rows are filled several times as fast as the tiles of a warp.
class Framed final : public Kernel {
 public:
  Framed(const Call& call, std::unique_ptr<Kernel> picture, const Cover& cover, double fill, const Job& like)
      : Kernel({.out = {like.out.dtype, Layout::adjacent},
                .max_items = max_extent,
                .sample_seconds = picture->traits().sample_seconds,
                .reusable = picture->traits().reusable}),
        picture_(std::move(picture)),
        cover_(cover),
        filled_row_({1, like.out.shape.columns, like.out.shape.channels}, like.out.dtype) {
    const double sample = as_sample(fill, warp_type(like));
    convert(call, ConstView{&sample, DType::float64, filled_row_.shape(), {}, Memory::host},
            filled_row_.view());
  }

  void run(const Call& call, const Job& job) const override {
    constexpr std::int64_t task_rows = 32;
    const std::int64_t rows = job.out.shape.rows, tasks = ceil_div(rows, task_rows);
    call.parallel_for(tasks * job.out.items, call.threads, [&](std::int64_t task) {
      const View out = crop_items(job.out, task / tasks, 1);
      const std::int64_t top = task % tasks * task_rows;
      for (std::int64_t y = top; y < std::min(top + task_rows, rows); ++y) fill_frame(out, y);
    });
    execute(call, *picture_, cover_.part_of(job));
  }

  [[nodiscard]] Work describe(Shape out) const override {
    return picture_->describe({cover_.rows.count, cover_.columns.count, out.channels});
  }

 private:
  void fill_frame(const View& out, std::int64_t y) const {
    const auto fill = [&](std::int64_t first, std::int64_t end) {
      const View part = crop_columns(crop_rows(out, y, 1), first, end - first);
      std::memcpy(part.data, filled_row_.data(), dense_bytes(part.shape, part.dtype));
    };
    if (y < cover_.rows.first || y >= cover_.rows.first + cover_.rows.count)
      return fill(0, out.shape.columns);
    fill(0, cover_.columns.first);
    fill(cover_.columns.first + cover_.columns.count, out.shape.columns);
  }

  std::unique_ptr<Kernel> picture_;
  Cover cover_;
  Array filled_row_;
};

}  // namespace

std::unique_ptr<Kernel> framed_kernel(const Call& call, const Affine& to_source, const WarpOptions& options,
                                      const Job& like) {
  if (call.on_gpu() || !has_adjacent_samples(like.out)) return patches_kernel(call, to_source, options, like);
  const Cover cover(to_source, like.in.shape, like.out.shape);
  const Job part = cover.part_of(like);
  const bool is_mostly_covered = 4 * part.out.shape.samples() > 3 * like.out.shape.samples();
  if (is_mostly_covered) return patches_kernel(call, to_source, options, like);
  return std::make_unique<Framed>(
      call,
      patches_kernel(call, from_corner(to_source, cover.columns.first, cover.rows.first), options, part),
      cover, options.fill, like);
}

}  // namespace halokit
