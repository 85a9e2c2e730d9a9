#include "ops/pipeline/tiling.h"

#include <cmath>
#include <set>

#include "core/views.h"

namespace halokit::pipelines {
namespace {

using abi::Op;

/// The values that a CUDA thread computes at once. They must fit its registers.
constexpr int max_run_values = 72;
/// The operations that are written out for a thread, in all stages together. They bound the time to compile.
constexpr double max_unrolled_work = 9000;

struct Reach {
  int x = 0;
  int y = 0;

  void cover(Reach other) { *this = {std::max(x, other.x), std::max(y, other.y)}; }
};

Reach reach_of(const abi::Correlation& filter) {
  const auto rows = static_cast<int>(filter.taps.size()),
             columns = static_cast<int>(filter.taps.front().size());
  return {std::max(filter.anchor_x, columns - 1 - filter.anchor_x),
          std::max(filter.anchor_y, rows - 1 - filter.anchor_y)};
}

double work_of(const abi::Pass& pass, const abi::Value& value, bool gpu) {
  switch (value.op) {
    case Op::constant:
    case Op::scalar: return 0;
    case Op::filter: {
      const abi::Correlation& filter = pass.filters[value.index];
      const double each = !filter.ranks ? 1 : filter.rank == abi::rank_median ? 10 : 3;
      return each * static_cast<double>(filter.taps.size() * filter.taps.front().size());
    }
    case Op::input:
    case Op::min:
    case Op::max:
    case Op::clip: return 4;
    case Op::divide:
    case Op::mod:
    case Op::sqrt: return 8;
    case Op::exp: return gpu && !value.wide ? 4 : 15;
    case Op::log: return 24;
    case Op::sin:
    case Op::cos:
    case Op::tanh:
    case Op::arctan2:
    case Op::power: return 32;
    default: return 1;
  }
}

/// Decides which values a tile holds, and gathers those that need equally many filters before them into a
/// stage.
class Staging {
 public:
  /// Of a stage, or last of what is written.
  struct Summary {
    double work = 0;  ///< For one sample.
    Reach reach;      ///< Of its filters.
    Reach halo;
    std::vector<std::pair<int, Reach>> reads;  ///< Earlier stages.
    int last_reader = 0;
  };

  Staging(abi::Pass& pass, bool gpu) : pass_(pass), level_(pass.values.size()), users_(pass.values.size()) {
    for (std::size_t i = 0; i < level_.size(); ++i) {
      for (const int operand : pass.values[i].operands) level_[i] = std::max(level_[i], level_[operand]);
      level_[i] += pass.values[i].op == Op::filter ? 1 : 0;
    }
    const int writer = *std::max_element(level_.begin(), level_.end()) + 1;
    pass.stages.assign(writer, {});
    summaries.resize(writer + 1);
    for (const int result : pass.results) users_[result].insert(writer);
    for (auto i = static_cast<int>(level_.size()); i-- > 0;) place(i, gpu);
    find_halos();
  }

  std::vector<Summary> summaries;

 private:
  void hold(int value, int reader) {
    const auto is_same = [&](const abi::Held& held) {
      if (held.value != value || held.reader < 0 || reader < 0)
        return held.value == value && held.reader == reader;
      const abi::Value &first = pass_.values[held.reader], &second = pass_.values[reader];
      return first.operands == second.operands &&
             pass_.filters[first.index].border == pass_.filters[second.index].border;
    };
    std::vector<abi::Held>& held = pass_.stages[level_[value]].held;
    if (std::ranges::none_of(held, is_same)) held.push_back({value, reader});
  }

