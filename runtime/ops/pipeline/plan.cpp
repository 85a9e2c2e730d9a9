#include "ops/pipeline/plan.h"

#include <cmath>
#include <numeric>
#include <set>

#include "core/dtypes.h"
#include "ops/pipeline/pass.h"

namespace halokit::pipelines {
namespace {

/// Of a pass with several steps of a loop. This bounds the time to compile it.
constexpr std::size_t max_deep_values = 190;

/// Some steps, and what a sample costs in them.
struct Block {
  std::vector<Plan::Step> steps;
  double cost = 0;
};

/// Nodes that go to an array, one for each of its channels.
struct Target {
  std::vector<int> nodes;
  int array;
};

/// Plans with one limit on the halo.
class Planner {
 public:
  Planner(Plan start, const std::vector<FilterStage>& filters, const Machine& machine, int max_halo)
      : plan(std::move(start)), filters_(filters), machine_(machine), max_halo_(max_halo) {
    all_wrap_ =
        std::ranges::all_of(filters, [](const FilterStage& filter) { return filter.border == Border::wrap; });
    Locations stored;
    std::vector<int> numbers;
    std::vector<Target> targets;
    for (int index = 0; index < std::ssize(graph().nodes); ++index) {
      if (node(index).kind == Node::input) stored[index] = {node(index).index, node(index).part};
    }
    for (const Port& output : graph().outputs) {
      if (output.dtype)
        targets.push_back({output.nodes, static_cast<int>(graph().inputs.size() + targets.size())});
      if (!output.dtype) numbers.push_back(output.nodes.front());
    }
    const std::vector<bool> needed =
        needed_for(graph(), numbers, [&](int index) { return node(index).kind == Node::reduction; });
    std::vector<int> reductions;
    for (int index = 0; index < std::ssize(needed); ++index) {
      if (needed[index] && node(index).kind == Node::reduction) reductions.push_back(index);
    }
    Block block = plan_block(stored, targets, reductions);
    plan.steps = std::move(block.steps);
    cost = block.cost;
    // A kernel has at least one function, though here it never runs.
    if (!plan.passes.empty()) return;
    Block unused;
    add_fused(unused, stored, {{{stored.begin()->first}, new_array(stored.begin()->first)}});
  }

  Plan plan;
  double cost;

 private:
  Graph& graph() { return plan.lowered.graph; }
  const Node& node(int index) { return graph().nodes[index]; }

  abi::SampleCode type_of(int index) { return node(index).wide ? abi::sample_float64 : abi::sample_float32; }

  int new_array(int like) {
    plan.arrays.push_back({type_of(like)});
    return static_cast<int>(plan.arrays.size()) - 1;
  }
  int array_for(int index, const Locations& straight) {
    return straight.contains(index) ? straight.at(index).array : new_array(index);
  }

  /// What a wrapped filter reads beyond the edge lies far away, so a tile has it only if all before it wraps
  /// too.
  bool is_unfused(int index) {
    if (node(index).kind != Node::filter) return false;
    const FilterStage& filter = filters_[node(index).index];
    // What an emitted library could not run by itself stays fused.
    return filter.factors.empty() || (filter.whole && std::max(filter.reach.x, filter.reach.y) > max_halo_) ||
           (filter.border == Border::wrap && !all_wrap_);
  }

  /// The images that a loop starts from, and those from before it that its steps read.
  std::vector<int> read_by(const Loop& loop) {
    const auto is_outside = [&](int index) { return index < loop.fields.front(); };
    const std::vector<bool> needed = needed_for(graph(), loop.nexts, is_outside);
    std::vector<int> read = loop.starts;
    for (int index = 0; is_outside(index); ++index) {
      if (needed[index] && node(index).rank == Node::image) read.push_back(index);
    }
    return read;
  }

  std::vector<int> operands_of(int index) {
    return node(index).kind == Node::repeated ? read_by(graph().loops[node(index).index])
                                              : node(index).operands;
  }

