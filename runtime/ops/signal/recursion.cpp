// A recursion is serial, so the lanes of a vector or of a warp each take a signal. Where there are too few,
// signals are cut into segments. A first pass finds what each segment adds to the state, those are carried
// from one to the next, and a second pass starts each segment from its true state.

#include "ops/signal/recursion.h"

#include "core/dtypes.h"
#include "exec/constants.h"
#include "exec/convert.h"
#include "exec/executor.h"
#include "exec/launch.h"
#include "iir_carry_variants.h"
#include "iir_variants.h"

namespace halokit {
namespace {

constexpr std::int64_t cpu_lanes = 8;
/// The samples that a thread takes between two changes of type or layout. They stay in its cache.
constexpr std::int64_t cpu_piece = 1 << 16;
/// The samples that a GPU takes at a time. Their states take up to as many bytes again.
constexpr std::int64_t gpu_piece = 1 << 26;

/// Stretches of signals that advance side by side: a row for each lane of each item. A state is a row too.
struct Stretches {
  ConstBatch in;
  ConstBatch start;
  Batch out = {};  ///< Either this or the next may be without data.
  Batch end = {};

  template <class Change>
  [[nodiscard]] Stretches with(const Change& change) const {
    return {change(in), change(start), out.data ? writable(change(out)) : out,
            end.data ? writable(change(end)) : end};
  }
};

/// The pieces of a signal mostly have segments of one length, so they need the same transition.
struct LastTransition {
  std::int64_t first_section = 0, steps = 0;
  Transition transition;
};

/// As many sections from `first` on as one launch takes, on signals that its kernels can read and write.
class SectionGroup {
 public:
  SectionGroup(const Call& call, const Cascade& cascade, std::int64_t first, DType dtype)
      : call_(call),
        cascade_(cascade),
        first_(first),
        dtype_(dtype),
        sections_(variant_for(true, false).knobs.sections),
        state_(2L * sections_),
        coefficients_(call, cascade.coefficients(first, sections_)) {}

  [[nodiscard]] int sections() const { return sections_; }

  void run(const ConstView& in, const View& out, const View& all_states, LastTransition& last) const {
    const View states = crop_columns(all_states, 2 * first_, state_);
    const std::int64_t rows = in.shape.rows, samples = in.shape.columns, length = segment_length(in.shape);
    // The last segment is from 1 to `length` long, and goes apart from the others.
    const std::int64_t segments = (samples - 1) / length;
    const ScratchBatch starts(call_, {round_up(segments + 1, abi::iir_carry_group), state_}, rows,
                              DType::float64);
    const auto of_each_row = [&](const Batch& all, std::int64_t segment) {
      return View{
          crop_rows(all, segment, 1).data, all.dtype, states.shape, {all.item_stride, 1, 1}, all.memory};
    };
    if (segments == 0) {
      convert(call_, states, of_each_row(starts.batch(), 0));
    } else {
      const auto cut = [&](const ConstView& signals) {
        const Strides strides{length * signals.strides.column, signals.strides.column, 1};
        return ConstBatch(ConstView{signals.data, signals.dtype, {segments, length}, strides, signals.memory},
                          rows, signals.strides.row);
      };
      const ScratchBatch added(call_, {segments + 1, state_}, rows, DType::float64);
      convert(call_, states, of_each_row(added.batch(), 0));
      constexpr std::array<double, abi::max_iir_state> rest{};
      const Constants zeros(call_, view(rest.data(), {1, state_}));
      const ConstView at_rest{
          zeros.view().data, DType::float64, {segments, state_}, {0, 1, 1}, call_.memory()};
      advance({cut(in), {at_rest, rows, 0}, {}, crop_rows(added.batch(), 1, segments)});
      if (last.first_section != first_ || last.steps != length)
        last = {first_, length, cascade_.transition(first_, sections_).power(length)};
      carry(added.batch(), last.transition, starts.batch());
      advance({cut(in), crop_rows(starts.batch(), 0, segments), writable(cut(out))});
    }
    const std::int64_t first = segments * length;
    advance({crop_columns(in, first, samples - first), of_each_row(starts.batch(), segments),
             crop_columns(out, first, samples - first), states});
  }

