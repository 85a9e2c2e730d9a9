#include "bench/stack.h"

#include <fmt/core.h>

#include <memory>

#include "core/views.h"

namespace halokit::bench {

Job prepare_stack(const Stack& stack, Device device) {
  const auto [rows, columns, channels] = stack.image;
  const Shape tall{stack.images * rows, columns, channels};
  const auto in = std::make_shared<Array>(random_array(tall, stack.dtype, memory_of(device)));
  const auto out = std::make_shared<Array>(tall, stack.dtype, memory_of(device));
  const nd::Extents shape{stack.images, rows, columns, channels};
  const auto as_stack = [=](Array& array) {
    return nd::View(array.data(), stack.dtype, shape, nd::dense_strides(shape), memory_of(device));
  };
  return {fmt::format("{} of {} {}", stack.images, describe(stack.image), name_of(stack.dtype)),
          [in, out, from = nd::ConstView(as_stack(*in)), to = as_stack(*out),
           run = stack.run](const Execution& execution) { run(from, to, execution); },
          2 * dense_bytes(tall, stack.dtype)};
}

decltype(Stack::run) random_filter(std::int64_t side) {
  const auto kernel = std::make_shared<Array>(random_array({side, side}, DType::float32, Memory::host));
  return [kernel](const auto& in, const auto& out, const Execution& execution) {
    nd::convolve(in, kernel->view(), out, {}, {}, execution);
  };
}

decltype(Stack::run) rotation(Interpolation interpolation) {
  return [=](const auto& in, const auto& out, const Execution& execution) {
    nd::rotate(in, 37, out, {}, {interpolation}, execution);
  };
}

}  // namespace halokit::bench
