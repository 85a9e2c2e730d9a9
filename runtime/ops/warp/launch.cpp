#include "ops/warp/launch.h"

#include "exec/constants.h"
#include "exec/cost_model.h"
#include "ops/names.h"

namespace halokit {
schedules::WarpKnobs::Facts warp_facts(int taps, const Affine& to_source, const Job& like) {
  const Shape out = like.out.shape;
  return {taps,
          slope_of(to_source[0]),
          slope_of(to_source[1]),
          has_adjacent_samples(like.in) && has_adjacent_samples(like.out) ? out.channels : 1,
          out.rows * out.columns,
          like.out.items};
}

Kernel::Traits warp_traits(const Call& call, const WarpVariant& variant, Shape out) {
  const Needs needs{variant.dtype, variant.knobs.channels > 1 ? Layout::adjacent : Layout::any};
  // The rows of tiles of all items share one dimension of the grid.
  return {.in = needs,
          .out = needs,
          .max_items =
              call.on_gpu() ? max_grid_blocks / ceil_div(out.rows, variant.knobs.tile_height) : max_extent,
          .sample_seconds = variant.knobs.taps * nanosecond,
          .reusable = true};
}

Work warp_work(const WarpVariant& variant, Interpolation interpolation, Shape out) {
  const double flops = std::array{0, 9, 59}.at(static_cast<std::size_t>(interpolation));
  return {name_of(interpolation), describe(variant), flops * static_cast<double>(out.samples())};
}

void launch_warp(const Call& call, const WarpVariant& variant, ConstBatch image, std::span<const Affine> maps,
                 double fill, const Batch& out) {
  std::vector<FixedMap> table(maps.size());
  std::array<int, 2> patch{};
  for (std::size_t item = 0; item < maps.size(); ++item) {
    table[item] = fixed_map(maps[item], variant.knobs, call.on_gpu(), image.shape.rows, out.shape);
    for (const int axis : {0, 1})
      patch.at(axis) = std::max(patch.at(axis), patch_side(variant.knobs, maps[item][axis]));
  }
  const FixedMap& first = table.front();
  const bool reads_table = call.on_gpu() && variant.knobs.patch_side > 0 && out.items > 1;
  if (!reads_table && first[abi::map_upside_down] != 0) image = upside_down(image);

  // Kernels take the table's bits as float64, and a kernel that reads none of it takes any address.
  std::optional<Constants> uploaded;
  const void* fields = call.on_gpu() ? image.data : table.data();
  if (reads_table) {
    const Shape shape{std::ssize(table), abi::map_fields};
    fields =
        uploaded.emplace(call, dense_view(table.data(), shape, DType::float64, Memory::host)).view().data;
  }
  const std::int64_t* const x = &first[abi::map_x];
  const std::int64_t* const y = &first[abi::map_y];
  // A variant for whole pixels takes flat rows.
  const auto buffer = [&](const ConstBatch& batch) {
    return batch_buffer(variant.knobs.channels > 1 ? as_one_channel(batch) : batch);
  };
  launch(call, variant, buffer(image), as_sample(fill, image.dtype), x[0], x[1], x[2], y[0], y[1], y[2],
         patch[0], patch[1], static_cast<int>(out.shape.columns),
         Buffer(fields, DType::float64, call.memory(),
                {{abi::map_fields, 1}, {out.items, maps.size() > 1 ? abi::map_fields : 0}}),
         buffer(out));
}

}  // namespace halokit
