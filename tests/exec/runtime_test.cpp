#include <sched.h>

#include <atomic>
#include <mutex>
#include <set>
#include <thread>

#include "catch.h"
#include "core/cpu.h"
#include "core/thread_pool.h"
#include "cuda/gpu.h"
#include "exec/cost_model.h"
#include "support/places.h"

using namespace halokit;
using namespace halokit::test;

TEST_CASE("parallel_for runs each task once, on no more threads than asked", "[threads]") {
  for (const int threads : {6, 1, 3, 70}) {
    std::vector<std::atomic<int>> runs(500);
    std::mutex mutex;
    std::set<std::thread::id> seen;
    parallel_for(500, threads, [&](std::int64_t index) {
      ++runs[index];
      std::this_thread::yield();
      const std::lock_guard lock(mutex);
      seen.insert(std::this_thread::get_id());
    });
    CHECK(std::count(runs.begin(), runs.end(), 1) == 500);
    CHECK(static_cast<int>(seen.size()) <= threads);
  }
}

TEST_CASE("parallel_for shares its workers among callers, and among nested loops", "[threads]") {
  constexpr int callers = 3, rounds = 50, outer = 5, inner = 7;
  std::vector<std::atomic<int>> runs(std::size_t{callers} * outer * inner);
  const auto call = [&](int caller) {
    for (int round = 0; round < rounds; ++round) {
      parallel_for(outer, 4, [&](std::int64_t i) {
        parallel_for(inner, 3,
                     [&](std::int64_t j) { ++runs[(std::int64_t{caller} * outer + i) * inner + j]; });
      });
    }
  };
  std::vector<std::jthread> threads(callers);
  for (int caller = 0; caller < callers; ++caller) threads[caller] = std::jthread(call, caller);
  threads.clear();
  CHECK(std::count(runs.begin(), runs.end(), rounds) == std::ssize(runs));
}

TEST_CASE("parallel_for passes an exception on", "[threads]") {
  const auto task = [](std::int64_t index) {
    if (index == 70) throw Error("seventy");
  };
  CHECK_THROWS_WITH(parallel_for(100, 4, task), "seventy");
}

TEST_CASE("the default thread count follows the affinity mask") {
  int threads = 0;
  std::thread([&] {
    cpu_set_t one;
    CPU_ZERO(&one);
    CPU_SET(sched_getcpu(), &one);
    if (sched_setaffinity(0, sizeof one, &one) == 0) threads = default_threads();
  }).join();
  CHECK(threads == 1);
}

TEST_CASE("work on GPU data is queued on the caller's stream", "[gpu]") {
  const cuda::CurrentGpu current(cuda::default_gpu());
  const Execution on_stream{.stream = cuda::create_stream()};
  const Shape shape{1500, 1500};
  const Operand a(Grid(shape, 1), DType::float32, Memory::cuda);
  const Operand b(shape, DType::float32, Memory::cuda);
  const std::vector<float> taps(4, 0.5F);

  // Each call doubles the last one's result. The copy at the end waits only for this stream.
  for (int i = 0; i < 10; ++i) {
    convolve(a.view(), view(taps.data(), {2, 2}), b.view(), {.border = Border::wrap}, on_stream);
    copy(b.view(), a.view(), on_stream);
  }
  Grid result(shape);
  copy(a.view(), view(result.values.data(), shape), on_stream);
  require_close(result, Grid(shape, 1024));
}

TEST_CASE("a view in the wrong memory is refused", "[gpu][driver-errors]") {
  std::vector<float> host(4);
  const Operand device(Shape{2, 2}, DType::float32, Memory::cuda);
  const View kernel = view(host.data(), {1, 1});
  CHECK_THROWS_WITH(convolve(view(host.data(), {2, 2}, Memory::cuda), kernel, device.view()),
                    has_text("no GPU holds"));
  CHECK_THROWS_WITH(convolve(device.view(), kernel, device.view(), {}, {Device::cpu}),
                    has_text("data is on the GPU"));
}

TEST_CASE("only the GPUs for data centres are priced with fast doubles") {
  for (const int capability : {75, 80, 86, 89, 90, 100, 120}) {
    CAPTURE(capability);
    const GpuInfo gpu{"", capability, 132, 0};
    const double ratio = Rates::cuda(&gpu, DType::float64).tap / Rates::cuda(&gpu, DType::float32).tap;
    CHECK((ratio < 3) == (capability == 80 || capability == 90 || capability == 100));
  }
}
