// The public warps, other than rotation.

#include <fmt/ranges.h>

#include <cmath>
#include <deque>

#include "exec/convert.h"
#include "exec/executor.h"
#include "halokit/nd.h"
#include "ops/warp/arrays.h"
#include "ops/warp/geometry.h"
#include "ops/warp/methods.h"

namespace halokit {
namespace {

/// An array of transforms, each of which has the last `rank` axes.
struct TransformArray {
  TransformArray(const nd::ConstView& given, std::size_t rank, std::string_view what) : array(given) {
    check_array(array, what);
    const auto split = array.shape.end() - static_cast<std::ptrdiff_t>(std::min(rank, array.shape.size()));
    leading.assign(array.shape.begin(), split);
    each.assign(split, array.shape.end());
  }

  /// Waits for the stream if they are on a GPU.
  [[nodiscard]] std::vector<double> fetch(const Execution& execution) const {
    const nd::Extents strides = nd::dense_strides(array.shape);
    std::vector<double> values(array.shape.front() * strides.front());
    nd::copy(array, {values.data(), DType::float64, array.shape, strides},
             {Device::automatic, 1, execution.stream, nullptr, execution.cancel});
    return values;
  }

  const nd::ConstView& array;
  nd::Extents leading, each;
};

/// The shape that `out` gives an item, with the channels of the input's.
Shape canvas_of(const nd::ConstView& images, const nd::View& out, const nd::Axes& axes, int rank,
                bool has_alpha) {
  Shape canvas = warp_axes(out, axes, rank, has_alpha).item_shape(out.shape);
  if (rank == 2) canvas.channels = warp_axes(images, axes, rank, has_alpha).item_shape(images.shape).channels;
  return canvas;
}

void warp_to_any_size(const nd::ConstView& images, Transforms transforms, const nd::Extents& leading,
                      std::string_view what, const nd::View& out, const nd::Axes& axes,
                      const WarpOptions& options, const Execution& execution) {
  const int rank = transforms.rank;
  const ItemAxes item = warp_axes(images, axes, rank, options.has_alpha);
  warp_array(images, item, std::move(transforms), leading, what, out,
             canvas_of(images, out, axes, rank, options.has_alpha), options, execution);
}

/// Each row of the given matrices has x, y, a z if it has four entries, and a constant. One that follows the
/// first `rows` must be that of an affine map.
std::vector<Matrix> matrices_in(const TransformArray& given, std::int64_t rows, const Execution& execution) {
  const std::vector<double> values = given.fetch(execution);
  const std::int64_t columns = given.each[1];
  std::vector<Matrix> matrices;
  for (auto next = values.begin(); next != values.end();) {
    Matrix& matrix = matrices.emplace_back(translation_to(0, 0));
    for (std::int64_t row = 0; row < given.each[0]; ++row, next += columns) {
      const std::array entries{next[0], next[1], columns == 4 ? next[2] : 0, next[columns - 1]};
      if (row < rows) {
        matrix.at(row) = entries;
      } else if (!(std::hypot(entries[0], entries[1], entries[2]) + std::abs(entries[3] - 1) < 1e-12)) {
        fail("the last row of the matrix is ({}), so it is not affine",
             fmt::join(next, next + columns, ", "));
      }
    }
  }
  return matrices;
}

/// The maps of one axis as a batch, with an item for each transform. `copy` holds them if they are unevenly
/// spaced.
ConstBatch maps_as_batch(const nd::ConstView& maps, int rank, const Execution& execution,
                         std::deque<ScratchBatch>& copies) {
  const int last = static_cast<int>(maps.shape.size()) - 1;
  const ItemAxes item = rank == 3 ? ItemAxes{last - 2, last - 1, last} : ItemAxes{last - 1, last};
  const std::int64_t count = item.count(maps.shape);
  if (count == 0) return {};
  if (item.run_length(std::array{maps}) == count) return item.items(maps, 0, count);
  const Executor executor({Device::automatic, execution.threads, execution.stream}, item.item(maps));
  const Batch& dense =
      copies.emplace_back(executor.call(), item.item_shape(maps.shape), count, maps.dtype).batch();
  nd::copy(maps, {dense.data, dense.dtype, maps.shape, nd::dense_strides(maps.shape), dense.memory},
           {Device::automatic, execution.threads, execution.stream, nullptr, execution.cancel});
  return dense;
}

}  // namespace

void warp_affine(ConstView image, const Affine& to_source, View out, const WarpOptions& options,
                 const Execution& execution) {
  as_operation("warp_affine", [&] {
    warp_batches({image, out}, {.matrices = {checked_entries(matrix_of(to_source))}}, options, execution);
  });
}

void nd::warp_affine(const ConstView& images, const Affine& to_source, const View& out, const Axes& axes,
                     const WarpOptions& options, const Execution& execution) {
  as_operation("warp_affine", [&] {
    warp_to_any_size(images, {.matrices = {checked_entries(matrix_of(to_source))}}, {}, {}, out, axes,
                     options, execution);
  });
}

void nd::warp_affine(const ConstView& images, const ConstView& matrices, const View& out, const Axes& axes,
                     const WarpOptions& options, const Execution& execution) {
  as_operation("warp_affine", [&] {
    const TransformArray given(matrices, 2, "matrix");
    const std::int64_t rank = given.each.back() - 1;
    if (given.each.size() != 2 || rank < 2 || rank > 3 ||
        (given.each[0] != rank && given.each[0] != rank + 1))
      fail("the matrix has the shape ({}), but must be 2x3, or 3x4 for a volume",
           fmt::join(matrices.shape, ", "));
    Transforms transforms{Transforms::affine, static_cast<int>(rank), matrices_in(given, rank, execution)};
    for (const Matrix& matrix : transforms.matrices) check_regular(checked_entries(matrix), 2);
    warp_to_any_size(images, std::move(transforms), given.leading, "matrices", out, axes, options, execution);
  });
}

void nd::warp_perspective(const ConstView& images, const ConstView& matrices, const View& out,
                          const Axes& axes, const WarpOptions& options, const Execution& execution) {
  as_operation("warp_perspective", [&] {
    const TransformArray given(matrices, 2, "matrix");
    if (given.each != Extents{3, 3})
      fail("the matrix has the shape ({}), but must be 3x3", fmt::join(matrices.shape, ", "));
    Transforms transforms{Transforms::perspective, 2, matrices_in(given, 3, execution)};
    const Shape canvas = canvas_of(images, out, axes, 2, options.has_alpha);
    for (Matrix& matrix : transforms.matrices)
      check_regular(matrix = normalised_perspective(matrix, canvas), 3);
    warp_to_any_size(images, std::move(transforms), given.leading, "matrices", out, axes, options, execution);
  });
}

void nd::shift(const ConstView& images, const ConstView& offsets, const View& out, const Axes& axes,
               const WarpOptions& options, const Execution& execution) {
  as_operation("shift", [&] {
    const TransformArray given(offsets, 1, "offset");
    if (given.each != Extents{2} && given.each != Extents{3})
      fail("the offset has the shape ({}), but must be (dx, dy), or (dx, dy, dz) for a volume",
           fmt::join(offsets.shape, ", "));
    Transforms transforms{Transforms::shift, static_cast<int>(given.each[0])};
    const std::vector<double> values = given.fetch(execution);
    for (const double value : values) check_offset(value);
    for (auto next = values.begin(); next != values.end(); next += transforms.rank)
      transforms.matrices.push_back(translation_to(-next[0], -next[1], transforms.rank == 3 ? -next[2] : 0));
    warp_to_any_size(images, std::move(transforms), given.leading, "offsets", out, axes, options, execution);
  });
}

void nd::shift(const ConstView& images, Point offset, const View& out, const Axes& axes,
               const WarpOptions& options, const Execution& execution) {
  const std::array values{offset.x, offset.y};
  shift(images, view(values.data(), {2}), out, axes, options, execution);
}

void nd::remap(const ConstView& images, const std::vector<ConstView>& maps, const View& out, const Axes& axes,
               const WarpOptions& options, const Execution& execution) {
  as_operation("remap", [&] {
    if (maps.size() != 2 && maps.size() != 3)
      fail("there are {} maps, but it takes x and y, and z for a volume", maps.size());
    Transforms transforms{Transforms::mapped, static_cast<int>(maps.size())};
    const Shape canvas = canvas_of(images, out, axes, transforms.rank, options.has_alpha);
    Extents wanted{canvas.rows, canvas.columns, canvas.channels};
    wanted.resize(maps.size());
    std::deque<ScratchBatch> copies;
    for (const ConstView& map : maps) {
      const char name = "xyz"[transforms.maps.size()];
      if (TransformArray(map, maps.size(), "map").each != wanted)
        fail("the map of {} has the shape ({}), but an output has ({})", name, fmt::join(map.shape, ", "),
             fmt::join(wanted, ", "));
      if (map.shape != maps.front().shape)
        fail("the map of {} has the shape ({}), but that of x has ({})", name, fmt::join(map.shape, ", "),
             fmt::join(maps.front().shape, ", "));
      if (map.memory == Memory::cuda && images.memory == Memory::host)
        fail("the map of {} is on the GPU, but the image is not", name);
      transforms.maps.push_back(maps_as_batch(map, transforms.rank, execution, copies));
    }
    warp_to_any_size(images, std::move(transforms), TransformArray(maps.front(), maps.size(), "map").leading,
                     "maps", out, axes, options, execution);
  });
}

void nd::resize(const ConstView& images, const View& out, const Axes& axes, const ResizeOptions& options,
                const Execution& execution) {
  as_operation("resize", [&] {
    const int rank = axes.along.size() == 3 ? 3 : 2;
    const ItemAxes item = warp_axes(images, axes, rank, options.has_alpha);
    const Batches batches(images, out, item, canvas_of(images, out, axes, rank, options.has_alpha),
                          rank == 2 && !options.has_alpha);
    if (batches.count() == 0) return;
    check_warp(batches, rank, {options.interpolation, 0, options.has_alpha});
    run_warp(batches, Interpolation::nearest, execution, [&](const Call& call) {
      const MakeWarp make = [&](const Job& like) {
        return resize_kernel(call, rank, options.interpolation, options.antialias, like);
      };
      const Job like{batches.in(), batches.out()};
      const bool blends_alpha = options.has_alpha && options.interpolation != Interpolation::nearest;
      return blends_alpha ? premultiplied_kernel(like, make, make) : make(like);
    });
  });
}

}  // namespace halokit
