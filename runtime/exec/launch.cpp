#include "exec/launch.h"

#include <algorithm>
#include <atomic>

#include "core/dtypes.h"
#include "core/host_memory.h"
#include "core/process_wide.h"
#include "generators/common/abi.h"
#include "halokit/border.h"

namespace halokit {
namespace {

static_assert(abi::sample_uint8 == int(DType::uint8) && abi::sample_uint16 == int(DType::uint16) &&
              abi::sample_int16 == int(DType::int16) && abi::sample_float32 == int(DType::float32) &&
              abi::sample_float64 == int(DType::float64));
static_assert(abi::border_constant == int(Border::constant) && abi::border_nearest == int(Border::nearest) &&
              abi::border_reflect == int(Border::reflect) && abi::border_mirror == int(Border::mirror) &&
              abi::border_wrap == int(Border::wrap));

int run_parallel_loop(void* context, halide_task_t task, int min, int count, std::uint8_t* closure) {
  const Call& call = static_cast<Launch*>(context)->call();
  std::atomic<int> failure{0};
  try {
    call.parallel_for(count, call.threads, [&](std::int64_t index) {
      const int status = task(context, min + static_cast<int>(index), closure);
      if (status != 0) failure = status;
    });
  } catch (const Error&) {
    // No exception may pass through a kernel. `Launch::check` finds the cancellation again.
    return halide_error_code_generic_error;
  } catch (const std::bad_alloc&) {
    return halide_error_code_out_of_memory;
  }
  return failure;
}

/// Halide's own handlers abort on an error, and size their thread pool without regard to quotas.
bool install_handlers() {
  halide_set_error_handler([](void* context, const char* message) {
    if (context != nullptr) static_cast<Launch*>(context)->record_error(message);
  });
  halide_set_custom_do_par_for(run_parallel_loop);
  halide_set_custom_malloc([](void*, std::size_t bytes) { return borrow_host(bytes); });
  halide_set_custom_free([](void*, void* memory) { return_host(memory); });
  return true;
}

}  // namespace

Buffer::Buffer(const void* data, DType dtype, Memory memory, std::initializer_list<Dimension> dimensions) {
  std::transform(dimensions.begin(), dimensions.end(), dimensions_.begin(), [](Dimension dimension) {
    return halide_dimension_t(0, static_cast<std::int32_t>(dimension.extent),
                              static_cast<std::int32_t>(dimension.stride));
  });
  buffer_.dim = dimensions_.data();
  buffer_.dimensions = static_cast<int>(dimensions.size());
  buffer_.type = visit_dtype(dtype, [](auto sample) { return halide_type_of<decltype(sample)>(); });
  if (memory == Memory::host) {
    buffer_.host = static_cast<std::uint8_t*>(const_cast<void*>(data));
  } else {
    buffer_.device = reinterpret_cast<std::uint64_t>(data);
    buffer_.device_interface = cuda::halide_interface();
  }
}

Buffer::Buffer(const ConstView& view, DType dtype)
    : Buffer(view.data, dtype, view.memory,
             {{view.shape.columns * view.shape.channels, sample_stride(view)},
              {view.shape.rows, view.shape.rows > 1 ? view.strides.row : 0}}) {}

Buffer Buffer::of(const ConstBatch& batch, DType dtype) {
  return {batch.data,
          dtype,
          batch.memory,
          {{batch.shape.columns * batch.shape.channels, sample_stride(batch)},
           {batch.shape.rows, batch.shape.rows > 1 ? batch.strides.row : 0},
           {batch.items, batch.items > 1 ? batch.item_stride : 0}}};
}

Buffer Buffer::of_volumes(const ConstBatch& volumes, DType dtype) {
  const auto outer = [](std::int64_t extent, std::int64_t stride) {
    return Dimension{extent, extent > 1 ? stride : 0};
  };
  return {volumes.data,
          dtype,
          volumes.memory,
          {{volumes.shape.channels, 1},
           outer(volumes.shape.columns, volumes.strides.column),
           outer(volumes.shape.rows, volumes.strides.row),
           outer(volumes.items, volumes.item_stride)}};
}

Buffer Buffer::of_indices(const ConstView& row) { return {row, halide_type_of<std::int32_t>()}; }

Buffer Buffer::unused(DType dtype, std::initializer_list<Dimension> dimensions) {
  // Halide takes it for an output of the host, whatever the target, and asks only for an address.
  static constexpr double anywhere = 0;
  return {&anywhere, dtype, Memory::host, dimensions};
}

Launch::Launch(const Call& call, const VariantInfo& variant) : call_(call), variant_(variant) {
  check_cancelled(call.cancel);
  process_wide([] { return install_handlers(); });
  if (variant.target == Target::cuda) cuda::begin_kernel(call.queue, variant);
}

Launch::~Launch() {
  if (variant_.target == Target::cuda) cuda::end_kernel();
}

void Launch::record_error(const char* message) {
  const std::lock_guard lock(mutex_);
  if (!error_.empty()) return;
  error_ = message;
  error_.erase(std::min(error_.find('\n'), error_.size()));
}

void Launch::check(int status) const {
  if (status == 0) return;
  check_cancelled(call_.cancel);
  if (status == halide_error_code_out_of_memory || status == halide_error_code_device_malloc_failed)
    fail(ErrorKind::out_of_memory, "out of memory in kernel {}", variant_.name);
  fail(variant_.target == Target::cuda ? ErrorKind::device : ErrorKind::invalid_input,
       "kernel {} failed with status {}: {}", variant_.name, status, error_);
}

}  // namespace halokit