 private:
  [[nodiscard]] const variants::iir_variant& variant_for(bool samples, bool across) const {
    return call_.choose(variants::iir, dtype_, {samples, across, cascade_.size() - first_});
  }

  [[nodiscard]] std::int64_t segment_length(Shape signals) const {
    if (call_.on_gpu()) return variant_for(true, false).knobs.tile_width;
    // Two passes take under twice as long as one.
    const std::int64_t lanes = cpu_lanes * call_.threads;
    if (2 * signals.rows > round_up(signals.rows, lanes)) return signals.columns;
    const std::int64_t length = (signals.columns - 1) / (cpu_lanes * ceil_div(call_.threads, signals.rows));
    // Lanes that lie a power of two apart would share their cache sets.
    return length < 64 ? signals.columns : length % 256 == 0 ? length - 16 : length;
  }

  /// states[j] = transition * states[j - 1] + added[j]. Those have room for whole groups.
  void carry(const ConstBatch& added, const Transition& transition, const Batch& states) const {
    std::array<double, std::size_t{abi::max_iir_state} * abi::max_iir_state> rounded{};
    for (std::int64_t row = 0; row < state_; ++row)
      std::copy_n(transition.rows.at(row).begin(), state_, &rounded.at(row * state_));
    const Constants matrix(call_, view(rounded.data(), {state_, state_}));
    constexpr std::int64_t group = abi::iir_carry_group;
    const std::int64_t groups = ceil_div(added.shape.rows, group);
    const auto run_groups = [&](const std::optional<ConstBatch>& before, const Batch& out,
                                std::int64_t kept) {
      launch(call_, call_.choose(variants::iir_carry, DType::float64, {kept == 1, sections_}),
             Buffer::of(added), Buffer(matrix.view()), Buffer::of(before.value_or(added)), before.has_value(),
             Buffer(out.data, DType::float64, out.memory,
                    {{state_, 1}, {kept, state_}, {groups, kept * state_}, {out.items, out.item_stride}}));
    };
    if (groups == 1) return run_groups({}, states, group);

    const ScratchBatch ends(call_, {groups, state_}, added.items, DType::float64);
    const ScratchBatch before(call_, {round_up(groups, group), state_}, added.items, DType::float64);
    run_groups({}, ends.batch(), 1);
    carry(ends.batch(), transition.power(group), before.batch());
    run_groups(before.batch(), states, group);
  }

  void launch_tile(const Call& call, const variants::iir_variant& variant, const Stretches& tile) const {
    const auto unused = [&](DType dtype) { return Buffer::unused(dtype, {{state_, 1}, {1, 0}, {1, 0}}); };
    launch_on_batch(call, variant, tile.in, Buffer(coefficients_.view()), Buffer::of(tile.start),
                    variant.knobs.samples ? Buffer::of(tile.out) : unused(dtype_),
                    variant.knobs.states ? Buffer::of(tile.end) : unused(DType::float64));
  }

  void advance(const Stretches& all) const { call_.on_gpu() ? advance_on_gpu(all) : advance_on_cpu(all); }

  void advance_on_gpu(Stretches all) const {
    const bool are_interleaved =
        all.in.items > 1 && std::abs(all.in.item_stride) < std::abs(all.in.strides.column);
    if (all.in.items > (are_interleaved ? 3 : all.in.shape.rows)) {
      all = all.with([](ConstBatch batch) {
        std::swap(batch.items, batch.shape.rows);
        std::swap(batch.item_stride, batch.strides.row);
        return batch;
      });
    }
    // The output may overwrite the input, so it comes last.
    for (const bool samples : {false, true}) {
      if ((samples ? all.out : all.end).data != nullptr)
        launch_tile(call_, variant_for(samples, is_column_major(all.in)), all);
    }
  }

