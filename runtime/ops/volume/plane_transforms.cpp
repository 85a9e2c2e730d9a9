#include "ops/volume/plane_transforms.h"

#include <cmath>

#include "depth_product_variants.h"
#include "exec/chunks.h"
#include "exec/constants.h"
#include "exec/convert.h"
#include "exec/executor.h"
#include "ops/filter/cost_model.h"
#include "ops/filter/spectra.h"
#include "ops/volume/pad.h"

namespace halokit {
namespace {

/// The spectra of a slab, their products, the kernel's and cuFFT's working space then stay under 256 MiB.
constexpr std::int64_t max_slab_bytes = std::int64_t{64} << 20;

/// The planes of the output that one slab gives. Only a deep kernel makes it larger than the limit.
std::int64_t slab_planes(const Call& call, Shape tile, DType dtype, std::int64_t taps, std::int64_t planes) {
  const std::int64_t fitting = call.chunk_bytes(max_slab_bytes) / dense_bytes(tile, dtype);
  return planes <= fitting ? planes : even_part(planes, std::max(fitting - taps + 1, taps));
}

std::vector<std::int64_t> tile_lengths(const Call& call, std::int64_t taps, std::int64_t outputs) {
  if (call.overrides->fft_side >= taps) return {call.overrides->fft_side};
  std::vector<std::int64_t> lengths{fft::fast_length(taps + std::min(taps / 4, outputs - 1))};
  while (lengths.back() < std::min(outputs + taps - 1, std::max<std::int64_t>(8 * taps, 1024)))
    lengths.push_back(fft::fast_length(lengths.back() + 1));
  return lengths;
}

/// The planes of the extended input that the windows of a job need, each once.
struct NeededPlanes {
  /// Those past the last window, up to so many, repeat it.
  NeededPlanes(const VolumeJob& job, std::int64_t taps, std::int64_t padded) {
    const std::int64_t depth = job.in.shape.rows, read = job.out.shape.rows + taps - 1;
    std::vector<std::int64_t> planes(padded);
    for (std::int64_t index = 0; index < padded; ++index) {
      const std::int64_t z = job.start.z + std::min(index, read - 1);
      planes[index] = job.border == Border::constant               ? std::clamp<std::int64_t>(z, -1, depth)
                      : job.border == Border::wrap && read < depth ? z
                                                                   : fold_index(z, depth, job.border);
    }
    first = std::ranges::min(planes);
    count = std::ranges::max(planes) - first + 1;
    for (const std::int64_t plane : planes) slots.push_back(static_cast<std::int32_t>(plane - first));
  }

