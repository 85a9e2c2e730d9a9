#include "ops/pipeline/check.h"

#include <cmath>
#include <deque>
#include <random>

#include "core/dtypes.h"
#include "exec/convert.h"
#include "exec/staging.h"

namespace halokit::pipelines {
namespace {

constexpr std::int64_t checked_items = 2;

/// Dense images in the memory of a call.
class Images {
 public:
  Images(const Call& call, Shape shape, DType dtype)
      : call_(call),
        memory_(call, {checked_items, shape.samples()}, dtype),
        batch_(dense_view(memory_.data(), shape, dtype, call.memory()), checked_items, shape.samples()) {}

  [[nodiscard]] const Batch& batch() const { return batch_; }

  template <class Draw>
  void fill(Draw draw) {
    std::vector<double> samples(memory_.view().shape.samples());
    std::ranges::generate(samples, draw);
    convert(call_, view(samples.data(), memory_.view().shape), memory_.view());
  }
  [[nodiscard]] std::vector<double> fetch() const {
    std::vector<double> samples(memory_.view().shape.samples());
    convert(call_, memory_.view(), view(samples.data(), memory_.view().shape));
    return samples;
  }

 private:
  Call call_;
  Scratch memory_;
  Batch batch_;
};

/// For each output, all its samples. The inputs are the same each time.
std::vector<std::vector<double>> outputs_of(const Call& call, const Variant<Specialized::Function>& kernel,
                                            const abi::Pass& pass, PassCall arguments) {
  std::deque<Images> inputs, outputs;
  const auto add = [&](std::deque<Images>& list, Shape size, const abi::Image& image) -> Images& {
    return list.emplace_back(call, Shape{size.rows, size.columns, image.channels},
                             static_cast<DType>(image.type));
  };
  std::minstd_rand engine;
  for (const abi::Image& input : pass.inputs) {
    const double most = is_float(static_cast<DType>(input.type)) ? 1 : 255;
    add(inputs, arguments.size, input).fill([&] {
      return most * static_cast<double>(engine() % 4096) / 4096;
    });
    arguments.inputs.emplace_back(inputs.back().batch());
  }
  for (const abi::Image& output : pass.outputs) {
    // An output that a kernel skips must not hold the right value by chance.
    add(outputs, pass.reductions.empty() ? arguments.size : tiles_of(arguments.size, arguments.tile), output)
        .fill([] { return 77; });
    arguments.outputs.push_back(outputs.back().batch());
  }
  launch_pass(call, kernel, pass, arguments);
  std::vector<std::vector<double>> samples(outputs.size());
  std::ranges::transform(outputs, samples.begin(), &Images::fetch);
  return samples;
}

std::string check_pass(const Call& call, const Specialized& kernel, const abi::Pass& pass,
                       const Plan::Fused& step, const std::vector<double>& numbers,
                       std::optional<Shape> size) {
  PassCall arguments;
  for (const int node : step.scalars) arguments.scalars.push_back(numbers[node]);
  // A CPU's tiles may be smaller than the pass allows. With three each way, one is inner and some are
  // partial.
  arguments.tile = call.on_gpu() ? Shape{pass.tile_height, pass.tile_width}
                                 : Shape{std::min(pass.tile_height, 24), std::min(pass.tile_width, 64)};
  const abi::Stage first = pass.stages.empty() ? abi::Stage{} : pass.stages.front();
  const auto past_two_tiles = [](std::int64_t tile, int halo, int spacing) {
    const std::int64_t side = (ceil_div(2 * tile, spacing) + halo + 3) * spacing;
    return side % tile != 0 ? side : side + spacing;
  };
  arguments.size = {past_two_tiles(arguments.tile.rows, first.halo_y, 1),
                    past_two_tiles(arguments.tile.columns, first.halo_x, pass.spacing)};
  if (size) arguments.size = {size->rows, size->columns * pass.spacing};
  const auto actual = outputs_of(call, kernel.passes.at(step.pass), pass, arguments);

  constexpr float jitter = 0x1p-19F;
  const auto defined = [&](float share) {
    arguments.jitter = share;
    return outputs_of(call.on_host(), kernel.definitions.at(step.pass), pass, arguments);
  };
  const auto expected = defined(0), above = defined(jitter), below = defined(-jitter);
  for (std::size_t k = 0; k < actual.size(); ++k) {
    const bool is_total = !pass.reductions.empty() && pass.reductions[k] == Op::add;
    double largest = 0;
    for (const double value : expected[k])
      largest = std::isfinite(value) ? std::max(largest, std::abs(value)) : largest;
    // Tiles are summed in another order, and a sum near 0 may have had large terms.
    const double least_allowed = is_total ? 1e-3 * std::max(largest, 1.0) : 1e-6 * largest;
    for (std::size_t i = 0; i < actual[k].size(); ++i) {
      const double found = actual[k][i], wanted = expected[k][i];
      const double spread = std::abs(above[k][i] - wanted) + std::abs(below[k][i] - wanted);
      const bool rounding_decides = std::isnan(above[k][i]) != std::isnan(below[k][i]) || std::isinf(spread);
      if (rounding_decides || found == wanted || (!std::isfinite(found) && !std::isfinite(wanted)) ||
          std::abs(found - wanted) <= 4 * spread + least_allowed + 0x1p-120)
        continue;
      return fmt::format("sample {} of output {} of pass {} is {:.7g}, but should be {:.7g}", i, k, step.pass,
                         found, wanted);
    }
  }
  return {};
}

std::string check_steps(const Call& call, const Plan& plan, const std::vector<Plan::Step>& steps,
                        const Specialized& kernel, const std::vector<double>& numbers,
                        std::optional<Shape> size) {
  std::string wrong;
  for (auto step = steps.begin(); step != steps.end() && wrong.empty(); ++step) {
    if (const auto* const fused = std::get_if<Plan::Fused>(&*step)) {
      wrong = check_pass(call, kernel, plan.passes[fused->pass], *fused, numbers, size);
    } else if (const auto* const repeat = std::get_if<Plan::Repeat>(&*step)) {
      wrong = check_steps(call, plan, repeat->once, kernel, numbers, size);
      if (wrong.empty()) wrong = check_steps(call, plan, repeat->deep, kernel, numbers, size);
    }
  }
  return wrong;
}

}  // namespace

std::string first_wrong_output(const Call& call, const Plan& plan, const Specialized& kernel,
                               const std::vector<double>& numbers, std::optional<Shape> size) {
  return check_steps(call.unreported(), plan, plan.steps, kernel, numbers, size);
}

}  // namespace halokit::pipelines
