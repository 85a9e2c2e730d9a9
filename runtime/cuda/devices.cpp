#include <pthread.h>

#include <array>
#include <atomic>
#include <map>
#include <mutex>

#include "cuda/check.h"
#include "cuda/gpu.h"

namespace halokit::cuda {
namespace {

constexpr int oldest_capability = 75;
/// It brought allocations inside graphs, and `cuGraphInstantiateWithFlags`.
constexpr int oldest_driver = 11040;

/// Scratch memory that stays in the pool between calls, rather than going back to the driver.
cuuint64_t kept_scratch_bytes(const GpuInfo& gpu) { return gpu.memory_bytes / 32; }

std::atomic<bool> has_context{false};
std::atomic<bool> driver_started{false};
std::atomic<bool> forked_since{false};

[[maybe_unused]] const int notes_forks =
    pthread_atfork(nullptr, nullptr, [] { forked_since = driver_started.load(); });

constexpr const char* forked_problem =
    "this process was forked after CUDA had started; spawn it instead, or fork before the first use";

int attribute(CUdevice device, CUdevice_attribute which) {
  int value = 0;
  check(HALOKIT_DRIVER(cuDeviceGetAttribute, &value, which, device), "querying the GPU");
  return value;
}

GpuInfo query(CUdevice device) {
  std::array<char, 256> name{};
  std::size_t memory = 0;
  check(HALOKIT_DRIVER(cuDeviceGetName, name.data(), static_cast<int>(name.size()), device),
        "querying the GPU");
  check(HALOKIT_DRIVER(cuDeviceTotalMem, &memory, device), "querying the GPU");
  return {name.data(),
          10 * attribute(device, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR) +
              attribute(device, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR),
          attribute(device, CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT), static_cast<std::int64_t>(memory)};
}

std::string problem_with(CUdevice device, const GpuInfo& gpu) {
  if (gpu.capability < oldest_capability) {
    return fmt::format("the {} has compute capability {}.{}, but 7.5 or newer is needed", gpu.name,
                       gpu.capability / 10, gpu.capability % 10);
  }
  if (attribute(device, CU_DEVICE_ATTRIBUTE_COMPUTE_MODE) == CU_COMPUTEMODE_PROHIBITED)
    return fmt::format("the compute mode of the {} is set to prohibited", gpu.name);
  if (attribute(device, CU_DEVICE_ATTRIBUTE_MEMORY_POOLS_SUPPORTED) == 0)
    return fmt::format("the driver offers no memory pools on the {}", gpu.name);
  return {};
}

CudaInfo probe() try {
  if (driver_symbol("cuInit") == nullptr)
    return {{}, "no NVIDIA driver is installed (libcuda.so.1 was not found)"};
  driver_started = true;
  if (const int version = driver_version(); version < oldest_driver) {
    return {{},
            fmt::format("the NVIDIA driver is for CUDA {}.{}, but 11.4 or newer is needed", version / 1000,
                        version % 1000 / 10)};
  }
  const CUresult result = HALOKIT_DRIVER(cuInit, 0U);
  // The answer in a child whose parent used CUDA through another library.
  if (result == CUDA_ERROR_NOT_INITIALIZED)
    return {{}, fmt::format("{}, as in a process that was forked after CUDA had started", explain(result))};
  if (result != CUDA_SUCCESS) return {{}, explain(result)};
  int count = 0;
  check(HALOKIT_DRIVER(cuDeviceGetCount, &count), "counting GPUs");
  CudaInfo info;
  for (CUdevice device = 0; device < count; ++device) info.gpus.push_back(query(device));
  info.problem = info.gpus.empty() ? "there is no GPU" : problem_with(0, info.gpus.front());
  return info;
} catch (const Error& error) {
  return {{}, error.what()};
}

void require_gpus() {
  if (describe().gpus.empty()) fail(ErrorKind::device, "CUDA is not available: {}", describe().problem);
}

Gpu start(CUdevice device) {
  Gpu gpu;
  gpu.info = describe().gpus.at(device);
  if (const std::string problem = problem_with(device, gpu.info); !problem.empty())
    fail(ErrorKind::device, "CUDA is not available: {}", problem);
  gpu.shared_bytes = attribute(device, CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN);

  CUcontext context = nullptr;
  check(HALOKIT_DRIVER(cuDevicePrimaryCtxRetain, &context, device), "starting");
  gpu.context = context;
  const CurrentGpu current(gpu);

  // A pool of our own, so that the threshold of the application's pool stays as it is.
  CUmemPoolProps properties{};
  properties.allocType = CU_MEM_ALLOCATION_TYPE_PINNED;
  properties.location.type = CU_MEM_LOCATION_TYPE_DEVICE;
  properties.location.id = device;
  CUmemoryPool pool = nullptr;
  cuuint64_t threshold = kept_scratch_bytes(gpu.info);
  check(HALOKIT_DRIVER(cuMemPoolCreate, &pool, &properties), "creating a memory pool");
  check(HALOKIT_DRIVER(cuMemPoolSetAttribute, pool, CU_MEMPOOL_ATTR_RELEASE_THRESHOLD, &threshold),
        "creating a memory pool");
  // Otherwise one stream may be made to wait for memory that another has yet to free.
  int allowed = 0;
  check(HALOKIT_DRIVER(cuMemPoolSetAttribute, pool, CU_MEMPOOL_ATTR_REUSE_ALLOW_INTERNAL_DEPENDENCIES,
                       &allowed),
        "creating a memory pool");
  gpu.scratch_pool = pool;
  gpu.upload_stream = create_stream();
  has_context = true;
  return gpu;
}

/// Starting a GPU takes too long for the process-wide lock. A forked child never gets here.
struct Started {
  std::mutex mutex;
  std::map<CUdevice, Gpu> gpus;
};

Started& started_so_far() {
  return process_wide([] { return Started(); });
}

const Gpu& gpu_numbered(CUdevice device) {
  auto& [mutex, gpus] = started_so_far();
  const std::lock_guard lock(mutex);
  auto found = gpus.find(device);
  if (found == gpus.end()) found = gpus.emplace(device, start(device)).first;
  return found->second;
}

}  // namespace

bool is_forked_child() { return forked_since; }

int driver_version() {
  int version = 0;
  check(HALOKIT_DRIVER(cuDriverGetVersion, &version), "querying the driver");
  return version;
}

const CudaInfo& describe() {
  if (is_forked_child()) return process_wide([] { return CudaInfo{{}, forked_problem}; });
  return process_wide([] { return probe(); });
}

bool started() { return has_context; }

const Gpu& default_gpu() {
  require_gpus();
  CUcontext context = nullptr;
  CUdevice device = 0;
  check(HALOKIT_DRIVER(cuCtxGetCurrent, &context), "finding the current GPU");
  if (context != nullptr) check(HALOKIT_DRIVER(cuCtxGetDevice, &device), "finding the current GPU");
  return gpu_numbered(device);
}

const Gpu& gpu_holding(const void* device_memory) {
  require_gpus();
  int device = 0;
  const auto address = reinterpret_cast<CUdeviceptr>(device_memory);
  if (HALOKIT_DRIVER(cuPointerGetAttribute, &device, CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL, address) !=
      CUDA_SUCCESS) {
    fail("a view is marked as CUDA memory, but no GPU holds address {}", device_memory);
  }
  return gpu_numbered(device);
}

std::vector<const Gpu*> started_gpus() {
  std::vector<const Gpu*> all;
  if (is_forked_child()) return all;
  const std::lock_guard lock(started_so_far().mutex);
  for (const auto& [number, gpu] : started_so_far().gpus) all.push_back(&gpu);
  return all;
}

CurrentGpu::CurrentGpu(const Gpu& gpu) {
  CUcontext current = nullptr;
  HALOKIT_DRIVER(cuCtxGetCurrent, &current);
  pushed_ = current != gpu.context;
  if (pushed_)
    check(HALOKIT_DRIVER(cuCtxPushCurrent, static_cast<CUcontext>(gpu.context)), "entering the context");
  CUstreamCaptureMode mode = CU_STREAM_CAPTURE_MODE_RELAXED;
  HALOKIT_DRIVER(cuThreadExchangeStreamCaptureMode, &mode);
  capture_mode_ = mode;
}

CurrentGpu::~CurrentGpu() {
  auto mode = static_cast<CUstreamCaptureMode>(capture_mode_);
  HALOKIT_DRIVER(cuThreadExchangeStreamCaptureMode, &mode);
  CUcontext left = nullptr;
  if (pushed_) HALOKIT_DRIVER(cuCtxPopCurrent, &left);
}

}  // namespace halokit::cuda
