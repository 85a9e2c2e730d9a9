#include "emitted/kernel.h"

#include "core/dtypes.h"

namespace halokit::emitted {

Buffer::Buffer(Run& run, const View& image, DType dtype, std::initializer_list<Axis> axes) {
  if (!fits_kernel(image))
    run.fail("the rows of an image span over %d samples, which is the limit", INT32_MAX);
  for (const Axis axis : axes)
    dimensions[described.dimensions++] = {0, static_cast<std::int32_t>(axis.extent),
                                          static_cast<std::int32_t>(axis.stride)};
  described.dim = dimensions;
  described.type = visit_dtype(dtype, [](auto sample) { return halide_type_of<decltype(sample)>(); });
  if (image.memory == Memory::host) described.host = static_cast<std::uint8_t*>(image.data);
  if (image.memory == Memory::cuda) described.device = reinterpret_cast<std::uint64_t>(image.data);
}

void launch_with(Run& run, Kernel& kernel, void** arguments) {
  if (!run.ok()) return;
  run.kernel = &kernel;
  const int status = kernel.function(arguments);
  if (status == halide_error_code_out_of_memory) run.fail("out of memory");
  if (status != 0) run.fail("a kernel failed with status %d", status);
}

}  // namespace halokit::emitted

int halide_error_out_of_memory(void* /*context*/) { return halide_error_code_out_of_memory; }