  /// The images that `roots` need and that are not stored, in order.
  std::vector<int> to_compute(const Locations& stored, const std::vector<int>& roots) {
    std::set<int> found;
    std::vector<int> waiting = roots;
    while (!waiting.empty()) {
      const int index = waiting.back();
      waiting.pop_back();
      if (stored.contains(index) || node(index).rank != Node::image || !found.insert(index).second) continue;
      for (const int operand : operands_of(index)) waiting.push_back(operand);
    }
    return {found.begin(), found.end()};
  }

  /// Those of the nodes that go through memory.
  std::set<int> find_cuts(const std::vector<int>& nodes) {
    std::set<int> cuts;
    std::map<int, std::int64_t> halo_x, halo_y;
    for (const int index : nodes) {
      const std::vector<int> operands = operands_of(index);
      if (node(index).kind == Node::repeated || is_unfused(index)) {
        cuts.insert(index);
        cuts.insert(operands.begin(), operands.end());
        continue;
      }
      const Offset reach = node(index).kind == Node::filter ? filters_[node(index).index].reach : Offset{};
      for (const int operand : operands) {
        if (std::max(halo_x[operand] + reach.x, halo_y[operand] + reach.y) > max_halo_) cuts.insert(operand);
        const bool is_cut = cuts.contains(operand);
        halo_x[index] = std::max(halo_x[index], (is_cut ? 0 : halo_x[operand]) + reach.x);
        halo_y[index] = std::max(halo_y[index], (is_cut ? 0 : halo_y[operand]) + reach.y);
      }
    }
    return cuts;
  }

  /// The cuts by how many trips through memory come before them.
  std::map<int, std::vector<int>> in_phases(const std::vector<int>& nodes) {
    const std::set<int> cuts = find_cuts(nodes);
    std::map<int, int> ready;
    std::map<int, std::vector<int>> phases;
    for (const int index : nodes) {
      for (const int operand : operands_of(index)) ready[index] = std::max(ready[index], ready[operand]);
      if (cuts.contains(index)) phases[ready[index]++].push_back(index);
    }
    return phases;
  }

  Block plan_block(Locations stored, std::vector<Target> targets, const std::vector<int>& reductions = {}) {
    std::vector<int> reduced(reductions.size());
    std::ranges::transform(reductions, reduced.begin(),
                           [&](int index) { return node(index).operands.front(); });
    std::vector<int> roots = reduced;
    for (const Target& target : targets) roots.insert(roots.end(), target.nodes.begin(), target.nodes.end());

    // What a loop or the library gives may go straight to its target.
    Locations straight;
    std::erase_if(targets, [&](const Target& target) {
      const int index = target.nodes.front();
      const bool has_own_step =
          !stored.contains(index) && (node(index).kind == Node::repeated || is_unfused(index));
      return has_own_step && target.nodes.size() == 1 && plan.arrays[target.array].type == type_of(index) &&
             straight.try_emplace(index, Location{target.array}).second;
    });

    Block block;
    for (const auto& [phase, cuts] : in_phases(to_compute(stored, roots))) {
      std::vector<Target> fused;
      for (const int index : cuts) {
        if (node(index).kind == Node::repeated) {
          if (!stored.contains(index))
            add_repeat(block, stored, straight, Loop(graph().loops[node(index).index]));
        } else if (is_unfused(index)) {
          add_unfused(block, stored, index, array_for(index, straight));
        } else {
          fused.push_back({{index}, new_array(index)});
        }
      }
      add_fused(block, stored, fused);
      for (const Target& target : fused) stored[target.nodes.front()] = {target.array};
    }
    add_fused(block, stored, targets);
    if (reductions.empty()) return block;

    Plan::Fused step = add_pass(plan, filters_, stored, reduced, machine_.gpu);
    step.writes = reductions;
    for (const int index : reductions) {
      plan.passes.back().outputs.push_back({type_of(index)});
      plan.passes.back().reductions.push_back(node(index).op);
    }
    finish_pass(block, step);
    return block;
  }

