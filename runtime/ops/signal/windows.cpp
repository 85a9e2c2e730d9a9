#include "ops/signal/windows.h"

#include "exec/executor.h"
#include "ops/warp/whole_shift.h"

namespace halokit {
namespace {

/// Signals of up to this length are quicker copied whole than cut.
constexpr std::int64_t short_signal = 2048;

}  // namespace

void filter_whole_windows(const Call& call, const SignalWindows& windows, Border border,
                          const SignalPiece& piece, const PieceFilter& filter) {
  const std::int64_t samples = piece.signals.shape.columns;
  const std::int64_t first = piece.first_output, end = first + piece.out.shape.columns;
  std::int64_t inner_first =
      std::clamp(windows.ending_before(piece.first_sample + windows.reach), first, end);
  std::int64_t inner_end = std::clamp(windows.ending_before(piece.first_sample + samples), inner_first, end);
  if (inner_end - inner_first < end - first && samples <= short_signal) inner_first = inner_end = end;

  const auto outputs = [&](std::int64_t from, std::int64_t to) {
    return SignalPiece{piece.signals, crop_columns(piece.out, from - first, to - from), piece.first_sample,
                       from};
  };
  const bool interleaved = samples > 1 && is_column_major(piece.signals);
  const Layout layout = interleaved ? Layout::adjacent_rows : Layout::adjacent;
  std::array<std::optional<Staged>, 2> copies;
  const auto extended = [&](std::int64_t from, std::int64_t to, std::optional<Staged>& copy) {
    SignalPiece own = outputs(from, to);
    if (from == to) return own;
    const Call beside = call.beside(piece.signals.memory);
    own.first_sample = windows.start(from);
    own.signals.shape.columns = windows.start(to - 1) + windows.reach + 1 - own.first_sample;
    const Batch& room = copy.emplace(beside, own.signals, Needs{{}, layout, true}).view();
    execute(beside, WholeShift({own.first_sample - piece.first_sample, 0}, border, 0), {piece.signals, room});
    own.signals = room;
    return own;
  };
  const SignalPiece head = extended(first, inner_first, copies[0]),
                    tail = extended(inner_end, end, copies[1]);
  for (const SignalPiece& part : {outputs(inner_first, inner_end), head, tail}) {
    if (part.out.shape.columns > 0) filter(part);
  }
}

}  // namespace halokit
