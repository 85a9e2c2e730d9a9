#include <cstring>

#include "convert_variants.h"
#include "core/volumes.h"
#include "exec/chunks.h"
#include "exec/constants.h"
#include "exec/convert.h"
#include "exec/launch.h"
#include "exec/shuffles.h"
#include "exec/transfers.h"

namespace halokit {

namespace {

void copy_dense_on_host(const Call& call, void* to, const void* from, std::int64_t bytes) {
  // Few, long runs: memcpy then writes past the cache, without first reading what it overwrites.
  const std::int64_t run =
      round_up(std::clamp<std::int64_t>(ceil_div(bytes, call.threads), 256 << 10, 256 << 20), 4096);
  call.parallel_for(ceil_div(bytes, run), call.threads, [&](std::int64_t part) {
    const std::int64_t first = part * run;
    std::memcpy(static_cast<char*>(to) + first, static_cast<const char*>(from) + first,
                std::min(run, bytes - first));
  });
}

void convert_in_one_memory(const Call& call, const ConstBatch& from, const Batch& to) {
  if (from.dtype == to.dtype && is_dense(from) && is_dense(to)) {
    if (call.on_gpu()) return cuda::copy_bytes(call.queue, to.data, from.data, bytes_of(from));
    return copy_dense_on_host(call, to.data, from.data, bytes_of(from));
  }
  if (!call.on_gpu() && convert_by_shuffles(call, from, to)) return;
  if (from.shape.channels > 16 && !(has_flat_rows(from) && has_flat_rows(to))) {
    // So many channels are the rows of a volume's planes.
    for (std::int64_t item = 0; item < from.items; ++item)
      convert_in_one_memory(call, planes_of(from, item), planes_of(to, item));
    return;
  }
  const auto& variant = call.choose(variants::convert, to.dtype);
  for_each_flat(from, to, [&](const ConstBatch& in, const Batch& out) {
    // The kernel indexes with 64 bits, but a buffer holds its strides in 32, and a grid its blocks.
    const bool near = std::max(std::abs(in.item_stride), std::abs(out.item_stride)) <= max_extent;
    const std::int64_t together = near ? std::max<std::int64_t>(max_extent / in.shape.samples(), 1) : 1;
    for (std::int64_t first = 0; first < in.items; first += together)
      launch_on_batch(call, variant, crop_items(in, first, together),
                      Buffer::of(crop_items(out, first, together)));
  });
}

/// The driver stages a few bytes itself, sooner than our transfers could start.
void upload_small(const Call& call, const ConstBatch& from, const Batch& to) {
  const StagedInput packed(call.on_host(), from, {to.dtype, Layout::adjacent, true});
  const StagedOutput landed(call, to, {to.dtype, Layout::adjacent, !is_dense(to)});
  // A graph would read the host's memory anew at each run.
  std::optional<Constants> kept;
  const void* const bytes =
      call.captured
          ? kept.emplace(call, dense_view(packed.view().data, {1, bytes_of(to)}, DType::uint8, Memory::host))
                .view()
                .data
          : packed.view().data;
  cuda::copy_bytes(call.queue, landed.view().data, bytes, bytes_of(to));
  landed.deliver(call);
}

/// Crosses the bus in the narrower of the two types.
void transfer(const Call& call, const ConstBatch& from, const Batch& to) {
  const Needs carried{size_of(to.dtype) < size_of(from.dtype) ? to.dtype : from.dtype, Layout::adjacent};
  const Chunks chunks(call, {.out = carried, .window = Window{}, .unit = {1, 64}, .max_items = to.items},
                      {from, to}, transfer_chunk_bytes, false);
  const auto source = [&](std::int64_t index) { return ChunkSource(chunks[index], Window{}).part(); };
  const auto packed = [&](const void* data, Memory memory, std::int64_t index) {
    return laid_out(data, memory, chunks[index].out, carried);
  };

  Transfers transfers{chunks.count()};
  if (to.memory == Memory::cuda) {
    transfers.in_bytes = chunks.bytes();
    transfers.pack = [&](std::int64_t index, void* pinned) {
      convert_in_one_memory(call.on_host(), source(index), packed(pinned, Memory::host, index));
      return bytes_of(packed(pinned, Memory::host, index));
    };
    transfers.compute = [&](std::int64_t index, const Call& lane, void* in, void*) {
      convert_in_one_memory(lane, packed(in, Memory::cuda, index), chunks[index].out);
      return std::int64_t{0};
    };
  } else {
    transfers.out_bytes = chunks.bytes();
    transfers.compute = [&](std::int64_t index, const Call& lane, void*, void* out) {
      convert_in_one_memory(lane, source(index), packed(out, Memory::cuda, index));
      return bytes_of(packed(out, Memory::cuda, index));
    };
    transfers.unpack = [&](std::int64_t index, const void* pinned) {
      convert_in_one_memory(call.on_host(), packed(pinned, Memory::host, index), chunks[index].out);
    };
  }
  run_transfers(call, transfers);
}

/// The kernel's vectors and warps run along rows, so rows should be long, and close together in the output.
void straighten(ConstBatch& from, Batch& to) {
  const Shape shape = to.shape;
  if (shape.channels > 1) return;
  constexpr std::int64_t long_run = 32;
  if (!is_dense(to) && is_dense(transposed(from)) && is_dense(transposed(to)) &&
      shape.samples() <= max_extent) {
    from.shape = to.shape = {1, shape.samples()};
    from.strides = to.strides = dense_strides(to.shape);
  } else if (is_column_major(to) ? shape.rows >= long_run
                                 : shape.columns < long_run && shape.rows > long_run * shape.columns) {
    from = transposed(from);
    to = transposed(to);
  }
}

}  // namespace

void convert(const Call& call, const ConstBatch& from, const Batch& to) {
  ConstBatch source = from;
  Batch target = to;
  straighten(source, target);
  if (from.memory == to.memory) return convert_in_one_memory(call.beside(to.memory), source, target);
  const bool small = call.captured || bytes_of(to) <= call.chunk_bytes(transfer_chunk_bytes) / 16;
  (to.memory == Memory::cuda && small ? upload_small : transfer)(call, source, target);
}

void clear(const Call& call, const View& dense) {
  if (call.on_gpu()) return cuda::clear_bytes(call.queue, dense.data, bytes_of(dense));
  std::memset(dense.data, 0, bytes_of(dense));
}

void download(const Call& call, const ConstView& from, void* to) {
  if (!call.on_gpu()) return copy_dense_on_host(call, to, from.data, bytes_of(from));
  call.check_may_wait();
  cuda::copy_bytes(call.queue, to, from.data, bytes_of(from));
  call.wait();
}

}  // namespace halokit
