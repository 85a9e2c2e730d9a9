#pragma once

#include <memory>

#include "core/fail.h"
#include "exec/cost_model.h"
#include "halokit/array.h"
#include "ops/signal/windows.h"

namespace halokit {

/// What a stream keeps from one block to the next. It follows the blocks from one memory to another.
class KeptArray {
 public:
  /// Makes room of that shape and type in `memory`, on the call's GPU if that is one. Columns from `first` to
  /// `end` keep their values.
  void place(const Call& call, Memory memory, Shape shape, DType dtype, std::int64_t first, std::int64_t end);

  [[nodiscard]] View view() { return array_.view(); }

 private:
  Array array_;
  const cuda::Gpu* gpu_ = nullptr;
};

/// Throws unless a block has so many channels, and so many parts if `parts` is not 0.
void check_block(const ConstView& block, std::int64_t channels, std::int64_t parts);

/// A stream of any filter whose outputs each read a window of samples.
///
/// The last samples wait in a buffer. A short block is appended to them and filtered there. Of a long one
/// only the start is, whose windows reach back before it; the rest is filtered where it lies.
class WindowStream {
 public:
  struct Form {
    SignalWindows windows;
    Border border;
    std::int64_t channels;
    std::int64_t out_channels;
    std::int64_t parts_of_taps;
  };

  explicit WindowStream(const Form& form);
  virtual ~WindowStream() = default;
  WindowStream(const WindowStream&) = delete;
  WindowStream& operator=(const WindowStream&) = delete;

  [[nodiscard]] Shape output_shape(std::int64_t samples, bool is_complex) const;
  void process(const ConstView& block, const View& out, const Execution& execution);
  [[nodiscard]] Shape flush_shape() const;
  void flush(const View& out, const Execution& execution);
  void reset() { seen_ = made_ = end_ = parts_ = 0; }

  [[nodiscard]] const SignalWindows& windows() const { return form_.windows; }

 private:
  [[nodiscard]] virtual Cost cost(const Call& cpu, bool on_gpu, const SignalPiece& piece) const = 0;
  /// With zeros outside the piece's signals.
  virtual void filter(const Call& call, const SignalPiece& piece, DType sums) = 0;

  [[nodiscard]] std::int64_t held() const { return std::min(seen_, form_.windows.reach); }
  void place_buffer(const Call& call, Memory memory, std::int64_t parts, DType sums);
  void filter_block(const Call& call, const ConstView& block, const View& out, DType sums);
  /// From the held samples, and so many that follow them in the buffer.
  void filter_buffer(const Call& call, std::int64_t more, const View& out, DType sums);

  Form form_;
  std::int64_t short_block_;
  KeptArray buffer_;
  std::int64_t seen_ = 0, made_ = 0;  ///< Samples and outputs of this signal.
  std::int64_t end_ = 0;              ///< Of the held samples in the buffer.
  std::int64_t parts_ = 0;            ///< Of this signal's samples, once there are any.
};

/// Runs `work(*state)` as a public call of a stream.
template <class State, class Work>
auto with_stream(const char* operation, const std::unique_ptr<State>& state, const Work& work) {
  return as_operation(operation, [&] {
    if (!state) fail("the stream has been moved from");
    return work(*state);
  });
}

}  // namespace halokit