  void advance_on_cpu(const Stretches& all) const {
    const auto& variant = variant_for(all.out.data != nullptr, false);
    const std::int64_t steps = all.in.shape.columns, vectors = ceil_div(all.in.shape.rows, cpu_lanes);
    const Call task = call_.serial();
    call_.parallel_for(vectors * all.in.items, steps < 64 ? 1 : call_.threads, [&](std::int64_t index) {
      const std::int64_t first = index % vectors * cpu_lanes;
      const std::int64_t lanes = std::min(cpu_lanes, all.in.shape.rows - first);
      const Stretches own = all.with([&](const ConstBatch& batch) {
        return crop_rows(crop_items(batch, index / vectors, 1), first, lanes);
      });
      // The kernel has read all of one state before it writes the next.
      std::array<double, cpu_lanes * abi::max_iir_state> between{};
      const Batch state = view(between.data(), {lanes, state_});
      for (std::int64_t done = 0; done < steps; done += variant.knobs.tile_width) {
        const std::int64_t count = std::min<std::int64_t>(variant.knobs.tile_width, steps - done);
        launch_tile(task, variant,
                    {crop_columns(own.in, done, count), done == 0 ? own.start : ConstBatch(state),
                     own.out.data ? crop_columns(own.out, done, count) : own.out,
                     done + count == steps && own.end.data ? own.end : state});
      }
    });
  }

  const Call& call_;
  const Cascade& cascade_;
  std::int64_t first_;
  DType dtype_;
  int sections_;
  std::int64_t state_;  ///< The numbers in that of one signal.
  Constants coefficients_;
};

/// Between two groups, samples are float64.
void run_piece(const Call& call, const Cascade& cascade, const ConstView& in, const View& out,
               const View& states, LastTransition& last) {
  const bool is_one_group =
      call.choose(variants::iir, DType::float32, {true, false, cascade.size()}).knobs.sections >=
      cascade.size();
  const DType dtype = is_one_group ? sum_type(in.dtype, out.dtype) : DType::float64;
  const auto needs = [&](const ConstView& signals, std::optional<DType> type) {
    return Needs{type, call.on_gpu() ? Layout::any : Layout::adjacent,
                 !is_indexable(signals, call.overrides->max_span)};
  };
  const StagedInput source(call, in, needs(in, {}));
  const StagedOutput result(call, out, needs(out, dtype));
  for (std::int64_t first = 0; first < cascade.size();) {
    const SectionGroup group(call, cascade, first, dtype);
    group.run(first == 0 ? source.view() : result.view(), result.view(), states, last);
    first += group.sections();
  }
  result.deliver(call);
}

struct Pieces {
  Shape shape;
  bool one_each = false;  ///< A thread takes some rows to itself.
};

/// Interleaved rows stay together, since they share their cache lines.
Pieces pieces_of(const Call& call, Shape signals, bool interleaved) {
  if (!call.on_gpu() && !interleaved && 2 * signals.rows > cpu_lanes * call.threads)
    return {{cpu_lanes, ceil_div(call.chunk_bytes(cpu_piece), cpu_lanes)}, true};
  const std::int64_t samples = call.chunk_bytes(call.on_gpu() ? gpu_piece : cpu_piece * call.threads);
  const std::int64_t fewest = !call.on_gpu() ? 256 * call.threads : interleaved ? 1024 : 1;
  const std::int64_t rows =
      std::min({std::max(samples / signals.columns, fewest), signals.rows, max_grid_blocks});
  return {{rows, ceil_div(samples, rows)}};
}

}  // namespace

void run_cascade(const Call& call, const Cascade& cascade, const ConstView& in, const View& out,
                 const View& states) {
  const std::int64_t rows = in.shape.rows, samples = in.shape.columns;
  const Pieces pieces = pieces_of(call, in.shape, is_column_major(in) || is_column_major(out));
  const std::int64_t together = pieces.shape.rows, length = pieces.shape.columns;
  call.parallel_for(ceil_div(rows, together), pieces.one_each ? call.threads : 1, [&](std::int64_t index) {
    const auto own = [&](const auto& view) {
      return crop_rows(view, index * together, std::min(together, rows - index * together));
    };
    LastTransition last;
    for (std::int64_t first = 0; first < samples; first += length) {
      const std::int64_t count = std::min(length, samples - first);
      check_cancelled(call.cancel);
      run_piece(pieces.one_each ? call.serial() : call, cascade, crop_columns(own(in), first, count),
                crop_columns(own(out), first, count), own(states), last);
    }
  });
}

}  // namespace halokit