  /// All its users have been placed.
  void place(int index, bool gpu) {
    const abi::Value& value = pass_.values[index];
    const int level = level_[index];
    const auto is_held = [&] {
      return std::ranges::count(pass_.stages[level].held, index, &abi::Held::value) > 0;
    };
    const bool is_reduced = !pass_.reductions.empty() && std::ranges::count(pass_.results, index) > 0;
    const bool is_costly_twice = users_[index].size() > 1 && work_of(pass_, value, gpu) > 8;
    // A CPU reads the image in one loop, which alone needs to mind the edges.
    if (!is_held() && (is_reduced || is_costly_twice || (value.op == Op::input && !gpu))) hold(index, -1);

    std::set<int> computed_in = users_[index];
    if (is_held()) {
      for (const int user : std::exchange(computed_in, {level})) {
        if (user != level) summaries[user].reads.emplace_back(level, Reach{});
      }
    }
    for (const int stage : computed_in) {
      summaries[stage].work += work_of(pass_, value, gpu);
      if (value.op != Op::filter) {
        for (const int operand : value.operands) users_[operand].insert(stage);
        continue;
      }
      const abi::Correlation& filter = pass_.filters[value.index];
      hold(value.operands[0], filter.extends && !pass_.periodic ? index : -1);
      summaries[stage].reads.emplace_back(level_[value.operands[0]], reach_of(filter));
      summaries[stage].reach.cover(reach_of(filter));
    }
  }

  void find_halos() {
    for (auto stage = static_cast<int>(summaries.size()); stage-- > 0;) {
      const Summary& own = summaries[stage];
      for (const auto& [source, reach] : own.reads) {
        summaries[source].halo.cover({own.halo.x + reach.x, own.halo.y + reach.y});
        summaries[source].last_reader = std::max(summaries[source].last_reader, stage);
      }
      if (stage == std::ssize(pass_.stages)) continue;
      pass_.stages[stage].halo_x = own.halo.x;
      pass_.stages[stage].halo_y = own.halo.y;
      pass_.stages[stage].along_rows = own.reach.x > own.reach.y + 1;
    }
  }

  abi::Pass& pass_;
  std::vector<int> level_;
  std::vector<std::set<int>> users_;  ///< The stages that need each value at their own pixel.
};

/// What tiles of one size cost.
class TileCost {
 public:
  /// The pass has its tile and its threads.
  TileCost(const abi::Pass& pass, const Staging& staging, const Machine& machine)
      : gpu_(machine.gpu), threads_(pass.threads) {
    const int width = pass.tile_width, height = pass.tile_height;
    const int sample_bytes = std::ranges::any_of(pass.values, &abi::Value::wide) ? 8 : 4;
    std::int64_t row_bytes = 0;
    for (int index = 0; index < std::ssize(pass.stages); ++index) {
      const abi::Stage& stage = pass.stages[index];
      if (stage.held.empty()) continue;
      const Staging::Summary& summary = staging.summaries[index];
      const int columns = width + 2 * stage.halo_x * pass.spacing, rows = height + 2 * stage.halo_y;
      const auto values = static_cast<int>(stage.held.size());
      const int rows_held = gpu_ || stage.halo_y > 0 || !pass.reductions.empty() ? rows : abi::cpu_strip;
      for (int k = 0; k < values; ++k)
        allocate(index, summary.last_reader, std::int64_t{columns | 1} * rows_held * sample_bytes);
      const double work =
          work_after(summary, std::exchange(row_bytes, std::int64_t{values} * columns * sample_bytes));
      if (stage.along_rows) {
        compute(work, values, columns, rows, summary.reach.x * pass.spacing,
                schedules::run_length(threads_, columns, rows));
      } else {
        compute(work, values, rows, columns, summary.reach.y, schedules::run_length(threads_, rows, columns));
      }
    }
    const Staging::Summary& last = staging.summaries.back();
    compute(work_after(last, row_bytes), static_cast<int>(pass.results.size()), height, width, last.reach.y,
            schedules::strip_height(threads_, width, height));
    if (!pass.reductions.empty()) bytes_ += std::ssize(pass.reductions) * width * 8;

    double moved = 0;
    for (const abi::Image& input : pass.inputs)
      moved += static_cast<double>(input.channels * size_of(static_cast<DType>(input.type)));
    for (const abi::Image& output : pass.outputs)
      moved += pass.reductions.empty()
                   ? static_cast<double>(output.channels * size_of(static_cast<DType>(output.type)))
                   : 0;
    // A CPU's prefetchers start anew in each row of a tile.
    const double memory = byte_cost * moved * (machine.gpu ? 1 : 1 + 256.0 / width);
    // Small blocks leave a multiprocessor fewer warps to hide its waits with.
    const double arithmetic = work_ / width / height * (gpu_ && threads_ < 256 ? 1.08 : 1);
    const bool fits = fits_ && bytes_ <= std::int64_t{1024} * (machine.gpu ? machine.knobs.shared_kib
                                                                           : machine.knobs.cache_kib);
    per_sample = !fits         ? INFINITY
                 : machine.gpu ? std::max(memory, arithmetic) + 0.5 * std::min(memory, arithmetic)
                               : memory + arithmetic;
  }