  std::int64_t first;
  std::int64_t count;
  std::vector<std::int32_t> slots;  ///< Which of them each plane from the job's start on is.
};

}  // namespace

PlaneTiling choose_plane_tiling(const Call& call, const Rates& rates, Voxels taps, const VolumeJob& job) {
  const Voxels size = job.size();
  PlaneTiling best{{}, HUGE_VAL};
  for (const std::int64_t rows : tile_lengths(call, taps.y, size.y)) {
    for (const std::int64_t columns : tile_lengths(call, taps.x, size.x)) {
      const Shape tile{rows, columns};
      const bool is_smallest = std::isinf(best.seconds);
      const std::int64_t least_planes = std::min(2 * taps.z - 1, size.z + taps.z - 1);
      if (tile.samples() > max_extent / (least_planes + 32) ||
          (!is_smallest && least_planes * dense_bytes(tile, rates.dtype) > max_slab_bytes))
        continue;
      const std::int64_t slabs = ceil_div(size.z, slab_planes(call, tile, rates.dtype, taps.z, size.z));
      const auto tiles =
          static_cast<double>(job.out.items * job.channels * ceil_div(size.y, rows - taps.y + 1) *
                              ceil_div(size.x, columns - taps.x + 1));
      const double plane = static_cast<double>(tile.samples()) * rates.fft_point *
                           (length_cost(rates, rows) + length_cost(rates, columns)) / 2;
      const double sums =
          static_cast<double>(tile.samples() * taps.z) * 2 * (rates.gpu ? 1.5 : 2) * rates.tap;
      const double halos = static_cast<double>((slabs - 1) * (taps.z - 1)) * plane / 2;
      const double seconds = tiles * (static_cast<double>(size.z) * (plane + sums) + halos +
                                      static_cast<double>(slabs) * 8 * rates.launch) +
                             static_cast<double>(taps.z) * plane / 2;
      if (seconds < best.seconds) best = {tile, seconds};
    }
  }
  return best;
}

template <class Work>
void PlaneTransforms::for_planes(const Call& call, const View& spectra, std::int64_t planes,
                                 const Work& work) const {
  if (call.on_gpu()) return work(call, 0, tiles_at(spectra.data, call.memory(), planes), spectra.data);
  for_each_task(call, planes, dense_bytes(tile_, dtype_), [&](const Call& task, std::int64_t plane) {
    const Scratch apart(task, {tile_.rows, layout_.pitch}, dtype_);
    work(task, plane, tiles_at(apart.data(), call.memory(), 1), crop_rows(spectra, plane, 1).data);
  });
}

std::shared_ptr<const fft::RealTransform> PlaneTransforms::transform(const Call& call,
                                                                     std::int64_t planes) const {
  return fft::real_transform(call,
                             {tile_.rows, tile_.columns, call.on_gpu() ? planes : 1, dtype_, call.on_gpu()});
}

Batch PlaneTransforms::tiles_at(void* data, Memory memory, std::int64_t planes) const {
  return View{data,
              dtype_,
              {planes, tile_.rows, tile_.columns},
              {tile_.rows * layout_.pitch, layout_.pitch, 1},
              memory};
}

PlaneTransforms::PlaneTransforms(const Call& call, const VolumeTaps& taps, DType dtype, Shape tile)
    : taps_(taps.size),
      dtype_(dtype),
      tile_(tile),
      layout_(transform(call, taps_.z)->layout()),
      kernel_(call,
              {taps_.z == 1 ? 1 : round_up(taps_.z, call.choose(variants::depth_product, dtype).knobs.band),
               layout_.spectrum_samples()},
              dtype) {
  clear(call, kernel_.view());
  const StagedInput weights(call.unreported(), view(taps.values.data(), taps_.shape()),
                            {dtype, Layout::adjacent});
  forward(call, {weights.view()}, crop_rows(kernel_.view(), 0, taps_.z));
}

void PlaneTransforms::forward(const Call& call, const VolumeJob& job, const View& spectra) const {
  const auto transforms = transform(call, spectra.shape.rows);
  for_planes(call, spectra, spectra.shape.rows,
             [&](const Call& task, std::int64_t first, const Batch& tiles, void* spectrum) {
               pad(task, {job.in, tiles, job.border, job.fill, job.start + Voxels{0, 0, first}});
               transforms->forward(task, tiles.data, spectrum);
             });
}

void PlaneTransforms::inverse(const Call& call, const View& spectra, const Batch& out,
                              const Combination* finish) const {
  const auto transforms = transform(call, out.shape.rows);
  for_planes(call, spectra, out.shape.rows,
             [&](const Call& task, std::int64_t first, const Batch& tiles, void* spectrum) {
               transforms->inverse(task, spectrum, tiles.data);
               const std::int64_t count = tiles.shape.rows;
               const Batch sums = planes_of(crop_volumes(tiles, {}, voxels_of(out.shape)));
               const Batch planes = crop_items(planes_of(out), first, count);
               if (finish == nullptr) return convert(task, sums, planes);
               Combination own = *finish;
               if (own.b.data != nullptr) own.b = crop_items(planes_of(own.b), first, count);
               combine(task, sums, own, planes);
             });
}

Shape PlaneTransforms::room_for(const Call& call, std::int64_t planes, std::int64_t depth) const {
  if (taps_.z == 1) return {planes, layout_.spectrum_samples()};
  // A constant border adds a plane on each side.
  const std::int64_t needed = std::min(planes + taps_.z - 1, depth + 2);
  return {needed + round_up(planes, call.choose(variants::depth_product, dtype_).knobs.run),
          layout_.spectrum_samples()};
}

void PlaneTransforms::run_tile(const Call& call, const VolumeJob& job, const Combination* finish,
                               const View& room) const {
  const std::int64_t planes = job.out.shape.rows, length = layout_.spectrum_samples();
  const double scale = 1 / static_cast<double>(tile_.samples());
  if (taps_.z == 1) {
    const View spectra = crop_rows(room, 0, planes);
    forward(call, job, spectra);
    multiply_spectra(call, dtype_, layout_, spectra.data, planes, kernel_.data(), scale);
    return inverse(call, spectra, job.out, finish);
  }

  const auto& variant = call.choose(variants::depth_product, dtype_);
  const std::int64_t runs = round_up(planes, variant.knobs.run);
  const NeededPlanes needed(job, taps_.z, runs + kernel_.view().shape.rows - 1);
  const View products = crop_rows(room, 0, runs), spectra = crop_rows(room, runs, needed.count);
  forward(call, {job.in, {}, job.border, job.fill, {job.start.x, job.start.y, needed.first}}, spectra);
  const auto blocks = [&](const View& rows) {
    return Buffer(rows.data, dtype_, call.memory(),
                  {{layout_.lanes, 1},
                   {2, layout_.lanes},
                   {layout_.blocks, 2 * layout_.lanes},
                   {rows.shape.rows, length}});
  };
  const Constants slots(call, needed.slots);
  launch(call, variant, blocks(spectra), Buffer::of_indices(slots.view()), blocks(kernel_.view()), scale,
         blocks(products));
  inverse(call, products, job.out, finish);
}

void PlaneTransforms::run(const Call& call, const VolumeJob& job, const Combination* finish) const {
  const Voxels size = job.size();
  const Voxels each{step().columns, step().rows,
                    std::min(slab_planes(call, tile_, dtype_, taps_.z, size.z), max_grid_blocks)};
  const Voxels count = tiles_in(size, each);
  // Threads share the planes of a tile if there are enough, and else take a tile each.
  const std::int64_t bytes =
      each.z >= 4 * std::int64_t{call.threads} ? max_slab_bytes : each.z * dense_bytes(tile_, dtype_);
  const std::int64_t tasks = count.samples() * job.out.items;
  // Tiles that take turns share their memory. It is too large to be kept, and new pages are slow.
  const Shape room = room_for(call, each.z, job.in.shape.rows);
  std::optional<Scratch> shared;
  if (!takes_one_thread_each(call, tasks, bytes)) shared.emplace(call, room, dtype_);
  for_each_task(call, tasks, bytes, [&](const Call& task, std::int64_t index) {
    const std::int64_t item = index / count.samples();
    const Voxels first = count.place_of(index) * each;
    VolumeJob part = job.part(first, each);
    part.in = crop_items(part.in, item, 1);
    part.out = crop_items(part.out, item, 1);
    std::optional<Scratch> apart;
    const View& memory = (shared ? *shared : apart.emplace(task, room, dtype_)).view();
    if (finish == nullptr) return run_tile(task, part, nullptr, memory);
    Combination own = *finish;
    if (own.b.data != nullptr) own.b = crop_volumes(crop_items(own.b, item, 1), first, each);
    run_tile(task, part, &own, memory);
  });
}

Work PlaneTransforms::describe(Shape out) const {
  const auto points = static_cast<double>(tile_.samples());
  const auto tiles = static_cast<double>(out.rows * ceil_div(out.columns, step().rows) *
                                         ceil_div(out.channels, step().columns));
  return {"fft", fmt::format("planes/{}/{}", halokit::describe(tile_), name_of(dtype_)),
          tiles * points * (5 * std::log2(points) + 4 * static_cast<double>(taps_.z))};
}

}  // namespace halokit
