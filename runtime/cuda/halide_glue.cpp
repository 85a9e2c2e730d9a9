// Joins Halide's CUDA runtime to the caller's context and stream, and lifts two limits that it imposes:
// 64 registers a thread and 48 KB of shared memory a block.

#include "private_runtime.h"
// That renames what the next one declares, so it comes first.
#include <HalideRuntimeCuda.h>

#include <bit>
#include <cstdlib>
#include <string_view>
#include <utility>

#include "cuda/driver.h"
#include "cuda/gpu.h"

namespace halokit::cuda {
namespace {

// The driver's functions get no `user_context`, but a pipeline calls them on the thread that launched it.
// These hold what its call said, for as long as that launch lasts.
thread_local Queue current_queue;
thread_local const VariantInfo* current_variant = nullptr;

schedules::LaunchKnobs launch_knobs() { return current_variant->read_knobs<schedules::LaunchKnobs>(); }

CUresult load_module(CUmodule* module, const void* ptx, unsigned /*option_count*/, CUjit_option* /*options*/,
                     void** /*values*/) {
  const bool forces_ptx = std::getenv("HALOKIT_FORCE_PTX") != nullptr;
  for (const Cubin& cubin : current_variant->cubins) {
    // A driver older than the toolkit refuses the cubin, but can still compile the PTX.
    if (!forces_ptx && cubin.major == current_queue.gpu->info.capability / 10 &&
        HALOKIT_DRIVER(cuModuleLoadData, module, cubin.image) == CUDA_SUCCESS) {
      return CUDA_SUCCESS;
    }
  }
  // As for the cubins, there is a limit only where the table states one. Told that it may have 255 registers,
  // the compiler takes more than a large block can get.
  const int limit = launch_knobs().registers;
  CUjit_option option = CU_JIT_MAX_REGISTERS;
  void* registers = std::bit_cast<void*>(std::intptr_t{limit});
  return HALOKIT_DRIVER(cuModuleLoadDataEx, module, ptx, limit < schedules::LaunchKnobs().registers ? 1U : 0U,
                        &option, &registers);
}

/// Halide unloads at exit, when the driver may be gone. The context takes its modules with it.
CUresult keep_module(CUmodule /*module*/) { return CUDA_SUCCESS; }

/// A kernel is launched under a `CurrentGpu`, so Halide need not enter the context again.
CUresult stay_in_context(void* /*context*/) { return CUDA_SUCCESS; }

/// Halide looks a function up by name at every launch. Modules are never unloaded, so the last answer holds.
CUresult find_function(CUfunction* function, CUmodule module, const char* name) {
  thread_local std::pair<CUmodule, const char*> asked;
  thread_local CUfunction found = nullptr;
  if (asked != std::pair(module, name)) {
    const CUresult result = HALOKIT_DRIVER(cuModuleGetFunction, function, module, name);
    if (result != CUDA_SUCCESS) return result;
    asked = {module, name};
    found = *function;
  }
  *function = found;
  return CUDA_SUCCESS;
}

CUresult launch_kernel(CUfunction function, unsigned grid_x, unsigned grid_y, unsigned grid_z,
                       unsigned block_x, unsigned block_y, unsigned block_z, unsigned shared_bytes,
                       CUstream stream, void** arguments, void** extra) {
  if (shared_bytes > 48 * 1024) {
    const int allowed = 1024 * launch_knobs().shared_kib;
    const CUresult result = HALOKIT_DRIVER(cuFuncSetAttribute, function,
                                           CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES, allowed);
    if (result != CUDA_SUCCESS) return result;
  }
  return HALOKIT_DRIVER(cuLaunchKernel, function, grid_x, grid_y, grid_z, block_x, block_y, block_z,
                        shared_bytes, stream, arguments, extra);
}

bool install_handlers() {
  // Also called at exit, outside any kernel.
  halide_set_cuda_acquire_context([](void*, void** context, bool) {
    *context = current_variant != nullptr ? current_queue.gpu->context : nullptr;
    return current_variant != nullptr ? 0 : static_cast<int>(halide_error_code_gpu_device_error);
  });
  halide_set_cuda_release_context([](void*) { return 0; });
  halide_set_cuda_get_stream([](void*, void*, void** stream) {
    *stream = current_queue.stream;
    return 0;
  });
  return true;
}

}  // namespace

void begin_kernel(Queue queue, const VariantInfo& variant) {
  process_wide([] { return install_handlers(); });
  current_queue = queue;
  current_variant = &variant;
}

void end_kernel() noexcept { current_variant = nullptr; }

const halide_device_interface_t* halide_interface() { return halide_cuda_device_interface(); }

}  // namespace halokit::cuda

/// Replaces the weak definition through which Halide's runtime finds the driver's functions.
extern "C" void* halide_cuda_get_symbol(void* /*user_context*/, const char* symbol) {
  using namespace halokit::cuda;
  const std::string_view name = symbol;
  if (name == "cuModuleLoadDataEx") return reinterpret_cast<void*>(load_module);
  if (name == "cuModuleUnload") return reinterpret_cast<void*>(keep_module);
  if (name.starts_with("cuCtxPushCurrent") || name.starts_with("cuCtxPopCurrent"))
    return reinterpret_cast<void*>(stay_in_context);
  if (name == "cuModuleGetFunction") return reinterpret_cast<void*>(find_function);
  if (name == "cuLaunchKernel") return reinterpret_cast<void*>(launch_kernel);
  return driver_symbol(symbol);
}
