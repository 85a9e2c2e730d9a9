#include "ops/piv/job.h"

#include <algorithm>
#include <cmath>
#include <deque>

#include "exec/convert.h"
#include "ops/piv/dense.h"
#include "ops/piv/pass.h"

namespace halokit {
namespace {

// For each point of a correlation plane, with all that leads to it, and for each pixel of a dense field, on
// one Xeon core.
constexpr double cpu_point_seconds = 7e-9, cpu_dense_seconds = 1.5e-7;
/// Its launches, and a share of the wait for the vectors.
constexpr double gpu_pass_seconds = 1e-4;

/// Of the pairs that are run together: enough to fill a GPU, or for each thread of a CPU.
constexpr std::int64_t gpu_group_pixels = 4 << 20, cpu_group_pixels = 64 << 10, max_group = 4096;

/// All the memory for some pairs, and the passes over them.
struct PivWork {
  PivWork(Arena& arena, const Call& call, const PivSettings& settings, std::int64_t pairs,
          std::int64_t ensemble)
      : zeros(arena.take({1, 2 * settings.frame.columns})),
        frames(arena, settings, pairs),
        vectors(arena, settings.passes.back().grid.count, abi::vector_fields, pairs) {
    std::int64_t room = 0;
    for (const PassSettings& pass : settings.passes) {
      const Pass* const previous = passes.empty() ? nullptr : &passes.back();
      const auto own = passes.emplace_back(call, arena, pass, frames, previous, zeros.data, ensemble)
                           .correlation()
                           .room_for_tiles();
      room = std::max(room, own.value_or(0));
      suits_graph &= own.has_value();
    }
    if (call.on_gpu()) tiles = arena.take({1, room}).data;
  }

