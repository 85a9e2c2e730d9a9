#include "ops/rank/selection.h"

#include <cmath>

#include "exec/constants.h"
#include "ops/rank/histogram_median.h"
#include "ops/rank/running_median.h"

namespace halokit {
namespace {

constexpr Voxels one_voxel{1, 1, 1}, head_box{5, 5, 1};

/// A step of a running median takes about as long as vectors do to compare so many bytes.
constexpr double heap_bytes = 2000;
/// Likewise, a step with histograms.
constexpr double histogram_bytes = 1900;

/// Of one pass. Those of a GPU go through its memory, so they are worth more.
std::int64_t most_samples(const Call& call) { return call.on_gpu() ? 16 : 12; }

/// The samples that a tile reads, for each that it writes.
double overhead_of(Voxels tile, Voxels window) {
  double share = 1;
  for (const int axis : {0, 1, 2})
    share *= 1 + static_cast<double>(window[axis] - 1) / static_cast<double>(tile[axis]);
  return share;
}

/// The distances between the samples of each pass along a line, of which each key has `covered` so many
/// already.
std::vector<std::vector<std::int64_t>> line_passes(std::int64_t covered, std::int64_t length,
                                                   std::int64_t most) {
  const auto whole = static_cast<double>(length);
  std::vector<std::vector<std::int64_t>> passes;
  for (double left = std::ceil(std::log(whole / static_cast<double>(covered)) / std::log(most));
       covered < length; left = std::max(left - 1, 1.0)) {
    const auto samples =
        static_cast<std::int64_t>(std::ceil(std::pow(whole / static_cast<double>(covered), 1 / left)));
    const std::int64_t last = std::min(covered * std::max<std::int64_t>(samples, 2), length) - covered;
    std::vector<std::int64_t>& steps = passes.emplace_back();
    for (std::int64_t step = 0; step < last; step += covered) steps.push_back(step);
    steps.push_back(last);
    covered += last;
  }
  return passes;
}

int longest_axis(Voxels size) {
  return std::max({0, 1, 2}, [&](int one, int other) { return size[one] < size[other]; });
}

}  // namespace

KeyCoding key_coding(DType dtype, abi::Rank rank, NanPolicy nan) {
  return {dtype, rank == abi::rank_minimum, rank == abi::rank_median || nan == NanPolicy::propagate};
}

Selection::Selection(const Call& call, abi::Rank rank, const RankWindow& window, NanPolicy nan,
                     const VolumeJob& like)
    : coding_(key_coding(like.in.dtype, rank, nan)),
      skips_nan_(nan == NanPolicy::skip),
      variant_(call.choose(variants::selection, coding_.kernel_type, {rank == abi::rank_median})) {
  const auto bytes = static_cast<double>(size_of(variant_.dtype));
  const double counting = window.count() * std::min(window.count(), 8 * bytes) * bytes;
  if (rank == abi::rank_median && !call.on_gpu() && window.kept.empty()) {
    if (window.size[longest_axis(window.size)] == window.size.samples() && counting > heap_bytes) {
      medians_ = Medians::by_heaps;
    } else if (bytes == 1 && window.size.z == 1 && counting > histogram_bytes) {
      medians_ = Medians::by_histograms;
    }
  }
  if (medians_ != Medians::by_kernel) {
    stages_ = {{window.size, {{{Voxels{}}, {}}}}};
  } else if (rank == abi::rank_median || !window.kept.empty() ||
             window.count() <= static_cast<double>(most_samples(call))) {
    stages_ = {{window.size, {{window.offsets(), window.size - one_voxel}}}};
  } else {
    plan_box(call, window.size, like);
  }
}

void Selection::plan_box(const Call& call, Voxels box, const VolumeJob& like) {
  // A large box would be mostly halo in a tile, so its axes go through memory one by one.
  const bool together = overhead_of(tile_for(call, box, like, false), box) < 1.7;
  if (together && std::min(box.x, box.y) >= head_box.x && box.samples() > head_box.samples())
    head_ = find_network(call, coding_, false, head_box, like.channels);
  for (const int axis : {2, 1, 0}) {
    if (box[axis] == 1) continue;
    if (stages_.empty() || !together) stages_.push_back({one_voxel});
    stages_.back().window[axis] = box[axis];
    std::vector<Pass>& passes = stages_.back().passes;
    for (const std::vector<std::int64_t>& steps :
         line_passes(head_ != nullptr ? head_box[axis] : 1, box[axis], most_samples(call))) {
      // Two short passes are one.
      if (passes.empty() || std::ssize(passes.back().offsets) * std::ssize(steps) > most_samples(call))
        passes.push_back({{Voxels{}}, {}});
      std::vector<Voxels> offsets;
      for (const Voxels& first : passes.back().offsets) {
        for (const std::int64_t step : steps) offsets.emplace_back(first)[axis] += step;
      }
      passes.back() = {offsets, offsets.back()};
    }
  }
}

double Selection::comparisons() const {
  if (medians_ == Medians::by_heaps) return heap_bytes / static_cast<double>(size_of(variant_.dtype));
  if (medians_ == Medians::by_histograms) return histogram_bytes;
  double count = 0;
  for (const Stage& stage : stages_) {
    for (const Pass& pass : stage.passes) count += static_cast<double>(pass.offsets.size());
  }
  return count *
         (variant_.knobs.median ? std::min(count, 8 * static_cast<double>(size_of(variant_.dtype))) : 1);
}

std::int64_t Selection::tile_samples(const Call& call, const VolumeJob& job) const {
  const std::int64_t shared_out = std::max<std::int64_t>(bytes_of(job.out) / call.threads / 2, 16 << 10);
  return call.chunk_bytes(call.on_gpu() ? 128 << 20 : std::min<std::int64_t>(shared_out, 800 << 10)) /
         size_of(variant_.dtype);
}

Voxels Selection::tile_for(const Call& call, Voxels window, const VolumeJob& job, bool in_place) const {
  // Rows are worth keeping long, as if they had a halo of that many voxels more.
  const std::int64_t long_row =
      call.overrides->chunk_bytes > 0 ? 1 : ceil_div(2048, size_of(variant_.dtype) * job.channels);
  const Voxels halo = window + Voxels{long_row, 0, 0};
  const auto budget = static_cast<double>(tile_samples(call, job));
  Voxels tile = job.size();
  if (!in_place || window.x == 1)
    tile.x = std::min(tile.x, std::max(ceil_div(1 << 16, job.channels), 8 * window.x));
  while (static_cast<double>(tile.samples() * job.channels) * overhead_of(tile, window) > budget) {
    const auto room = [&](int axis) {
      return in_place && window[axis] > 1 ? 0
                                          : static_cast<double>(tile[axis]) / static_cast<double>(halo[axis]);
    };
    const int roomiest = std::max({2, 1, 0}, [&](int a, int b) { return room(a) < room(b); });
    if (room(roomiest) <= (roomiest == 0 || window[roomiest] > 1 ? 4 : 1)) break;
    tile[roomiest] = ceil_div(tile[roomiest], 2);
  }
  return tile;
}

void Selection::run(const Call& call, const VolumeJob& job) const {
  // Later stages work in place on the output. The first takes the part of the start that is a chunk's own.
  VolumeJob next = job;
  for (const Stage& stage : std::span(stages_).subspan(1))
    next.start = next.start - stage.window.centred_start();
  run_stage(call, stages_.front(), next, false);
  for (const Stage& stage : std::span(stages_).subspan(1))
    run_stage(call, stage,
              {job.out, job.out, job.border, job.fill, stage.window.centred_start(), job.channels}, true);
}

void Selection::run_stage(const Call& call, const Stage& stage, const VolumeJob& job, bool in_place) const {
  const Voxels size = job.size(), tile = tile_for(call, stage.window, job, in_place);
  const double keys = static_cast<double>(tile.samples() * job.channels) * overhead_of(tile, stage.window);
  const Voxels count = tiles_in(size, tile);
  // Narrow rows take more room than they have keys.
  const double rows = keys / static_cast<double>((tile.x + stage.window.x - 1) * job.channels);
  const auto together = std::max<std::int64_t>(tile_samples(call, job) / std::llround(keys + 64 * rows), 1);
  const std::int64_t tasks = count.samples() * ceil_div(job.out.items, together);
  const bool one_each = !call.on_gpu() && tasks >= call.threads;
  call.parallel_for(tasks, one_each ? call.threads : 1, [&](std::int64_t index) {
    VolumeJob part = job.part(count.place_of(index) * tile, tile);
    part.in = crop_items(part.in, index / count.samples() * together, together);
    part.out = crop_items(part.out, index / count.samples() * together, together);
    run_tile(one_each ? call.serial() : call, stage, part);
  });
}

void Selection::run_tile(const Call& call, const Stage& stage, const VolumeJob& job) const {
  const DType dtype = job.in.dtype;
  Voxels left = job.size() + stage.window - one_voxel;
  // An odd number of cache lines. Rows of keys are whole vectors, and the last bricks read past them.
  const std::int64_t line = 64 / size_of(dtype), pitch = (ceil_div(left.x * job.channels, line) | 1) * line;
  const std::int64_t brick_rows = std::int64_t{variant_.knobs.rows} * variant_.knobs.down;
  const std::int64_t spare_rows = 2 + (call.on_gpu() ? brick_rows : left.y / brick_rows);
  const Strides strides{left.y * pitch, pitch, 1};
  const std::int64_t item_stride = left.z * strides.row,
                     samples = job.out.items * item_stride + spare_rows * pitch + 512;
  if (samples > max_extent)
    fail("a tile of the {} window would have {} samples, but the limit is {}", describe(stage.window),
         samples, max_extent);
  const Scratch memory(call, {stage.passes.size() > 1 ? 2 : 1, samples}, dtype);
  const auto keys = [&](std::size_t turn) {
    const Shape shape{left.z, left.y, round_up(left.x * job.channels, line / 2)};
    return Batch(
        View{crop_rows(memory.view(), turn % 2 == 0 ? 0 : 1, 1).data, dtype, shape, strides, call.memory()},
        job.out.items, item_stride);
  };

  if (head_ != nullptr) left = left - head_box + one_voxel;
  const VolumeJob first{job.in, keys(0), job.border, job.fill, job.start, job.channels};
  if (head_ != nullptr) {
    run_network(call, *head_, coding_, first, true);
  } else {
    pad(call, first, &coding_);
  }
  const Batch outputs = crop_volumes(keys(0), {}, voxels_of(job.out.shape));
  if (medians_ == Medians::by_heaps) {
    running_medians(outputs, longest_axis(stage.window), stage.window.samples(), job.channels,
                    skips_nan_ ? NanPolicy::skip : NanPolicy::propagate);
  }
  if (medians_ == Medians::by_histograms) histogram_medians(outputs, stage.window, job.channels);
  for (std::size_t turn = 0; turn < stage.passes.size(); ++turn) {
    const Pass& pass = stage.passes[turn];
    const bool is_last = turn + 1 == stage.passes.size();
    std::vector<std::int32_t> flat(pass.offsets.size() + 1);
    std::ranges::transform(pass.offsets, flat.begin(), [&](Voxels at) {
      return static_cast<std::int32_t>(at.x * job.channels + at.y * pitch + at.z * strides.row);
    });
    const Constants offsets(call, flat);
    left = left - pass.reach;
    const Batch out = is_last ? job.out : keys(turn + 1);
    with_extents(out, [&](auto... extents) {
      launch(call, variant_, extents...,
             Buffer(keys(turn).data, variant_.dtype, call.memory(), {{samples, 1}}), static_cast<int>(pitch),
             static_cast<int>(strides.row), static_cast<int>(item_stride), Buffer::of_indices(offsets.view()),
             coding_.flip, !is_last, skips_nan_, Buffer::of_volumes(out, variant_.dtype));
    });
  }
}

}  // namespace halokit
