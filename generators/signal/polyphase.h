#pragma once

#include "generators/common/source.h"

/// Each output is the dot product of one phase of the taps with its own window of the signal. Windows and
/// phases repeat, so the outputs are folded into rows, which share the tables that give both.
namespace halokit::algorithms {

struct PolyphaseInputs {
  Source signals;        ///< (sample, channel). Every window lies inside them.
  Halide::Func starts;   ///< (u): the first sample of that output's window, in the first row.
  Halide::Func phases;   ///< (u)
  Halide::Func weights;  ///< (tap, phase), with zeros up to whole vectors.
  Halide::Expr phase_count;
  Halide::Expr taps;
  Halide::Expr first;     ///< Is added to `starts`.
  Halide::Expr row_step;  ///< From a row's samples to the next row's.
  Halide::Expr tap_step;  ///< Over 1 where the outputs of a row, and its samples, are interleaved channels.
  Halide::Expr width, height;  ///< Of the output.
  Halide::Expr is_transposed;  ///< The output is (u, channel, row).
};

struct PolyphaseStages {
  Halide::Var lane{"lane"}, u{"u"}, y{"y"}, item{"item"};
  Halide::RDom rounds{}, lanes{};
  Halide::Func parts{"parts"};  ///< (lane, u, y, item): the sum over every `lanes`th tap.
  Halide::Func sum{"sum"};
  Halide::Func output{"resampled"};  ///< (u, row, channel)
};

/// A `band` of neighbouring outputs all read the window and the phase of their first. The window is then long
/// enough for all, and each tap of the phase has a weight for each of them.
inline PolyphaseStages polyphase(const PolyphaseInputs& in, int lanes, int band) {
  using Halide::Expr;
  PolyphaseStages stages;
  const Halide::Var &lane = stages.lane, &u = stages.u, &y = stages.y, &item = stages.item;
  const Halide::Type real = in.weights.type();
  const Expr own_u = min(u / band * band, in.width - 1), own_y = min(y, in.height - 1);
  const Expr row = select(in.is_transposed, item, own_y);
  const Expr channel =
      unsafe_promise_clamped(select(in.is_transposed, own_y, item), 0, in.signals.height - 1);
  const auto sample = [&](const Expr& tap) {
    const Expr place = in.first + row * in.row_step + in.starts(own_u) + tap * in.tap_step;
    return in.signals.read(unsafe_promise_clamped(place, 0, in.signals.width - 1), channel,
                           [&](const Expr& value) { return Halide::cast(real, value); });
  };
  const auto weight = [&](const Expr& tap) {
    return in.weights(tap * band + u % band, unsafe_promise_clamped(in.phases(own_u), 0, in.phase_count - 1));
  };

  // A weight of 0 would still let in a NaN from past the window.
  const Expr whole = (in.taps - 1) / lanes, last = whole * lanes + lane;
  const Halide::Type bits = Halide::Int(real.bits());
  const Expr kept = Halide::cast(bits, select(lanes == 1 || last < in.taps, -1, 0));
  stages.parts(lane, u, y, item) = weight(last) * reinterpret(real, reinterpret(bits, sample(last)) & kept);
  stages.rounds = Halide::RDom(0, whole, "rounds");
  const Expr tap = stages.rounds * lanes + lane;
  stages.parts(lane, u, y, item) += weight(tap) * sample(tap);

  stages.lanes = Halide::RDom(0, lanes, "lanes");
  stages.sum(u, y, item) = Halide::cast(real, 0);
  stages.sum(u, y, item) += stages.parts(stages.lanes, u, y, item);
  stages.output(u, y, item) = stages.sum(u, y, item);
  return stages;
}

}  // namespace halokit::algorithms
