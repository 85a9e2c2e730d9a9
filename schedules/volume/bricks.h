#pragma once

#include "generators/volume/bricks.h"
#include "schedules/common/staging.h"
#include "schedules/volume/knobs.h"

namespace halokit::schedules {

inline algorithms::BrickShape brick_shape(const BrickKnobs& knobs, const algorithms::Triple& extent,
                                          const Halide::Target& target, Halide::Type type) {
  if (target.has_gpu_feature())
    return {32, knobs.columns, knobs.rows, {knobs.across, knobs.down, knobs.deep}, true};
  const int lanes = target.natural_vector_size(type);
  const auto evenly = [](const Halide::Expr& length, int each, int most) {
    const Halide::Expr workers = (length + each - 1) / each, bricks = (workers + most - 1) / most;
    return most == 1 ? 1 : clamp((workers + bricks - 1) / bricks, 1, most);
  };
  return {lanes,
          knobs.columns,
          knobs.rows,
          {evenly(extent.u, lanes * knobs.columns, knobs.across), evenly(extent.y, knobs.rows, knobs.down),
           evenly(extent.z, 1, knobs.deep)},
          false};
}

/// Schedules the output of some bricks, and then the stages that it is given.
class BrickSchedule {
 public:
  BrickSchedule(algorithms::Bricks& bricks, bool gpu) : bricks_(bricks), gpu_(gpu) {
    const Halide::RDom& cells = bricks.cells;
    Halide::Stage store = bricks.output.update();
    store.allow_race_conditions().unroll(cells[0]).unroll(cells[1]).never_partition_all();
    each_brick_ = Halide::LoopLevel(bricks.output, cells[6]);
    // Inline, the divisions of `corner` would be repeated inside every guarded store.
    if (!gpu) {
      store.vectorize(cells[2]).parallel(cells[6]);
      each_worker_ = Halide::LoopLevel(bricks.output, cells[3]);
      bricks.corner.compute_at(each_brick_);
      return;
    }
    // The pure definition is `undef` and compiles to nothing, but left on the host it would demand a host
    // buffer.
    bricks.output.gpu_single_thread();
    store.gpu_threads(cells[2]).gpu_blocks(cells[6]);
    const algorithms::Triple& workers = bricks.shape.workers;
    for (const auto& [loop, count] :
         {std::pair(cells[3], workers.u), {cells[4], workers.y}, {cells[5], workers.z}}) {
      const auto warps = static_cast<int>(*Halide::Internal::as_const_int(count));
      if (warps == 1) continue;
      store.gpu_threads(loop);
      warps_.push_back(warps);
    }
    each_worker_ = Halide::LoopLevel(bricks.output, cells[2]);
    bricks.corner.compute_at(each_worker_)
        .store_in(Halide::MemoryType::Register)
        .bound_extent(bricks.brick, 1);
  }

  /// Keeps a worker's share of a stage that is defined on `here` in registers.
  void in_registers(Halide::Func stage) const {
    const algorithms::BrickShape& shape = bricks_.shape;
    stage.compute_at(each_worker_)
        .store_in(Halide::MemoryType::Register)
        .bound(bricks_.column, 0, shape.columns)
        .bound(bricks_.row, 0, shape.rows);
    if (!gpu_) stage.bound(bricks_.lane, 0, shape.lanes);
    unroll(stage);
  }

  /// For such a stage or one of its updates, inside those of its `loops`, which are named from the inside
  /// out.
  Halide::Stage unroll(Halide::Stage stage, std::vector<Halide::VarOrRVar> loops = {},
                       bool has_rows = true) const {
    if (has_rows) loops.insert(loops.begin(), bricks_.row);
    loops.insert(loops.begin(), {bricks_.lane, bricks_.column});
    stage.reorder(loops).unroll(bricks_.column);
    if (has_rows) stage.unroll(bricks_.row);
    return gpu_ ? stage : stage.vectorize(bricks_.lane);
  }

