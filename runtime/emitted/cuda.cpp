// The driver is loaded at the first call. Its few functions are called by their names, so that emitting needs
// no header of CUDA's.

#include <HalideRuntimeCuda.h>
#include <dlfcn.h>
#include <pthread.h>

#include <bit>

#include "core/views.h"
#include "emitted/device.h"
#include "emitted/kernel.h"

namespace halokit::emitted {
namespace {

// From cuda.h.
constexpr int pointer_device_ordinal = 9;
constexpr int device_capability_major = 75;
constexpr int function_max_dynamic_shared_bytes = 8;
constexpr int pool_release_threshold = 4;
constexpr int memory_type_unified = 4;

struct PoolProperties {
  int allocation_type = 1;  ///< Pinned.
  int handle_types = 0;
  int location_type = 1;  ///< A device.
  int device = 0;
  char reserved[72] = {};
};

struct RowCopy {
  struct Side {
    std::size_t x = 0, y = 0;
    int memory_type = memory_type_unified;
    void *host = nullptr, *address = nullptr, *array = nullptr;
    std::size_t pitch = 0;
  } from, to;
  std::size_t row_bytes, rows;
};

pthread_mutex_t setup_mutex = PTHREAD_MUTEX_INITIALIZER;
void* library = nullptr;
PerGpu contexts, pools;

/// Returns the handle, after `make` has set it if it is null.
template <class Make>
void* once(void*& handle, const Make& make) {
  pthread_mutex_lock(&setup_mutex);
  if (handle == nullptr) make(&handle);
  void* const made = handle;
  pthread_mutex_unlock(&setup_mutex);
  return made;
}

/// Returns the driver's status, which is 0 for success.
template <class... Arguments>
int try_driver(const char* function, Arguments... arguments) {
  constexpr int not_found = 500;
  void* const address = dlsym(library, function);
  return address == nullptr ? not_found : reinterpret_cast<int (*)(Arguments...)>(address)(arguments...);
}

template <class... Arguments>
void driver(Run& run, const char* function, Arguments... arguments) {
  const int status = run.ok() ? try_driver(function, arguments...) : 0;
  if (status == 0) return;
  const char* text = nullptr;
  try_driver("cuGetErrorString", status, &text);
  run.fail("%s failed: %s", function, text != nullptr ? text : "an unknown error");
}

int device_of(Run& run, int gpu) {
  int device = 0;
  driver(run, "cuDeviceGet", &device, gpu);
  return device;
}

void* module_of(Run& run, const char* ptx) {
  return once(run.kernel->modules[run.gpu], [&](void** module) {
    int major = 0;
    driver(run, "cuDeviceGetAttribute", &major, device_capability_major, device_of(run, run.gpu));
    const char* const cubin = major == 8 || major == 9 ? run.kernel->cubins[major - 8] : nullptr;
    // An older driver, or a Jetson's, refuses the cubin, but can still compile the PTX.
    if (cubin == nullptr || *cubin == 0 || try_driver("cuModuleLoadData", module, cubin) != 0)
      driver(run, "cuModuleLoadData", module, ptx);
  });
}

}  // namespace

void enter_device(Run& run, const char* what, const void* data) {
  if (once(library, [](void** handle) { *handle = dlopen("libcuda.so.1", RTLD_NOW); }) == nullptr)
    return run.fail("the CUDA driver, libcuda.so.1, cannot be loaded");
  if (run.gpu < 0) driver(run, "cuInit", 0U);
  int gpu = -1;
  if (!run.ok() || try_driver("cuPointerGetAttribute", &gpu, pointer_device_ordinal, data) != 0)
    return run.fail("%s is not device memory", what);
  if (run.gpu >= 0 && gpu != run.gpu)
    run.fail("%s is on GPU %d, but the images before it on GPU %d", what, gpu, run.gpu);
  if (gpu < 0 || gpu >= std::ssize(contexts))
    run.fail("%s is on GPU %d, but the limit is %zu GPUs", what, gpu, std::size(contexts));
  if (!run.ok() || run.gpu >= 0) return;
  driver(run, "cuCtxPushCurrent_v2", once(contexts[gpu], [&](void** context) {
           driver(run, "cuDevicePrimaryCtxRetain", context, device_of(run, gpu));
         }));
  if (run.ok()) run.gpu = gpu;
}

void leave_device(Run& run) {
  void* context = nullptr;
  if (run.gpu >= 0) try_driver("cuCtxPopCurrent_v2", &context);
}

// The device's own pool would hand its memory back whenever the stream is waited for.
void* borrow_memory(Run& run, std::int64_t bytes) {
  void* const pool = once(pools[run.gpu], [&](void** made) {
    const PoolProperties properties{.device = run.gpu};
    const std::uint64_t all = UINT64_MAX;
    driver(run, "cuMemPoolCreate", made, &properties);
    driver(run, "cuMemPoolSetAttribute", *made, pool_release_threshold, &all);
  });
  void* memory = nullptr;
  driver(run, "cuMemAllocFromPoolAsync", &memory, bytes, pool, run.stream);
  return memory;
}

void return_memory(Run& run, void* memory) { try_driver("cuMemFreeAsync", memory, run.stream); }

void copy_rows(Run& run, const View& from, const View& to) {
  const std::int64_t size = size_of(from.dtype), bytes = from.shape.columns * from.shape.channels * size;
  const auto is_pitch = [&](const View& view) {
    return view.strides.row > 0 && view.strides.row * size <= INT32_MAX;
  };
  if (from.shape.rows > 1 && is_pitch(from) && is_pitch(to)) {
    const auto side = [&](const View& view) {
      return RowCopy::Side{.address = view.data, .pitch = static_cast<std::size_t>(view.strides.row * size)};
    };
    const RowCopy copy{side(from), side(to), static_cast<std::size_t>(bytes),
                       static_cast<std::size_t>(from.shape.rows)};
    driver(run, "cuMemcpy2DAsync_v2", &copy, run.stream);
  } else {
    for (std::int64_t y = 0; y < from.shape.rows; ++y)
      driver(run, "cuMemcpyAsync", crop_rows(to, y, 1).data, crop_rows(from, y, 1).data, bytes, run.stream);
  }
  if (to.memory == Memory::host) driver(run, "cuStreamSynchronize", run.stream);
}

const void* on_device(Run& run, Constants& constants) {
  if (!run.ok()) return nullptr;
  return once(constants.copies[run.gpu], [&](void** kept) {
    void* copy = nullptr;
    driver(run, "cuMemAlloc_v2", &copy, constants.bytes);
    driver(run, "cuMemcpyAsync", copy, constants.data, constants.bytes, run.stream);
    // Calls on other streams read it too.
    driver(run, "cuStreamSynchronize", run.stream);
    if (run.ok()) *kept = copy;
  });
}

}  // namespace halokit::emitted

