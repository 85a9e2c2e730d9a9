#include <cmath>
#include <deque>

#include "exec/executor.h"
#include "halokit/nd.h"
#include "ops/pipeline/program.h"
#include "ops/pipeline/run.h"
#include "ops/pipeline/text/numbers.h"

namespace halokit {
namespace {

/// Of the images that go through together, if they need working space.
constexpr std::int64_t group_bytes = 128 << 20;
/// What an instruction on one sample takes a core, and a GPU.
constexpr double cpu_instruction_seconds = 30 * picosecond;
constexpr double gpu_instruction_seconds = 0.05 * picosecond;
/// Of a job, for a thread.
constexpr double least_thread_seconds = 10e-6;

/// As (..., rows, columns, channels).
template <class Void>
nd::BasicView<Void> with_channel_axis(nd::BasicView<Void> array, const std::string& name) {
  check_array(array, name);
  if (array.shape.size() < 2) fail("{} has {} axes, but an image has at least 2", name, array.shape.size());
  if (array.shape.size() == 2) {
    array.shape = {array.shape[0], array.shape[1], 1};
    array.strides = {array.strides[0], array.strides[1], 1};
  }
  return array;
}

/// Gives the inputs one batch, as NumPy broadcasts. Returns their shape, with one channel.
nd::Extents broadcast(std::vector<nd::ConstView>& inputs, const std::vector<pipelines::Port>& ports) {
  nd::Extents common;
  for (std::size_t i = 0; i < inputs.size(); ++i) {
    const nd::Extents& shape = inputs[i].shape;
    if (shape.size() > common.size())
      common.insert(common.begin(), shape.begin(), shape.end() - std::ssize(common));
    for (std::size_t back = 2; back <= shape.size(); ++back) {
      std::int64_t& extent = common[common.size() - back];
      const std::int64_t own = shape[shape.size() - back];
      if (own != extent && (back <= 3 || (own != 1 && extent != 1)))
        fail("{} has the shape ({}), which does not fit that of the inputs before it", ports[i].name,
             fmt::join(shape, ", "));
      extent = own == 1 ? extent : own;
    }
  }
  for (nd::ConstView& input : inputs) {
    input.strides.insert(input.strides.begin(), common.size() - input.shape.size(), 0);
    input.shape.insert(input.shape.begin(), common.size() - input.shape.size(), 1);
    for (std::size_t axis = 0; axis + 3 < common.size(); ++axis) {
      if (input.shape[axis] == 1) input.strides[axis] = 0;
      input.shape[axis] = common[axis];
    }
  }
  common.back() = 1;
  return common;
}

/// The arrays of one call, checked, each as (..., rows, columns, channels).
struct PipelineArrays {
  PipelineArrays(const pipelines::Graph& graph, const std::vector<nd::ConstView>& inputs,
                 const std::vector<nd::View>& outputs) {
    if (inputs.size() != graph.inputs.size())
      fail("it takes {} input{}, but got {}", graph.inputs.size(), graph.inputs.size() == 1 ? "" : "s",
           inputs.size());
    for (const pipelines::Port& port : graph.inputs) {
      const nd::ConstView& input = all.emplace_back(with_channel_axis(inputs[all.size()], port.name));
      signature.inputs.push_back({input.dtype, static_cast<int>(std::min(input.shape.back(), max_extent))});
    }
    shape = broadcast(all, graph.inputs);
    const auto rank = static_cast<int>(shape.size());
    axes = {rank - 3, rank - 2, rank - 1};

    const auto images = static_cast<std::size_t>(
        std::ranges::count_if(graph.outputs, [](const auto& port) { return port.dtype.has_value(); }));
    if (outputs.size() != images)
      fail("it gives {} image{}, but got arrays for {}", images, images == 1 ? "" : "s", outputs.size());
    for (const nd::View& output : outputs) {
      all.emplace_back(with_channel_axis(output, "an output"));
      signature.outputs.push_back(output.dtype);
    }
  }

  void check_outputs(const pipelines::Lowered& lowered) const {
    std::size_t index = signature.inputs.size();
    for (const pipelines::Port& port : lowered.graph.outputs) {
      if (!port.dtype) continue;
      nd::Extents expected = shape;
      expected.back() = lowered.channels(port);
      const nd::ConstView& output = all[index];
      as_operation(port.name, [&] {
        check_output_array(
            {const_cast<void*>(output.data), output.dtype, output.shape, output.strides, output.memory},
            expected);
      });
      for (std::size_t other = signature.inputs.size(); other < index; ++other) {
        if (all[other].data == output.data) fail("{} is written to the array of another output", port.name);
      }
      ++index;
    }
  }