  View zeros;  ///< A row of float64, once it is cleared.
  FramePairs frames;
  Records vectors;
  std::deque<Pass> passes;
  void* tiles = nullptr;
  bool suits_graph = true;
};

void report_passes(const Call& call, const PivSettings& settings, const PivWork& work, std::int64_t times) {
  if (call.report == nullptr) return;
  for (const Pass& pass : work.passes)
    call.report->flops += static_cast<double>(times) * pass.correlation().flops();
  call.report->method = "fft";
  call.report->variant = fmt::format("{}/{}/float32", name_of(call.target),
                                     describe(plane_shape(settings.passes.back().grid.window)));
}

/// Of one pair.
Cost cost_of(const PivSettings& settings, const Call& cpu, bool on_gpu) {
  bool needs_cufft = false;
  double points = 0;
  for (const PassSettings& pass : settings.passes) {
    const Shape plane = plane_shape(pass.grid.window);
    points += static_cast<double>(pass.grid.count.samples() * plane.samples());
    needs_cufft |= plane.rows != plane.columns || plane.rows > 64 || plane.rows == 48;
  }
  if (on_gpu)
    return {
        gpu_pass_seconds * static_cast<double>(settings.passes.size() + (settings.options.dense ? 10 : 0)),
        needs_cufft};
  const double dense =
      settings.options.dense ? static_cast<double>(settings.frame.samples()) * cpu_dense_seconds : 0;
  return {(points * cpu_point_seconds + dense) / cpu.threads};
}

}  // namespace

PivJob::PivJob(Shape frame, const PivOptions& options, std::int64_t expected_pairs,
               const Execution& execution, bool lasting)
    : settings_(frame, options, execution),
      expected_pairs_(expected_pairs),
      planned_(execution),
      lasting_(lasting) {}

void PivJob::check(const ConstView& a, const ConstView& b) const {
  check_plane(a, "first frame");
  check_plane(b, "second frame");
  if (a.shape != b.shape) fail("the frames differ in size: {} and {}", describe(a.shape), describe(b.shape));
  if (a.shape != settings_.frame)
    fail("the frames are {}, but the first were {}", describe(a.shape), describe(settings_.frame));
}

template <class Body>
void PivJob::on_device(const ConstView& first, std::int64_t pairs, Execution execution, const Body& body) {
  if (execution.device == Device::automatic) execution.device = planned_.device;
  if (execution.threads == 0) execution.threads = planned_.threads;
  if (execution.overrides == nullptr) execution.overrides = planned_.overrides;
  const Traffic traffic{2 * bytes_of(first), static_cast<double>(std::max(pairs, expected_pairs_))};
  // A plan stays on the device of its last run, unless that was a free choice and fails.
  const auto cost = [&](const Call& cpu, bool on_gpu) {
    return gpu_ ? Cost{on_gpu == (*gpu_ != nullptr) ? 0 : HUGE_VAL} : cost_of(settings_, cpu, on_gpu);
  };
  Executor::on_best_device(execution, first, traffic, cost, Capture::refused, [&](const Executor& executor) {
    if (std::exchange(gpu_, executor.call().queue.gpu) != executor.call().queue.gpu) offsets_.reset();
    executor.timed([&] { body(executor); });
  });
}

ConstView PivJob::offsets(const Call& call, std::optional<Scratch>& passing, const View& zeros) {
  clear(call, zeros);
  if (settings_.offsets.empty())
    return {zeros.data, DType::float64, settings_.frame, {0, 1, 1}, zeros.memory};
  const ConstView on_host = view(settings_.offsets.data(), settings_.frame);
  if (!call.on_gpu()) return on_host;
  // Memory that belongs to a stream must go while the scope holds its GPU.
  std::optional<Scratch>& held = lasting_ ? offsets_ : passing;
  Call keeping = call.unreported();
  keeping.lasting = lasting_;
  if (!held)
    convert(call.unreported(), on_host, held.emplace(keeping, settings_.frame, DType::float64).view());
  return held->view();
}

void PivJob::run(const ConstBatch& a, const ConstBatch& b, const std::optional<Batch>& dense,
                 const Execution& execution, VectorPlanes& out, std::int64_t place) {
  check(a, b);
  on_device(a, a.items, execution, [&](const Executor& executor) {
    executor.check_beside_input(b, "other frame");
    const Call call = executor.call().unreported();
    const std::int64_t pixels = call.on_gpu() ? gpu_group_pixels : cpu_group_pixels * call.threads;
    const std::int64_t group = std::clamp<std::int64_t>(pixels / settings_.frame.samples(), 1, max_group);
    std::optional<Scratch> passing;
    for (std::int64_t first = 0; first < a.items; first += group) {
      const std::int64_t pairs = std::min(group, a.items - first);
      const InArena<PivWork> held(call, call, settings_, pairs, 1);
      const PivWork& work = *held;
      work.frames.load(call, {crop_items(a, first, pairs), crop_items(b, first, pairs)},
                       offsets(call, passing, work.zeros));
      const auto measure = [&](const Call& on) {
        for (const Pass& pass : work.passes) {
          pass.add(on, 0, work.tiles);
          pass.validate(on);
        }
        work.passes.back().describe_vectors(on, work.vectors);
      };
      if (call.on_gpu() && work.suits_graph) {
        cuda::run_as_graph(
            call.queue,
            fmt::format("{}; {} {} {}", settings_.key, pairs, held.address(), call.chunk_bytes(0)),
            [&](cuda::Queue queue) { measure(call.on(queue)); });
      } else {
        measure(call);
      }
      if (dense)
        refine_densely(call, settings_, work.frames, work.passes.back().field(), work.vectors,
                       crop_items(*dense, first, pairs));
      out.fetch(call, work.vectors, place + first);
      report_passes(executor.call(), settings_, work, 1);
    }
  });
}

VectorPlanes PivJob::run(const ConstBatch& a, const ConstBatch& b, const std::optional<Batch>& dense,
                         const Execution& execution) {
  VectorPlanes out(settings_, a.items);
  run(a, b, dense, execution, out, 0);
  return out;
}

VectorPlanes PivJob::run_ensemble(std::int64_t pairs, const PivPlan::PairSource& source,
                                  const Execution& execution) {
  if (pairs < 1) fail("there must be at least one pair, not {}", pairs);
  if (settings_.options.dense)
    fail("a dense field is fitted to one pair, so it cannot be that of an ensemble");
  const auto ask = [&](std::int64_t index) {
    const std::array<ConstView, 2> frames = source(index);
    check(frames[0], frames[1]);
    return frames;
  };
  std::optional<std::array<ConstView, 2>> at_hand = ask(0);
  if (pairs == 1) return run((*at_hand)[0], (*at_hand)[1], std::nullopt, execution);
  const ConstView first = at_hand->front();
  VectorPlanes out(settings_, 1);
  on_device(first, pairs, execution, [&](const Executor& executor) {
    const Call call = executor.call().unreported();
    const InArena<PivWork> held(call, call, settings_, 1, pairs);
    const PivWork& work = *held;
    std::optional<Scratch> passing;
    const ConstView added = offsets(call, passing, work.zeros);
    for (const Pass& pass : work.passes) {
      for (std::int64_t index = 0; index < pairs; ++index) {
        const std::array<ConstView, 2> frames = at_hand ? *std::exchange(at_hand, {}) : ask(index);
        for (const ConstView& frame : frames) executor.check_beside_input(frame, "other frame");
        work.frames.load(call, {frames[0], frames[1]}, added);
        call.wait();  // The source may reuse their memory.
        pass.add(call, index, work.tiles);
      }
      pass.validate(call);
    }
    work.passes.back().describe_vectors(call, work.vectors);
    out.fetch(call, work.vectors, 0);
    report_passes(executor.call(), settings_, work, pairs);
  });
  return out;
}

}  // namespace halokit
