#pragma once

namespace halokit {

/// The threads that a CUDA block may have, on every supported GPU.
constexpr int max_block_threads = 1024;

}  // namespace halokit