  double per_sample;

 private:
  struct Block {
    std::int64_t bytes;
    int last_reader;
  };

  /// Memory that no later stage reads is used again.
  void allocate(int stage, int last_reader, std::int64_t bytes) {
    const auto free =
        std::ranges::find_if(blocks_, [&](const Block& block) { return block.last_reader < stage; });
    Block& block = free != blocks_.end() ? *free : blocks_.emplace_back();
    bytes_ += std::max<std::int64_t>(bytes - block.bytes, 0);
    block = {std::max(bytes, block.bytes), last_reader};
  }

  /// A CPU's loads take longer if the rows under a filter, of the stage before, overflow its nearest cache.
  [[nodiscard]] double work_after(const Staging::Summary& stage, std::int64_t row_bytes) const {
    constexpr std::int64_t nearest_cache_bytes = 26 << 10;
    const int rows = 2 * stage.reach.y + abi::cpu_strip;
    const bool overflows = !gpu_ && rows * row_bytes > nearest_cache_bytes;
    return stage.work * (overflows ? 1 + 0.04 * rows / abi::cpu_strip : 1);
  }

  /// With CUDA, a thread takes a `run` of the `along` samples, for each of the `across`.
  void compute(double work, int values, int along, int across, int reach, int run) {
    work += 2 * values;
    if (!gpu_) {
      work_ += work * along * across;
      return;
    }
    constexpr double to_start = 30;
    const auto threads = static_cast<double>(round_up(ceil_div(along, run) * across, 32));
    work_ += threads * (to_start + run * work + 2 * reach * values);
    unrolled_ += run * work;
    fits_ = fits_ && across <= threads_ && run * values <= max_run_values && unrolled_ <= max_unrolled_work;
  }

  bool gpu_;
  int threads_;
  std::vector<Block> blocks_;
  std::int64_t bytes_ = 0;
  double work_ = 0;
  double unrolled_ = 0;
  bool fits_ = true;
};

}  // namespace

double lay_out(abi::Pass& pass, const Machine& machine) {
  using Values = std::vector<int>;
  const Staging staging(pass, machine.gpu);
  const schedules::PipelineKnobs& knobs = machine.knobs;
  const auto choices = [](int knob, Values usual) { return knob > 0 ? Values{knob} : std::move(usual); };
  // Wide tiles would be mostly empty on a batch of small grey images.
  const Values widths = !machine.gpu ? Values{64, 128, 192, 256, 384, 512, 1024, 2048, 4096}
                        : pass.spacing > 1 || staging.summaries.front().halo.x == 0 ? Values{32, 64, 128}
                                                                                    : Values{32, 64};
  const int asked_height = schedules::round_up(knobs.tile_height, machine.gpu ? 1 : abi::cpu_strip);
  double least = INFINITY;
  std::tuple<int, int, int> best;
  for (const int threads : machine.gpu ? choices(knobs.threads, {256, 128}) : Values{1}) {
    for (const int width : choices(schedules::round_up(knobs.tile_width, abi::tile_width_unit), widths)) {
      for (const int height : choices(asked_height, {32, 48, 64, 24, 16, 8, machine.gpu ? 4 : 128})) {
        std::tie(pass.tile_width, pass.tile_height, pass.threads) = std::tuple(width, height, threads);
        const double cost = TileCost(pass, staging, machine).per_sample;
        if (cost >= least) continue;
        least = cost;
        best = {width, height, threads};
      }
    }
  }
  std::tie(pass.tile_width, pass.tile_height, pass.threads) = best;
  std::erase_if(pass.stages, [](const abi::Stage& stage) { return stage.held.empty(); });
  return least;
}

}  // namespace halokit::pipelines