  void finish_pass(Block& block, const Plan::Fused& step) {
    block.cost += lay_out(plan.passes.back(), machine_);
    block.steps.emplace_back(step);
  }

  /// Storing integers rounds and saturates, so the node need not.
  int before_rounding(int index, int array, const Locations& stored) {
    const auto dtype = static_cast<DType>(plan.arrays[array].type);
    const auto is_beyond = [&](int limit, double end) {
      return node(limit).rank == Node::fixed &&
             (end > 0 ? node(limit).value >= end : node(limit).value <= end);
    };
    const auto is_needless = [&](const Node& last) {
      return visit_dtype(dtype, [&]<class Sample>(Sample) {
        using Limits = std::numeric_limits<Sample>;
        return last.op == Op::rint || (last.op == Op::clip && is_beyond(last.operands[1], Limits::lowest()) &&
                                       is_beyond(last.operands[2], Limits::max()));
      });
    };
    while (!is_float(dtype) && !stored.contains(index) && is_needless(node(index)))
      index = node(index).operands[0];
    return index;
  }

  /// A pass for the targets of each number of channels.
  void add_fused(Block& block, const Locations& stored, const std::vector<Target>& targets) {
    for (std::size_t channels = 1; channels <= max_channels; ++channels) {
      std::vector<int> results, arrays;
      for (const Target& target : targets) {
        if (target.nodes.size() != channels) continue;
        for (const int index : target.nodes) results.push_back(before_rounding(index, target.array, stored));
        arrays.push_back(target.array);
      }
      if (arrays.empty()) continue;
      Plan::Fused step = add_pass(plan, filters_, stored, results, machine_.gpu);
      step.writes = arrays;
      for (const int array : arrays) plan.passes.back().outputs.push_back(plan.arrays[array]);
      finish_pass(block, step);
    }
  }

  void add_unfused(Block& block, Locations& stored, int index, int target) {
    const Location source = stored.at(node(index).operands[0]);
    stored[index] = {target};
    Plan::Unfused step{node(index).index, node(index).operands[1], source.array, source.channel, target};
    for (const int map : std::span(node(index).operands).subspan(2))
      step.maps.emplace_back(stored.at(map).array, stored.at(map).channel);
    block.steps.emplace_back(std::move(step));
    const Offset reach = filters_[node(index).index].reach;
    block.cost += 8 * byte_cost + 4 * static_cast<double>(std::min<std::int64_t>(reach.x + reach.y, 64));
  }

  /// The fields after that many steps of a loop, which it writes out as new nodes.
  std::vector<int> after_steps(const Loop& loop, int steps) {
    std::vector<int> fields = loop.nexts;
    const int first = loop.fields.front();
    for (int step = 1; step < steps; ++step) {
      std::vector<int> copy_of(loop.results.front());
      std::iota(copy_of.begin(), copy_of.end(), 0);
      for (int index = first; index < loop.results.front(); ++index) {
        Node copy = node(index);
        for (int& operand : copy.operands) operand = copy_of[operand];
        if (copy.rank == Node::image)
          copy_of[index] = copy.kind == Node::field ? fields[copy.part] : graph().add(copy);
      }
      std::ranges::transform(loop.nexts, fields.begin(), [&](int next) { return copy_of[next]; });
    }
    return fields;
  }

  Block plan_steps(const Locations& stored, const Loop& loop, const Plan::Repeat& repeat, int steps) {
    std::vector<Target> targets;
    for (const int field : after_steps(loop, steps))
      targets.push_back({{field}, repeat.nexts[targets.size()]});
    return plan_block(stored, targets);
  }

