#include "exec/executor.h"
#include "exec/chunks.h"
#include "exec/convert.h"
#include "exec/replay.h"
#include "exec/transfers.h"

namespace halokit {

namespace {

/// A stand-in of this size is still in the cache when it is converted.
constexpr std::int64_t cpu_cached_bytes = 1 << 20;
constexpr std::int64_t gpu_cached_bytes = 24 << 20;
/// Of the chunks of a job that is only too large: their launches cost nothing, and a copy is affordable.
constexpr std::int64_t large_chunk_bytes = 128 << 20;

/// Of a job, for a thread.
constexpr double least_share_seconds = 6e-6;

/// `needs`, made to fail where a kernel with a window could not index the batch.
Needs with_indices(const Call& call, const Kernel::Traits& traits, Needs needs, const ConstBatch& batch) {
  needs.own_copy |= traits.window && !is_indexable(batch, call.overrides->max_span);
  return needs;
}

bool takes_input(const Call& call, const Kernel::Traits& traits, const Job& job) {
  return fits(call, job.in, with_indices(call, traits, traits.in, job.in));
}

bool takes_whole(const Call& call, const Kernel::Traits& traits, const Job& job) {
  return takes_input(call, traits, job) &&
         fits(call, job.out, with_indices(call, traits, traits.out, job.out)) &&
         job.out.shape.rows <= traits.max_rows && most_items(call, traits, job) == job.out.items;
}

/// Times its three steps if the call has a report.
void run_chunk(const Call& call, const Kernel& kernel, Job chunk) {
  const Kernel::Traits& traits = kernel.traits();
  const Call inner = call.unreported();
  std::optional<ChunkInput> in;
  if (!takes_input(call, traits, chunk))
    call.timed(&Report::copy_in_seconds,
               [&] { chunk = in.emplace(inner, chunk, traits.window, traits.in).job(); });
  const StagedOutput out(inner, chunk.out, with_indices(call, traits, traits.out, chunk.out));
  chunk.out = out.view();
  call.timed(&Report::compute_seconds, [&] { kernel.run(inner, chunk); });
  call.timed(&Report::copy_out_seconds, [&] { out.deliver(inner); });
}

void run_in_chunks(const Call& call, const Kernel& kernel, const Job& job) {
  const Kernel::Traits& traits = kernel.traits();
  if (takes_whole(call, traits, job)) return kernel.run(call, job);

  Job first = job;
  first.in.items = first.out.items = 1;
  const bool copies_input = !takes_input(call, traits, first);
  const bool converts = !fits(call, job.in, traits.in) || !fits(call, job.out, traits.out);
  std::int64_t bytes = traits.chunk_bytes > 0 ? traits.chunk_bytes
                       : call.on_gpu()        ? gpu_cached_bytes
                                              : cpu_cached_bytes;
  if (!converts)
    bytes = takes_whole(call, traits, first) ? bytes_of(job.out) + bytes_of(job.in) : large_chunk_bytes;

  Chunks chunks(call, traits, job, bytes, copies_input);
  const bool one_each = takes_one_thread_each(call, chunks.count(), chunks.bytes());
  if (converts && !one_each && !call.on_gpu())
    chunks = Chunks(call, traits, job, bytes * call.threads, copies_input);
  call.parallel_for(chunks.count(), one_each ? call.threads : 1, [&](std::int64_t index) {
    run_chunk(one_each ? call.serial() : call, kernel, chunks[index]);
  });
}

/// For a job in the memory of the call.
void run_resident(Call call, const Kernel& kernel, Job job) {
  call.threads = std::min(call.threads, useful_threads(kernel, job));
  if (kernel.traits().in.layout != Layout::flat_rows) return run_in_chunks(call, kernel, job);
  // Channels that lie in planes need no copy: each is an image of its own.
  for_each_flat(ConstBatch(job.in), Batch(job.out), [&](const ConstBatch& in, const Batch& out) {
    job.in = in;
    job.out = out;
    run_in_chunks(call, kernel, job);
  });
}

void run_through_gpu(const Call& call, const Kernel& kernel, const Job& job) {
  const Kernel::Traits& traits = kernel.traits();
  const Chunks chunks(call, traits, job, transfer_chunk_bytes, true);
  // An item that cannot be cut would need as much pinned memory. Staging sends it in parts instead.
  if (!traits.window &&
      std::max(chunks.bytes(), chunks.source_bytes()) > call.chunk_bytes(transfer_chunk_bytes)) {
    for (std::int64_t index = 0; index < chunks.count(); ++index) run_chunk(call, kernel, chunks[index]);
    return;
  }

  // Samples cross in the caller's types.
  const auto packed = [&](const void* data, Memory memory, const ConstBatch& like) {
    return laid_out(data, memory, like,
                    {{}, traits.in.layout == Layout::any ? Layout::any : Layout::flat_rows});
  };
  Transfers transfers{chunks.count(), chunks.source_bytes(), bytes_of(chunks[0].out)};
  transfers.pack = [&](std::int64_t index, void* pinned) {
    const ChunkSource source(chunks[index], traits.window);
    source.gather(call.on_host(), packed(pinned, Memory::host, source.part()));
    return bytes_of(source.part());
  };
  transfers.compute = [&](std::int64_t index, const Call& lane, void* in, void* out) {
    const ChunkSource source(chunks[index], traits.window);
    Job chunk = source.job(packed(in, Memory::cuda, source.part()));
    chunk.out = packed(out, Memory::cuda, chunk.out);
    run_resident(lane, kernel, chunk);
    return bytes_of(chunk.out);
  };
  transfers.unpack = [&](std::int64_t index, const void* pinned) {
    const Batch out = chunks[index].out;
    convert(call.on_host(), packed(pinned, Memory::host, out), out);
  };
  run_transfers(call, transfers);
}

}  // namespace

bool Executor::gpu_pays(const Call& cpu, Traffic traffic,
                        const std::function<Cost(const Call&, bool)>& cost) {
  // Even if the GPU took no time.
  const double spare = cost(cpu, false).seconds - transfer_seconds(traffic.bytes, cpu.threads);
  if (spare * traffic.calls <= startup_seconds(false)) return false;
  const Cost on_gpu = cost(cpu, true);
  // Asking for the driver or for cuFFT loads them, so that comes last.
  return (spare - on_gpu.seconds) * traffic.calls > startup_seconds(on_gpu.needs_cufft) &&
         cuda::describe().problem.empty() && (!on_gpu.needs_cufft || cufft_problem(cpu).empty());
}

Executor::Executor(const Execution& execution, const ConstView& data, Capture capture,
                   const cuda::Gpu* holder)
    : call_(Call::on_cpu(execution)), memory_(data.memory) {
  check_cancelled(call_.cancel);
  call_.report = execution.report;
  const bool resident = data.memory == Memory::cuda;
  if (resident && execution.device == Device::cpu) fail("the device is cpu, but the data is on the GPU");

  Stopwatch startup;
  if (resident || execution.device == Device::cuda) {
    call_.target = Target::cuda;
    if (holder == nullptr) holder = resident ? &cuda::gpu_holding(data.data) : &cuda::default_gpu();
    call_.queue = {holder, execution.stream};
    current_gpu_.emplace(*call_.queue.gpu);
    call_.captured = cuda::is_capturing(call_.queue);
    check_capture(capture);
    if (!call_.captured) cuda::free_retired_if_many();
  }
  if (call_.report != nullptr) {
    *call_.report = {};
    call_.report->device = call_.on_gpu() ? Device::cuda : Device::cpu;
    call_.report->threads = call_.threads;
    call_.report->startup_seconds = startup.lap();
  }
}

void Executor::check_capture(Capture capture) const {
  if (capture == Capture::refused) call_.check_may_wait("or keeps state on the host");
  if (memory_ == Memory::host) call_.check_may_wait("to return data to the host");
  if (call_.report != nullptr) call_.check_may_wait("to fill in its report");
}

void Executor::check_beside_input(const ConstView& view, std::string_view what) const {
  if (view.memory != memory_) {
    fail("the {} is on the {}, but the input is not", what, view.memory == Memory::cuda ? "GPU" : "host");
  }
  if (view.memory == Memory::cuda && &cuda::gpu_holding(view.data) != call_.queue.gpu) {
    fail("the {} and the input are on different GPUs", what);
  }
}

void Executor::run(const Kernel& kernel, const Batches& batches, Job job) const {
  check_beside_input(batches.out(), "output");
  if (kernel.traits().waits) call_.check_may_wait("with this method");
  timed([&] {
    const Snapshot inputs(call_, batches);
    for (std::int64_t index = 0; index < batches.count(); ++index) {
      job.in = inputs[index];
      job.out = batches.out(index);
      job.first_item = index * job.out.items;
      execute(call_, kernel, job);
    }
  });
  report_work(call_, kernel, batches.out().shape, batches.items());
}

void Executor::run(std::shared_ptr<const Kernel> kernel, const Batches& batches, Job job) const {
  run(*kernel, batches, job);
  Replay* const replay = call_.overrides->replay;
  if (replay == nullptr || !kernel->traits().reusable || batches.count() != 1 || memory_ != call_.memory())
    return;
  job.in = batches.in();
  job.out = batches.out();
  *replay = Replay(call_, std::move(kernel), job);
}

int useful_threads(const Kernel& kernel, const Job& job) {
  const auto samples = static_cast<double>(job.out.items * job.out.shape.samples());
  return static_cast<int>(
      std::clamp<double>(samples * kernel.traits().sample_seconds / least_share_seconds, 1, max_threads));
}

void execute(const Call& call, const Kernel& kernel, const Job& job) {
  if (!overlap(job.in, job.out)) {
    return job.in.memory == call.memory() ? run_resident(call.unreported(), kernel, job)
                                          : run_through_gpu(call, kernel, job);
  }
  // In place, an item's output overwrites only its own input, so a few items are copied at a time.
  const std::int64_t fitting = call.chunk_bytes(large_chunk_bytes) / dense_bytes(job.in.shape, job.in.dtype);
  const std::int64_t together =
      same_samples(job.in, job.out) ? std::max<std::int64_t>(fitting, 1) : job.in.items;
  for (std::int64_t first = 0; first < job.in.items; first += together) {
    const StagedInput copy(call.beside(job.in.memory), crop_items(job.in, first, together),
                           {.own_copy = true});
    Job apart = job;
    apart.in = copy.view();
    apart.out = crop_items(job.out, first, together);
    apart.first_item += first;
    execute(call, kernel, apart);
  }
}

void report_work(const Call& call, const Kernel& kernel, Shape out, std::int64_t items) {
  if (call.report == nullptr) return;
  Work work = kernel.describe(out);
  call.report->method = work.method;
  call.report->variant = std::move(work.variant);
  call.report->flops += work.flops * static_cast<double>(items);
}

Snapshot::Snapshot(const Call& call, const Batches& batches, int input) : batches_(batches), input_(input) {
  if (!batches.is_entangled(input)) return;
  copies_.emplace();
  for (std::int64_t index = 0; index < batches.count(); ++index)
    copies_->emplace_back(call.beside(batches.out().memory), batches.in(index, input),
                          Needs{.own_copy = true});
}

bool takes_one_thread_each(const Call& call, std::int64_t tasks, std::int64_t bytes) {
  return !call.on_gpu() && tasks >= std::int64_t{4} * call.threads && bytes <= 4 * cpu_cached_bytes;
}

void for_each_task(const Call& call, std::int64_t count, std::int64_t bytes,
                   const std::function<void(const Call&, std::int64_t)>& task) {
  const bool one_each = takes_one_thread_each(call, count, bytes);
  call.parallel_for(count, one_each ? call.threads : 1,
                    [&](std::int64_t index) { task(one_each ? call.serial() : call, index); });
}

}  // namespace halokit
