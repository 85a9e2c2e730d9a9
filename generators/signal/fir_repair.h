#pragma once

#include "generators/common/numbers.h"
#include "generators/common/source.h"

namespace halokit::algorithms {

/// Signals that were filtered by FFT, `span` outputs at a time. All those of a stretch are non-finite if it
/// must be done again. `shares` workers divide a stretch among them.
struct FirRepairJob {
  Source signals;
  Halide::Func taps;
  Halide::Expr length;        ///< Of the taps.
  Halide::Expr first;         ///< The sample under the first tap of the first output.
  Halide::Parameter earlier;  ///< The same memory as the output.
  Halide::Expr span, shares;
  Halide::Expr outputs, channels;
};

struct RepairStages {
  Source source;
  Halide::Func sum{"sum"};
  Halide::Func output{"repaired"};
  Halide::RDom cells{};  ///< Member of a group, round, lane, share, stretch and channel.
};

/// Writes the sums of taps(q) * signals(first + m + q) where the output is non-finite, and nothing else.
/// Each of a share's `lanes` takes a `group` of outputs at a time.
inline RepairStages repair_fir(const FirRepairJob& job, int lanes, int group) {
  using Halide::Expr;
  const Halide::Var m("m"), k("k"), c("c");
  const Halide::Type type = job.taps.type();
  const auto as_unsigned = [](const Expr& index) { return Halide::cast<std::uint32_t>(index); };
  RepairStages stages{job.signals};
  const Halide::RDom q(0, job.length, "q");
  const Expr time = as_unsigned(job.first + m + k * lanes + q);
  const Expr last = job.signals.width - 1;
  const Expr sample = job.signals.read(
      unsafe_promise_clamped(Halide::cast<int>(min(time, as_unsigned(last))), 0, last),
      clamp(c, 0, job.signals.height - 1), [&](const Expr& value) { return cast(type, value); });
  stages.sum(k, m, c) = Halide::cast(type, 0);
  stages.sum(k, m, c) += job.taps(q) * select(time <= as_unsigned(last), sample, 0);

  const Expr rounds = (job.span + lanes * group * job.shares - 1) / (lanes * group * job.shares);
  Halide::RDom& r = stages.cells;
  r = Halide::RDom({{0, group},
                    {0, rounds},
                    {0, lanes},
                    {0, job.shares},
                    {0, (job.outputs + job.span - 1) / job.span},
                    {0, job.channels}},
                   "cell");
  const Expr start = r[4] * job.span;
  // A lane's probe is its own first output, which it therefore writes last.
  const Expr own = r[3] * rounds * lanes * group + r[2];
  const Expr place = own + (rounds - 1 - r[1]) * lanes * group, member = group - 1 - r[0];
  const Expr probe = clamp(start + min(own, job.span - 1), 0, job.outputs - 1);
  // Read from its buffer, it is tested before the sums. Halide would test a Func after them.
  r.where(!has_finite_bits(Halide::Internal::Call::make(job.earlier, {probe, r[5]})));
  r.where(as_unsigned(place + member * lanes) < as_unsigned(min(job.span, job.outputs - start)));
  stages.output(m, c) = Halide::undef(type);
  stages.output(unsafe_promise_clamped(start + place + member * lanes, 0, job.outputs - 1), r[5]) =
      stages.sum(member, start + place, r[5]);
  return stages;
}

}  // namespace halokit::algorithms
