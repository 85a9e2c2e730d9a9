#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "core/variant.h"
#include "halokit/machine.h"

struct halide_device_interface_t;

/// All that the rest of the runtime knows of CUDA. Nothing touches the driver until one of these is called.
/// Functions that take a `Queue` need its GPU to be current.
namespace halokit::cuda {

/// A GPU whose primary context is retained for the life of the process.
struct Gpu {
  void* context = nullptr;
  void* scratch_pool = nullptr;
  void* upload_stream = nullptr;
  GpuInfo info;
  int shared_bytes = 0;  ///< The most that a block can have.
};

struct Queue {
  const Gpu* gpu = nullptr;
  void* stream = nullptr;
};

const CudaInfo& describe();

/// Whether a context has been made, so that start-up is already paid.
bool started();

/// The GPU of the calling thread's context, or the first.
const Gpu& default_gpu();
const Gpu& gpu_holding(const void* device_memory);
std::vector<const Gpu*> started_gpus();

/// Makes a GPU current. Meanwhile this thread may also allocate, and wait for streams of its own, without
/// ruining a graph that the program is capturing.
class CurrentGpu {
 public:
  explicit CurrentGpu(const Gpu& gpu);
  ~CurrentGpu();
  CurrentGpu(const CurrentGpu&) = delete;
  CurrentGpu& operator=(const CurrentGpu&) = delete;

 private:
  bool pushed_ = false;
  int capture_mode_ = 0;
};

// These three return null when memory runs out. Borrowed memory is valid in the order of the stream.
std::shared_ptr<void> allocate(const Gpu& gpu, std::int64_t bytes);
std::shared_ptr<void> allocate_pinned(const Gpu& gpu, std::int64_t bytes);
void* borrow(Queue queue, std::int64_t bytes);
void give_back(Queue queue, void* memory) noexcept;

/// A copy of `bytes` that any stream may read from now on. Making it and letting it go wait for no stream of
/// the program's.
std::shared_ptr<const void> upload(const Gpu& gpu, std::string_view bytes);

/// Whether work on the queue goes into a graph that the program is capturing.
bool is_capturing(Queue queue);

/// Keeps `needed` alive for as long as that graph can run.
void keep_for_graph(Queue queue, std::shared_ptr<const void> needed);

/// Uploads and what graphs kept can be freed only once the whole GPU is idle, so that is done for many
/// together. The first waits for the GPU if many have gathered. The second always does, and empties the pool.
void free_retired_if_many();
void release_unused_memory(const Gpu& gpu);

/// Queues a copy between any two memories. Pageable host memory may be reused as soon as this returns.
void copy_bytes(Queue queue, void* to, const void* from, std::int64_t bytes);
void clear_bytes(Queue queue, void* device_memory, std::int64_t bytes);
void synchronize(Queue queue);

/// A stream that does not wait for the default one. It is never destroyed.
void* create_stream();

/// Marks a point in a stream. It is never destroyed.
void* create_event();
void record(Queue queue, void* event);
void wait_for(void* event);
bool has_passed(void* event) noexcept;
double seconds_between(void* first_event, void* second_event);

/// Queues the kernels that `work` launches on the queue it is given. From the second time that a thread
/// brings the same `key`, they go as one graph. The key must hold all that the launches depend on.
void run_as_graph(Queue queue, const std::string& key, const std::function<void(Queue)>& work);

/// Those of this thread.
void forget_graphs();

/// Queues two independent pieces of work. In a graph they may overlap; otherwise one follows the other.
void run_side_by_side(Queue queue, const std::function<void(Queue)>& first,
                      const std::function<void(Queue)>& second);

// Between these two, Halide's runtime on this thread uses the queue, and the variant's cubins.
void begin_kernel(Queue queue, const VariantInfo& variant);
void end_kernel() noexcept;
const halide_device_interface_t* halide_interface();

}  // namespace halokit::cuda