// What Halide's kernels call. Their context is the run, and their state is their PTX.

using halokit::emitted::Run;

const halide_device_interface_t* halide_cuda_device_interface() { return nullptr; }

int halide_copy_to_device(void* /*context*/, halide_buffer_t* /*buffer*/,
                          const halide_device_interface_t* /*device*/) {
  return 0;
}

int halide_cuda_initialize_kernels(void* /*context*/, void** state, const char* ptx, int /*size*/) {
  *state = const_cast<char*>(ptx);
  return 0;
}

void halide_cuda_finalize_kernels(void* /*context*/, void* /*state*/) {}

int halide_cuda_run(void* context, void* state, const char* name, int blocks_x, int blocks_y, int blocks_z,
                    int threads_x, int threads_y, int threads_z, int shared_bytes, std::size_t sizes[],
                    void* arguments[], std::int8_t is_buffer[]) {
  using namespace halokit::emitted;
  Run& run = *static_cast<Run*>(context);
  for (int i = 0; sizes[i] != 0; ++i) {
    if (is_buffer[i] != 0) arguments[i] = &static_cast<halide_buffer_t*>(arguments[i])->device;
  }
  void* function = nullptr;
  driver(run, "cuModuleGetFunction", &function, module_of(run, static_cast<const char*>(state)), name);
  if (shared_bytes > 48 * 1024)
    driver(run, "cuFuncSetAttribute", function, function_max_dynamic_shared_bytes,
           1024 * run.kernel->shared_kib);
  driver(run, "cuLaunchKernel", function, blocks_x, blocks_y, blocks_z, threads_x, threads_y, threads_z,
         shared_bytes, run.stream, arguments, nullptr);
  return run.ok() ? 0 : halide_error_code_gpu_device_error;
}
