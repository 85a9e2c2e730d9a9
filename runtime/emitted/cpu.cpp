#include <HalideRuntime.h>
#include <pthread.h>

#include <atomic>
#include <cstdlib>
#include <cstring>

#include "core/views.h"
#include "emitted/device.h"
#include "emitted/threads.h"

namespace halokit::emitted {
namespace {

/// What stands before borrowed memory. A kernel may read as much past its end.
struct alignas(128) Block {
  std::int64_t bytes;
  Block* next;
};

// Memory is kept for the next call, because fresh pages cost more than most filters do.
pthread_mutex_t spare_mutex = PTHREAD_MUTEX_INITIALIZER;
Block* spare = nullptr;

/// Takes out the smallest block that is large enough, or else any.
Block* take_spare(std::int64_t bytes) {
  pthread_mutex_lock(&spare_mutex);
  Block** best = &spare;
  for (Block** link = &spare; *link != nullptr; link = &(*link)->next) {
    if ((*link)->bytes >= bytes && ((*best)->bytes < bytes || (*link)->bytes < (*best)->bytes)) best = link;
  }
  Block* const block = *best;
  if (block != nullptr) *best = block->next;
  pthread_mutex_unlock(&spare_mutex);
  return block;
}

void* borrow(std::int64_t bytes) {
  Block* block = take_spare(bytes);
  if (block != nullptr && block->bytes >= bytes) return block + 1;
  std::free(block);
  block = static_cast<Block*>(
      std::aligned_alloc(sizeof(Block), round_up(bytes, sizeof(Block)) + 2 * sizeof(Block)));
  if (block == nullptr) return nullptr;
  block->bytes = bytes;
  return block + 1;
}

[[gnu::constructor]] void watch_forks() {
  const auto unlock = [] { pthread_mutex_unlock(&spare_mutex); };
  pthread_atfork([] { pthread_mutex_lock(&spare_mutex); }, unlock, unlock);
}

[[gnu::destructor]] void free_spare() {
  while (Block* const block = take_spare(0)) std::free(block);
}

}  // namespace

void enter_device(Run& /*run*/, const char* /*what*/, const void* /*data*/) {}
void leave_device(Run& /*run*/) {}

void* borrow_memory(Run& run, std::int64_t bytes) {
  void* const memory = borrow(bytes);
  if (memory == nullptr) run.fail("out of memory");
  return memory;
}

void return_memory(Run& /*run*/, void* memory) {
  Block* const block = static_cast<Block*>(memory) - 1;
  pthread_mutex_lock(&spare_mutex);
  block->next = std::exchange(spare, block);
  pthread_mutex_unlock(&spare_mutex);
}

void copy_rows(Run& run, const View& from, const View& to) {
  const std::int64_t bytes = from.shape.columns * from.shape.channels * size_of(from.dtype);
  for (std::int64_t y = 0; run.ok() && y < from.shape.rows; ++y)
    std::memcpy(crop_rows(to, y, 1).data, crop_rows(from, y, 1).data, bytes);
}

const void* on_device(Run& /*run*/, Constants& constants) { return constants.data; }

}  // namespace halokit::emitted

// What Halide's kernels call. Their context is the run.

using halokit::emitted::Run;

void* halide_malloc(void* /*context*/, std::size_t bytes) {
  return halokit::emitted::borrow(static_cast<std::int64_t>(bytes));
}

void halide_free(void* context, void* memory) { return_memory(*static_cast<Run*>(context), memory); }

int halide_do_par_for(void* context, halide_task_t task, int min, int count, std::uint8_t* closure) {
  const Run& run = *static_cast<Run*>(context);
  std::atomic<int> failure{0};
  parallel_for(run, count, run.thread_count(), [&](std::int64_t index) {
    if (const int status = task(context, min + static_cast<int>(index), closure); status != 0)
      failure = status;
  });
  return failure;
}