  /// The steps of a loop that one pass takes best. `once` is what one alone costs.
  int best_depth(const Locations& stored, const Loop& loop, const Plan::Repeat& repeat, const Block& once,
                 double count) {
    const int asked = machine_.knobs.steps;
    if (asked > 0 || once.steps.size() > 1 || !std::holds_alternative<Plan::Fused>(once.steps.front()))
      return std::max(asked, 1);
    const std::size_t values = plan.passes.back().values.size();
    const Plan before = plan;
    int best = 1;
    double least = once.cost;
    for (const int depth : {2, 3, 4, 6, 8}) {
      if (depth > count || depth * values > max_deep_values) break;
      const double each = plan_steps(stored, loop, repeat, depth).cost / depth;
      plan = before;
      // A deeper pass takes longer to compile, and leaves more steps over.
      if (each > 0.95 * least) continue;
      best = depth;
      least = each;
    }
    return best;
  }

  void add_repeat(Block& block, Locations& stored, const Locations& straight, const Loop& loop) {
    // A count that is a parameter is taken to be large.
    const double count = node(loop.count).rank == Node::fixed ? node(loop.count).value : 100;
    Plan::Repeat repeat{loop.count};
    for (std::size_t i = 0; i < loop.fields.size(); ++i) {
      repeat.starts.push_back(stored.at(loop.starts[i]).array);
      stored[loop.fields[i]] = {repeat.fields.emplace_back(new_array(loop.fields[i]))};
      repeat.nexts.push_back(new_array(loop.fields[i]));
      stored[loop.results[i]] = {repeat.results.emplace_back(array_for(loop.results[i], straight))};
    }
    const Block once = plan_steps(stored, loop, repeat, 1);
    repeat.once = once.steps;
    repeat.depth = best_depth(stored, loop, repeat, once, count);
    const Block deep =
        repeat.depth > 1 ? plan_steps(stored, loop, repeat, repeat.depth) : Block{{}, once.cost};
    repeat.deep = deep.steps;
    block.cost += once.cost + deep.cost * std::max(count, 1.0) / repeat.depth;
    block.steps.emplace_back(std::move(repeat));
  }

  const std::vector<FilterStage>& filters_;
  const Machine& machine_;
  int max_halo_;
  bool all_wrap_;
};

}  // namespace

Plan make_plan(const Graph& graph, const std::vector<FilterStage>& filters, const Signature& signature,
               const Machine& machine) {
  Plan start{lower(graph, signature.inputs)};
  for (const Signature::Input& input : signature.inputs)
    start.arrays.push_back(
        {static_cast<abi::SampleCode>(input.dtype), input.channels / start.lowered.spacing});
  for (const Port& output : start.lowered.graph.outputs) {
    if (!output.dtype) continue;
    const DType dtype = signature.outputs.at(start.arrays.size() - signature.inputs.size());
    start.arrays.push_back({static_cast<abi::SampleCode>(dtype), static_cast<int>(output.nodes.size())});
  }

  std::optional<Plan> best;
  double least = INFINITY;
  // With -1, every filter goes to the library.
  for (const int max_halo : machine.knobs.max_halo > 0 ? std::vector{machine.knobs.max_halo}
                                                       : std::vector{32, 16, 12, 8, 4, 2, -1}) {
    Planner planner(start, filters, machine, max_halo);
    if (planner.cost >= least) continue;
    least = planner.cost;
    best = std::move(planner.plan);
  }
  if (!best) fail("no tile fits: the pipeline computes too much at each pixel, or the knobs do not suit it");
  return std::move(*best);
}

double rough_cost(const Graph& graph, const std::vector<FilterStage>& filters,
                  const std::vector<double>& numbers) {
  double cost = 8 * byte_cost, times = 1;
  for (const Node& node : graph.nodes) {
    if (node.kind == Node::field) times = numbers[graph.loops[node.index].count];
    if (node.kind == Node::repeated) times = 1;
    const Offset reach = node.kind == Node::filter ? filters[node.index].reach : Offset{};
    if (node.rank == Node::image)
      cost += times * static_cast<double>(2 + 2 * std::min<std::int64_t>(reach.x + reach.y, 64));
  }
  return cost;
}

}  // namespace halokit::pipelines
