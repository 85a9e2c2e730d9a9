#include "ops/pipeline/run.h"

#include <memory>

#include "core/dtypes.h"
#include "exec/convert.h"
#include "exec/kernel.h"
#include "exec/nested.h"
#include "ops/pipeline/text/numbers.h"

namespace halokit::pipelines {
namespace {

/// Calls `visit` for each array that a step reads.
template <class Visit>
void for_each_read(const Plan::Step& step, const Visit& visit) {
  if (const auto* const fused = std::get_if<Plan::Fused>(&step)) std::ranges::for_each(fused->reads, visit);
  if (const auto* const unfused = std::get_if<Plan::Unfused>(&step)) {
    visit(unfused->source);
    for (const auto& map : unfused->maps) visit(map.first);
  }
  if (const auto* const repeat = std::get_if<Plan::Repeat>(&step)) {
    std::ranges::for_each(repeat->starts, visit);
    for (const Plan::Step& inner : repeat->once) for_each_read(inner, visit);
  }
}

nd::View as_four_axes(const Batch& batch) {
  return {batch.data,
          batch.dtype,
          {batch.items, batch.shape.rows, batch.shape.columns, batch.shape.channels},
          {batch.item_stride, batch.strides.row, batch.strides.column, batch.strides.channel},
          batch.memory};
}

class PlanRunner {
 public:
  PlanRunner(const Call& call, const Plan& plan, const std::vector<FilterStage>& filters,
             const Specialized& kernel, const std::vector<Batch>& given, std::vector<double>& numbers)
      : call_(call),
        plan_(plan),
        filters_(filters),
        kernel_(kernel),
        numbers_(numbers),
        arrays_(plan.arrays.size()),
        image_{given.front().shape.rows, given.front().shape.columns, plan.lowered.spacing},
        items_(given.front().items) {
    for (std::size_t i = 0; i < given.size(); ++i) arrays_[i].batch = given[i];
  }

  void run_all() {
    std::vector<std::size_t> last_read(arrays_.size());
    for (std::size_t index = 0; index < plan_.steps.size(); ++index)
      for_each_read(plan_.steps[index], [&](int array) { last_read[array] = index; });
    for (std::size_t index = 0; index < plan_.steps.size(); ++index) {
      std::visit(*this, plan_.steps[index]);
      for (std::size_t array = 0; array < arrays_.size(); ++array) {
        if (last_read[array] <= index) arrays_[array].memory.reset();
      }
    }
  }

  void operator()(const Plan::Fused& step) {
    const abi::Pass& pass = plan_.passes[step.pass];
    const Shape size{image_.rows, image_.columns * pass.spacing};
    PassCall arguments{.size = size, .tile = tile_for(call_, pass, size, items_)};
    if (call_.on_gpu() && size.rows > max_grid_blocks * pass.tile_height)
      fail("on a GPU its images have at most {} rows, not {}", max_grid_blocks * pass.tile_height, size.rows);
    for (const int array : step.reads) arguments.inputs.emplace_back(arrays_[array].batch);
    for (const int node : step.scalars) arguments.scalars.push_back(numbers_[node]);
    if (!pass.reductions.empty()) return reduce(step, arguments);
    for (const int array : step.writes) arguments.outputs.push_back(written(array));
    launch_pass(call_, kernel_.passes.at(step.pass), pass, arguments);
  }

  void operator()(const Plan::Unfused& step) {
    const auto read = [&](int array, int channel) {
      return as_four_axes(image_.channels > 1 ? arrays_[array].batch
                                              : channel_of(arrays_[array].batch, channel));
    };
    const NestedExecution execution(call_);
    UnfusedCall arguments{read(step.source, step.channel), as_four_axes(written(step.target)),
                          numbers_[step.fill], execution};
    for (const auto& [array, channel] : step.maps) arguments.maps.emplace_back(read(array, channel));
    filters_[step.filter].unfused(arguments);
  }

  void operator()(const Plan::Repeat& repeat) {
    const std::size_t fields = repeat.fields.size();
    auto left = static_cast<std::int64_t>(numbers_[repeat.count]);
    for (std::size_t i = 0; i < fields; ++i) {
      if (left == 0) convert(call_, arrays_[repeat.starts[i]].batch, written(repeat.results[i]));
      arrays_[repeat.fields[i]] = {arrays_[repeat.starts[i]].batch};
    }
    while (left > 0) {
      const int steps = left >= repeat.depth ? repeat.depth : 1;
      left -= steps;
      for (std::size_t i = 0; i < fields; ++i) {
        Stored& next = arrays_[repeat.nexts[i]];
        // A start is not the loop's to overwrite.
        if (!next.memory) next = {};
        if (left == 0 && arrays_[repeat.results[i]].batch.data != nullptr)
          next = {arrays_[repeat.results[i]].batch};
      }
      for (const Plan::Step& step : steps > 1 ? repeat.deep : repeat.once) std::visit(*this, step);
      for (std::size_t i = 0; i < fields; ++i)
        std::swap(arrays_[left > 0 ? repeat.fields[i] : repeat.results[i]], arrays_[repeat.nexts[i]]);
    }
  }

 private:
  struct Stored {
    Batch batch = {};
    std::unique_ptr<Scratch> memory = {};
  };

  [[nodiscard]] Stored allocate(Shape shape, const abi::Image& image) const {
    const auto dtype = static_cast<DType>(image.type);
    auto memory = std::make_unique<Scratch>(call_, Shape{items_, shape.samples()}, dtype);
    return {{dense_view(memory->data(), shape, dtype, call_.memory()), items_, shape.samples()},
            std::move(memory)};
  }

  const Batch& written(int array) {
    if (arrays_[array].batch.data == nullptr) arrays_[array] = allocate(image_, plan_.arrays[array]);
    return arrays_[array].batch;
  }

  /// The pass reduces each tile, and the host the rest, in float64.
  void reduce(const Plan::Fused& step, PassCall& arguments) {
    call_.check_may_wait("to read a sum, mean, min or max");
    const abi::Pass& pass = plan_.passes[step.pass];
    const Shape tiles = tiles_of(arguments.size, arguments.tile);
    std::vector<Stored> parts;
    for (const abi::Image& output : pass.outputs)
      arguments.outputs.push_back(parts.emplace_back(allocate(tiles, output)).batch);
    launch_pass(call_, kernel_.passes.at(step.pass), pass, arguments);
    std::vector<double> values(items_ * tiles.samples());
    for (std::size_t i = 0; i < parts.size(); ++i) {
      convert(call_, parts[i].memory->view(), view(values.data(), parts[i].memory->view().shape));
      double& total = numbers_[step.writes[i]];
      for (const double value : values) total = evaluate(pass.reductions[i], true, std::array{total, value});
    }
  }

  const Call& call_;
  const Plan& plan_;
  const std::vector<FilterStage>& filters_;
  const Specialized& kernel_;
  std::vector<double>& numbers_;
  std::vector<Stored> arrays_;
  Shape image_;  ///< Of an array between two steps.
  std::int64_t items_;
};

}  // namespace

void run_plan(const Call& call, const Plan& plan, const std::vector<FilterStage>& filters,
              const Specialized& kernel, const std::vector<Batch>& arrays, std::vector<double>& numbers) {
  PlanRunner(call, plan, filters, kernel, arrays, numbers).run_all();
}

}  // namespace halokit::pipelines
