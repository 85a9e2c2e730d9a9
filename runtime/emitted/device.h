#pragma once

#include "emitted/run.h"

/// Where the images are. A library has cpu.cpp or cuda.cpp for this.
namespace halokit::emitted {

/// The most rows of blocks in a CUDA grid.
constexpr std::int64_t grid_rows = 65535;

/// A handle for each GPU, made at its first use.
using PerGpu = void* [16];

/// Values that the library holds.
struct Constants {
  const void* data;
  std::int64_t bytes;
  PerGpu copies = {};
};

/// Fails unless `data` lies on the device, and on the same one as the images before it.
void enter_device(Run& run, const char* what, const void* data);
void leave_device(Run& run);

/// Aligned for any vector. Null, with the run failed, if there is none.
void* borrow_memory(Run& run, std::int64_t bytes);
void return_memory(Run& run, void* memory);

/// Between views of one shape and type, with adjacent samples. Either may be on the host, which has its
/// result when this returns.
void copy_rows(Run& run, const View& from, const View& to);

/// Where kernels find them.
const void* on_device(Run& run, Constants& constants);

}  // namespace halokit::emitted