  /// Copies what a brick reads to the cache or to shared memory. On a CPU its rows have up to `most_samples`.
  /// If a worker reads only its own rows, a CPU may copy them `by_rows`, and so into its first cache.
  void stage_input(int most_samples, bool by_rows = false) const {
    Halide::Func& staged = bricks_.staged;
    const std::vector<Halide::Var> args = staged.args();
    const algorithms::Triple& size = bricks_.staged_size;
    bricks_.sources.compute_at(each_brick_);
    if (gpu_) return stage_in_shared();

    if (by_rows) {
      staged.compute_at(bricks_.output, bricks_.cells[4])
          .bound_extent(args[1], bricks_.shape.rows)
          .bound_extent(args[2], 1)
          .bound_extent(args[3], 1);
    } else {
      staged.compute_at(each_brick_).bound(args[1], 0, size.y).bound(args[2], 0, size.z);
    }
    // An odd number of cache lines, so that the rows of a band fall into different cache sets.
    const int lanes = bricks_.shape.lanes, line = 64 / staged.type().bytes();
    staged.bound(args[0], 0, round_up(size.u, lanes))
        .bound_storage(args[0], (round_up(most_samples, line) / line | 1) * line)
        .vectorize(args[0], lanes, Halide::TailStrategy::RoundUp)
        .never_partition(args[1], args[2]);
    specialize_types(staged, bricks_.source);
  }

  [[nodiscard]] bool on_gpu() const { return gpu_; }

 private:
  /// The threads of a block take the values of `loop` by turns, and the `inner` loops one after the other.
  void spread(Halide::Func& stage, const Halide::Var& loop, std::vector<Halide::VarOrRVar> inner) const {
    const Halide::Var lane("thread_lane"), warp("warp"), team("team");
    const int warps = warps_.empty() ? 1 : warps_[0], teams = warps_.size() > 1 ? warps_[1] : 1;
    inner.insert(inner.end(), {round_, bricks_.brick, lane, warp, team});
    stage.store_in(Halide::MemoryType::GPUShared)
        .bound_extent(bricks_.brick, 1)
        .split(loop, round_, lane, 32 * warps * teams, Halide::TailStrategy::GuardWithIf)
        .split(lane, warp, lane, 32)
        .split(warp, team, warp, warps)
        .reorder(inner)
        .gpu_threads(lane, warp, team)
        .never_partition_all();
  }

  // A thread loads all its samples along the outermost axis before it stores any, so that they are in flight
  // together.
  void stage_in_shared() const {
    Halide::Func loaded = bricks_.staged, shared = loaded.in();
    const algorithms::Triple& size = bricks_.staged_size;
    const Halide::Var u = loaded.args()[0], y = loaded.args()[1], z = loaded.args()[2];
    const bool is_flat = Halide::Internal::is_const_one(simplify(size.z));
    shared.compute_at(each_brick_).bound(u, 0, size.u).bound(y, 0, size.y).bound(z, 0, size.z);
    if (is_flat) {
      spread(shared.unroll(y), u, {y, z});
    } else {
      spread(shared.unroll(z).fuse(u, y, u), u, {z});
    }
    loaded.compute_at(shared, round_)
        .store_in(Halide::MemoryType::Register)
        .bound_extent(u, 1)
        .unroll(is_flat ? y : z);
    if (!is_flat) loaded.bound_extent(y, 1);
    specialize_types(loaded, bricks_.source);
    const Halide::Var entry = bricks_.sources.args()[0];
    spread(bricks_.sources.bound(entry, 0, size.u + size.y + size.z), entry, {});
  }

  algorithms::Bricks& bricks_;
  bool gpu_;
  Halide::Var round_{"round"};
  std::vector<int> warps_;  ///< Along each axis that has several.
  Halide::LoopLevel each_brick_, each_worker_;
};

}  // namespace halokit::schedules
