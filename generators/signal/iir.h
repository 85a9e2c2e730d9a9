#pragma once

#include <vector>

#include "generators/common/numbers.h"
#include "generators/common/source.h"
#include "generators/common/transposed_copy.h"
#include "generators/signal/abi.h"

/// Second-order sections in the transposed direct form II, in float64. Each lane is a stretch of a signal
/// with a state of its own.
namespace halokit::algorithms {

struct IirInputs {
  Source signals;             ///< (t, lane, item)
  Halide::Func coefficients;  ///< (`abi::IirCoefficient`, section)
  Halide::Func start;         ///< (k, lane, item): the state before the first step.
};

struct IirForm {
  Halide::Type type;  ///< Of the outputs.
  bool keeps_samples;
  int sections;
  int round;  ///< Steps that are taken together, with no store between them.
  int side;  ///< Over 1, samples are transposed in squares of this side, so that vectors run along the lanes.
  /// Over 0, so many steps are taken, however few samples there are. The state at the end is then of no use.
  int fixed_steps;

  [[nodiscard]] int state() const { return 2 * sections; }
};

struct IirStages {
  Halide::Var t{"t"}, lane{"stretch"}, item{"item"}, k{"k"};
  Halide::Func loaded{"loaded"};  ///< The signals, as `type`.
  TransposedCopy by_lanes{}, by_time{};
  /// (slot, lane, item): the state, and then an output for each step. Its updates are: the start, whole
  /// rounds, and any single steps that remain.
  Halide::Func work{"work"};
  std::vector<Halide::RDom> loops{};
  Halide::Func results{"results"};   ///< (t, lane, item)
  Halide::Func output{"filtered"};   ///< The same.
  Halide::Func end{"end_of_state"};  ///< (k, lane, item)
};

/// Adds an update that takes `count` steps from `first` on.
inline void add_steps(IirStages& stages, const IirInputs& in, const IirForm& form,
                      const Halide::Func& samples, const Halide::Expr& first, int count) {
  using Halide::Expr;
  std::vector<Expr> slots, values;
  for (int k = 0; k < form.state(); ++k) {
    slots.emplace_back(k);
    values.emplace_back(stages.work(k, stages.lane, stages.item));
  }
  for (int step = 0; step < count; ++step) {
    Expr x = Halide::cast<double>(samples(first + step, stages.lane, stages.item));
    for (int section = 0; section < form.sections; ++section) {
      const auto times = [&](abi::IirCoefficient which) -> Expr { return in.coefficients(which, section); };
      Expr &near = values[2L * section], &far = values[2L * section + 1];
      const Expr y = times(abi::iir_b0) * x + near;
      near = times(abi::iir_minus_a1) * y + (times(abi::iir_b1) * x + far);
      far = times(abi::iir_minus_a2) * y + times(abi::iir_b2) * x;
      x = y;
    }
    if (!form.keeps_samples) continue;
    slots.push_back(form.state() + first + step);
    values.push_back(x);
  }
  // Without this, Halide would walk each value as a tree.
  stages.work(Halide::scatter(slots), stages.lane, stages.item) =
      Halide::Internal::common_subexpression_elimination(Halide::gather(values));
}

inline IirStages run_sections(const IirInputs& in, const IirForm& form) {
  using Halide::Expr;
  IirStages stages;
  const Halide::Var &t = stages.t, &lane = stages.lane, &item = stages.item;
  const Expr last = in.signals.width - 1;
  stages.loaded(t, lane, item) = in.signals.read(
      form.side > 1 ? unsafe_promise_clamped(t, 0, last) : min(t, last), min(lane, in.signals.height - 1),
      [&](const Expr& value) { return cast(form.type, value); });
  Halide::Func samples = stages.loaded;
  if (form.side > 1) {
    Halide::Func wide("wide");
    wide(t, lane, item) = Halide::cast<double>(samples(t, lane, item));
    samples = (stages.by_lanes = transposed_copy(wide, 0, form.side, "by_lanes")).copy;
  }

  const Expr steps = form.fixed_steps > 0 ? form.fixed_steps : in.signals.width;
  stages.loops = {Halide::RDom(0, form.state(), "state"), Halide::RDom(0, steps / form.round, "rounds")};
  stages.work(t, lane, item) = Halide::undef<double>();
  stages.work(stages.loops[0], lane, item) =
      in.start(stages.loops[0], min(lane, in.signals.height - 1), item);
  add_steps(stages, in, form, samples, stages.loops[1] * form.round, form.round);
  if (form.round > 1 && form.fixed_steps == 0) {
    stages.loops.emplace_back(steps / form.round * form.round, steps % form.round, "rest");
    add_steps(stages, in, form, stages.loaded, stages.loops[2], 1);
  }

  Halide::Func outputs("outputs");
  outputs(t, lane, item) = stages.work(form.state() + t, lane, item);
  if (form.side > 1) outputs = (stages.by_time = transposed_copy(outputs, 1, form.side, "by_time")).copy;
  stages.results(t, lane, item) = cast(form.type, outputs(t, lane, item));
  stages.output(t, lane, item) = stages.results(form.fixed_steps > 0 ? t % form.fixed_steps : t, lane, item);

  // After a silence the state would stay among the denormals, which are slow.
  const Expr bits = Halide::reinterpret<std::uint64_t>(stages.work(stages.k, lane, item));
  const Expr exponent = bits << 1 >> 53;
  stages.end(stages.k, lane, item) = Halide::reinterpret<double>(select(exponent < 32, 0, bits));
  return stages;
}

struct CarryInputs {
  Halide::Func added;       ///< (k, j, item)
  Halide::Expr count;       ///< Along j.
  Halide::Func transition;  ///< (column, row). No section's state depends on that of a later one.
  Halide::Func before;      ///< (k, g, item): the state at the end of each group.
  Halide::Expr has_before;  ///< Otherwise every group starts from 0.
};

/// state(j) = transition * state(j - 1) + added(j), in groups of `abi::iir_carry_group`. The result is
/// (k, place in the group, group, item). It has room for `kept` states of each: all, or only the last.
inline Halide::Func carry_states(const CarryInputs& in, int state, int kept) {
  using Halide::Expr;
  const Halide::Var k("k"), j("j"), g("g"), item("item");
  const Halide::RDom step(0, abi::iir_carry_group, "step");
  Halide::Func states("carried");
  states(k, j, g, item) = Halide::undef<double>();
  std::vector<Expr> earlier, slots, values;
  for (int row = 0; row < state; ++row) {
    const Expr first = select(in.has_before && g > 0, in.before(row, max(g - 1, 0), item), Expr(0.0));
    earlier.push_back(select(step == 0, first, states(row, clamp(step - 1, 0, kept - 1), g, item)));
  }
  for (int row = 0; row < state; ++row) {
    Expr value = in.added(row, min(g * abi::iir_carry_group + step, in.count - 1), item);
    for (int column = 0; column <= (row | 1); ++column) value += in.transition(column, row) * earlier[column];
    slots.emplace_back(row);
    values.push_back(value);
  }
  states(Halide::scatter(slots), min(step, kept - 1), g, item) = Halide::gather(values);
  return states;
}

}  // namespace halokit::algorithms
