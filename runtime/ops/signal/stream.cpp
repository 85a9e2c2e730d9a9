#include "ops/signal/stream.h"

#include "exec/convert.h"
#include "exec/executor.h"
#include "halokit/copy.h"
#include "ops/signal/arguments.h"

namespace halokit {

void KeptArray::place(const Call& call, Memory memory, Shape shape, DType dtype, std::int64_t first,
                      std::int64_t end) {
  const cuda::Gpu* const gpu = memory == Memory::cuda ? call.queue.gpu : nullptr;
  if (array_.shape() == shape && array_.dtype() == dtype && gpu_ == gpu) return;
  Array placed(shape, dtype, memory);
  if (end > first) {
    // By way of the host, since the two may be on different GPUs.
    Array carried({shape.rows, end - first, shape.channels}, dtype);
    const Execution on_stream{.stream = call.queue.stream};
    copy(crop_columns(array_.view(), first, end - first), carried.view(), on_stream);
    copy(carried.view(), crop_columns(placed.view(), first, end - first), on_stream);
  }
  array_ = std::move(placed);
  gpu_ = gpu;
}

void check_block(const ConstView& block, std::int64_t channels, std::int64_t parts) {
  if (block.shape.rows != channels)
    fail("the block has {} channels, but the stream has {}", block.shape.rows, channels);
  if (parts != 0 && block.shape.columns != 0 && block.shape.channels != parts)
    fail("the block is {}, but those before it were not", parts == 1 ? "complex" : "real");
}

WindowStream::WindowStream(const Form& form)
    : form_(form), short_block_(std::max(form.windows.reach + 1, (std::int64_t{1} << 18) / form.channels)) {
  if (form.border == Border::wrap) fail("a stream cannot wrap, since its start would need its end");
}

Shape WindowStream::output_shape(std::int64_t samples, bool is_complex) const {
  if (samples < 0) fail("a block cannot have {} samples", samples);
  const bool folds = form_.border > Border::nearest;
  const bool waits = folds && seen_ + samples <= form_.windows.reach;
  return {form_.out_channels, waits ? 0 : form_.windows.ending_before(seen_ + samples) - made_,
          is_complex ? 2 : form_.parts_of_taps};
}

Shape WindowStream::flush_shape() const {
  return {form_.out_channels, form_.windows.outputs_of(seen_) - made_, std::max(parts_, form_.parts_of_taps)};
}

void WindowStream::process(const ConstView& block, const View& out, const Execution& execution) {
  check_block(block, form_.channels, parts_);
  const DType sums = check_signals(block, out, output_shape(block.shape.columns, block.shape.channels == 2));
  if (block.shape.columns == 0) return;

  const bool any_out = out.shape.columns > 0;
  const auto estimate = [&](const Call& cpu, bool on_gpu) {
    return any_out ? cost(cpu, on_gpu, {block, out}) : Cost{};
  };
  const bool in_place = any_out && overlap(block, out);
  const Traffic traffic{.bytes = bytes_of(block) + bytes_of(out), .in_place = in_place};
  Executor::on_best_device(
      execution, block, traffic, estimate, Capture::refused, [&](const Executor& executor) {
        if (any_out) executor.check_beside_input(out, "output");
        const Call& call = executor.call();
        place_buffer(call, block.memory, block.shape.channels, sums);
        executor.timed([&] {
          // The end of the block is read after the outputs are written.
          const StagedInput apart(call.beside(block.memory), block, {.own_copy = in_place});
          filter_block(call, apart.view(), out, sums);
        });
      });
  seen_ += block.shape.columns;
  made_ += out.shape.columns;
  parts_ = block.shape.channels;
}

void WindowStream::flush(const View& out, const Execution& execution) {
  const Shape shape = flush_shape();
  const DType sums = check_signals({nullptr, buffer_.view().dtype, {form_.channels, 0}}, out, shape);
  if (shape.columns > 0) {
    const Executor executor(execution, out);
    place_buffer(executor.call(), out.memory, parts_, sums);
    executor.timed([&] { filter_buffer(executor.call(), 0, out, sums); });
  }
  reset();
}

/// There is room to move the held samples back to the start without overlap.
void WindowStream::place_buffer(const Call& call, Memory memory, std::int64_t parts, DType sums) {
  buffer_.place(call, memory, {form_.channels, 2 * form_.windows.reach + short_block_, parts}, sums,
                end_ - held(), end_);
}

void WindowStream::filter_buffer(const Call& call, std::int64_t more, const View& out, DType sums) {
  if (out.shape.columns == 0) return;
  const SignalPiece piece{crop_columns(buffer_.view(), end_ - held(), held() + more), out, seen_ - held(),
                          made_};
  const auto filter_inside = [&](const SignalPiece& inside) { filter(call, inside, sums); };
  filter_with_border(call, form_.windows, form_.border, piece, std::cref(filter_inside));
}

void WindowStream::filter_block(const Call& call, const ConstView& block, const View& out, DType sums) {
  const std::int64_t samples = block.shape.columns, reach = form_.windows.reach;
  const std::int64_t head = samples <= short_block_ ? samples : reach + 1;
  // A block that is cancelled leaves the state as it was, so the state is never half stored.
  Call to_the_end = call.unreported();
  to_the_end.cancel = nullptr;
  const auto store = [&](const ConstView& from, std::int64_t at) {
    if (from.shape.columns > 0)
      convert(to_the_end, from, crop_columns(buffer_.view(), at, from.shape.columns));
  };

  if (end_ + head > buffer_.view().shape.columns) {
    store(crop_columns(buffer_.view(), end_ - held(), held()), 0);
    end_ = held();
  }
  store(crop_columns(block, 0, head), end_);
  const std::int64_t head_outputs = output_shape(head, false).columns;
  filter_buffer(call, head, crop_columns(out, 0, head_outputs), sums);
  if (const std::int64_t rest = out.shape.columns - head_outputs; rest > 0)
    filter(call, {block, crop_columns(out, head_outputs, rest), seen_, made_ + head_outputs}, sums);

  if (head < samples) store(crop_columns(block, samples - reach, reach), 0);
  end_ = head < samples ? reach : end_ + head;
}

}  // namespace halokit
