#include "ops/pipeline/launch.h"

#include <deque>

#include "exec/launch.h"

namespace halokit::pipelines {

Shape tile_for(const Call& call, const abi::Pass& pass, Shape image, std::int64_t items) {
  const Shape most{pass.tile_height, pass.tile_width};
  return call.on_gpu() ? most : cpu_tile(most, first_halo_rows(pass), image, ceil_div(call.threads, items));
}

void launch_pass(const Call& call, const Variant<Specialized::Function>& kernel, const abi::Pass& pass,
                 const PassCall& arguments) {
  Launch context(call, kernel);
  void* user_context = &context;
  // The function takes the address of each scalar, and each buffer itself.
  std::vector<void*> addresses{&user_context};
  std::deque<Buffer> buffers;
  const auto add_buffer = [&](const ConstBatch& batch, std::int64_t channels) {
    const std::int64_t columns = batch.shape.columns * batch.shape.channels / channels;
    const std::initializer_list<Buffer::Dimension> dimensions{{channels, 1},
                                                              {columns, channels},
                                                              dimension(batch.shape.rows, batch.strides.row),
                                                              dimension(batch.items, batch.item_stride)};
    addresses.push_back(static_cast<halide_buffer_t*>(
        buffers.emplace_back(batch.data, batch.dtype, batch.memory, dimensions)));
  };

  for (std::size_t i = 0; i < pass.inputs.size(); ++i)
    add_buffer(arguments.inputs[i], pass.inputs[i].channels);
  std::vector<double> wide = arguments.scalars;
  std::vector<float> narrow(wide.begin(), wide.end());
  for (const abi::Value& value : pass.values) {
    if (value.op == Op::scalar)
      addresses.push_back(value.wide ? static_cast<void*>(&wide[value.index]) : &narrow[value.index]);
  }
  int zero = 0;
  float jitter = arguments.jitter;
  std::array<int, 4> sizes{static_cast<int>(arguments.size.columns), static_cast<int>(arguments.size.rows),
                           static_cast<int>(arguments.tile.columns), static_cast<int>(arguments.tile.rows)};
  addresses.insert(addresses.end(), {&zero, &jitter});
  for (int& size : sizes) addresses.push_back(&size);
  for (std::size_t i = 0; i < pass.outputs.size(); ++i)
    add_buffer(arguments.outputs[i], pass.outputs[i].channels);
  context.check(reinterpret_cast<int (*)(void**)>(kernel.function)(addresses.data()));
}

}  // namespace halokit::pipelines
