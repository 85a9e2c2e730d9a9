#pragma once

#include "core/views.h"
#include "exec/call.h"

namespace halokit {

/// A dense temporary array in the memory of a call. On the GPU it lives in the order of the call's stream, so
/// it may go out of scope while kernels that use it are still queued.
class Scratch {
 public:
  Scratch(const Call& call, Shape shape, DType dtype);
  ~Scratch();
  Scratch(const Scratch&) = delete;
  Scratch& operator=(const Scratch&) = delete;

  [[nodiscard]] const View& view() const { return view_; }
  [[nodiscard]] void* data() const { return view_.data; }

 private:
  cuda::Queue queue_;
  View view_;
  std::shared_ptr<void> lasting_;
};

/// The same for a batch.
class ScratchBatch {
 public:
  ScratchBatch(const Call& call, Shape shape, std::int64_t items, DType dtype)
      : memory_(call, {items, shape.samples()}, dtype),
        batch_(dense_view(memory_.data(), shape, dtype, call.memory()), items, shape.samples()) {}

  [[nodiscard]] const Batch& batch() const { return batch_; }

 private:
  Scratch memory_;
  Batch batch_;
};

}  // namespace halokit