  [[nodiscard]] std::span<const nd::ConstView> outputs() const {
    return std::span(all).subspan(signature.inputs.size());
  }
  [[nodiscard]] bool is_overwritten(std::size_t input) const {
    return std::ranges::any_of(
        outputs(), [&](const nd::ConstView& output) { return arrays_overlap(all[input], output); });
  }
  [[nodiscard]] std::int64_t pixels() const { return axes.count(shape) * axes.item_shape(shape).samples(); }

  [[nodiscard]] Traffic traffic() const {
    Traffic traffic;
    for (const nd::ConstView& array : all)
      traffic.bytes += pixels() * array.shape.back() * size_of(array.dtype);
    for (std::size_t input = 0; input < signature.inputs.size(); ++input)
      traffic.in_place |= is_overwritten(input);
    return traffic;
  }

  std::vector<nd::ConstView> all;  ///< The inputs, and then the outputs.
  pipelines::Signature signature;
  nd::Extents shape;
  ItemAxes axes;
};

/// The items that one run of the plan takes.
std::int64_t items_together(const Call& call, const pipelines::Plan& plan, const PipelineArrays& arrays) {
  const bool needs_space = plan.arrays.size() > arrays.all.size() ||
                           arrays.all.front().memory != call.memory() ||
                           std::ranges::any_of(arrays.all, [&](const nd::ConstView& array) {
                             return !has_adjacent_samples(arrays.axes.item(array));
                           });
  std::int64_t most = call.on_gpu() ? max_grid_blocks : max_extent;
  for (const nd::ConstView& array : arrays.all) {
    const ConstBatch two =
        arrays.axes.items(array, 0, std::min<std::int64_t>(arrays.axes.run_length(arrays.all), 2));
    const std::int64_t samples = two.shape.samples();
    if (samples > call.overrides->max_span)
      fail("an image has {} samples, but the limit is {}", samples, call.overrides->max_span);
    most = std::min(most, call.overrides->max_span / std::max(samples, std::abs(two.item_stride)));
    if (needs_space) most = std::min(most, call.chunk_bytes(group_bytes) / (4 * samples));
  }
  return std::max<std::int64_t>(most, 1);
}

void run_groups(const Call& call, const Pipeline::Program& program,
                const Pipeline::Program::Compiled& compiled, PipelineArrays arrays,
                std::vector<double>& numbers) {
  const std::size_t inputs = arrays.signature.inputs.size();
  std::deque<Scratch> snapshots;
  for (std::size_t i = 0; i < inputs; ++i) {
    if (!arrays.is_overwritten(i)) continue;
    nd::ConstView& input = arrays.all[i];
    const Call beside = call.beside(input.memory);
    const Shape item = arrays.axes.item_shape(input.shape);
    void* const data =
        snapshots.emplace_back(beside, Shape{arrays.axes.count(input.shape), item.samples()}, input.dtype)
            .data();
    const nd::View copy(data, input.dtype, input.shape, nd::dense_strides(input.shape), input.memory);
    nd::copy(input, copy, {Device::automatic, call.threads, call.queue.stream, nullptr, call.cancel});
    input = copy;
  }

  const std::int64_t run = arrays.axes.run_length(arrays.all),
                     together = items_together(call, compiled.plan, arrays);
  for (std::int64_t first = 0, count = 0; first < arrays.axes.count(arrays.shape); first += count) {
    count = std::min(together, run - first % run);
    std::deque<StagedInput> staged_inputs;
    std::deque<StagedOutput> staged_outputs;
    std::vector<Batch> batches;
    for (const nd::ConstView& array : arrays.all) {
      const ConstBatch given = arrays.axes.items(array, first, count);
      const Needs needs{{}, Layout::adjacent, !is_indexable(given, call.overrides->max_span)};
      batches.push_back(batches.size() < inputs
                            ? staged_inputs.emplace_back(call, given, needs).view()
                            : staged_outputs.emplace_back(call, writable(given), needs).view());
    }
    run_plan(call, compiled.plan, program.filters, compiled.kernel, batches, numbers);
    for (const StagedOutput& output : staged_outputs) output.deliver(call);
  }
}

/// The numbers before any image is seen.
std::vector<double> first_numbers(const pipelines::Graph& graph, std::span<const double> parameters,
                                  std::int64_t pixels) {
  using pipelines::Node;
  std::vector<double> known(graph.nodes.size());
  std::ranges::transform(graph.nodes, known.begin(), [&](const Node& node) -> double {
    if (node.kind == Node::samples) return static_cast<double>(pixels * node.part);
    return pipelines::before_any_sample(node.op);
  });
  return evaluate(graph, parameters, known);
}

std::vector<double> number_outputs(const pipelines::Graph& graph, std::span<const double> parameters,
                                   std::vector<double> numbers) {
  numbers = evaluate(graph, parameters, std::move(numbers));
  std::vector<double> results;
  for (const pipelines::Port& output : graph.outputs) {
    if (!output.dtype) results.push_back(numbers[output.nodes.front()]);
  }
  return results;
}

}  // namespace

Pipeline::Pipeline(std::string text)
    : program_(as_operation("pipeline", [&] { return std::make_shared<const Program>(std::move(text)); })) {}

std::vector<Pipeline::Port> Pipeline::inputs() const {
  std::vector<Port> ports;
  for (const pipelines::Port& input : program_->graph.inputs)
    ports.push_back({input.name, input.dtype, input.channels});
  return ports;
}

std::vector<Pipeline::Port> Pipeline::outputs(const std::vector<int>& input_channels) const {
  return as_operation("pipeline", [&] {
    auto inputs = pipelines::Signature::declared(program_->graph, 1).inputs;
    if (!input_channels.empty()) inputs.resize(input_channels.size());
    for (std::size_t i = 0; i < input_channels.size(); ++i) inputs[i].channels = input_channels[i];
    const pipelines::Lowered lowered = lower(program_->graph, inputs);
    std::vector<Port> ports;
    for (const pipelines::Port& output : lowered.graph.outputs)
      ports.push_back({output.name, output.dtype, output.dtype ? lowered.channels(output) : 0});
    return ports;
  });
}

Pipeline::Parameters Pipeline::parameters() const {
  Parameters defaults;
  for (const pipelines::Parameter& parameter : program_->graph.parameters)
    defaults[parameter.name] = parameter.value;
  return defaults;
}

std::vector<double> Pipeline::run(const std::vector<nd::ConstView>& inputs,
                                  const std::vector<nd::View>& outputs, const Parameters& parameters,
                                  const Execution& execution) const {
  return as_operation("pipeline", [&] {
    const Program& program = *program_;
    const std::vector<double> values = program.parameter_values(parameters);
    const PipelineArrays arrays(program.graph, inputs, outputs);
    if (arrays.pixels() == 0) {
      const pipelines::Lowered lowered = lower(program.graph, arrays.signature.inputs);
      arrays.check_outputs(lowered);
      return number_outputs(lowered.graph, values, first_numbers(lowered.graph, values, 0));
    }
    const ConstView first = arrays.axes.item(arrays.all.front());
    for (const nd::ConstView& array : arrays.all) check_input(arrays.axes.item(array), "image");
    const double instructions = static_cast<double>(arrays.pixels() * first.shape.channels) *
                                rough_cost(program.graph, program.filters, evaluate(program.graph, values));
    const auto cost = [&](const Call& cpu, bool on_gpu) {
      return Cost{instructions * (on_gpu ? gpu_instruction_seconds : cpu_instruction_seconds / cpu.threads)};
    };
    return Executor::on_best_device(
        execution, first, arrays.traffic(), cost, Capture::allowed, [&](const Executor& executor) {
          for (const nd::ConstView& array : arrays.all)
            executor.check_beside_input(arrays.axes.item(array), "other array");
          Call call = executor.call();
          std::shared_ptr<const Program::Compiled> compiled;
          call.timed(&Report::startup_seconds,
                     [&] { compiled = program.compiled(call, arrays.signature, values); });
          const pipelines::Graph& graph = compiled->plan.lowered.graph;
          arrays.check_outputs(compiled->plan.lowered);
          call.threads = static_cast<int>(std::clamp<double>(
              instructions * cpu_instruction_seconds / least_thread_seconds, 1, call.threads));
          std::vector<double> numbers = first_numbers(graph, values, arrays.pixels());
          executor.timed([&] { run_groups(call.unreported(), program, *compiled, arrays, numbers); });
          if (call.report != nullptr) {
            call.report->method = "fused";
            const abi::Pass& pass = *std::ranges::max_element(
                compiled->plan.passes, {}, [](const abi::Pass& one) { return one.values.size(); });
            call.report->variant = fmt::format("{}/{}x{}/{} passes", name_of(call.target), pass.tile_width,
                                               pass.tile_height, compiled->plan.passes.size());
          }
          return number_outputs(graph, values, std::move(numbers));
        });
  });
}

}  // namespace halokit
