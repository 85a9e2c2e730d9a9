#pragma once

#include <functional>

#include "exec/kernel.h"

namespace halokit {

/// Kernels are lent and not returned, so that a stream's block allocates nothing.
using UseKernel = std::function<void(const Kernel&)>;

/// Lends the real kernel for one part of the taps: 0 for the real, and 1 for the imaginary. It gets jobs like
/// that one.
using LendPartKernel = std::function<void(std::int64_t part, const Job& like, const UseKernel& use)>;

/// Runs and reports a job whose signals or taps may be complex, with the kernels for real ones.
void execute_by_parts(const Call& call, std::int64_t parts_of_taps, const Job& job,
                      const LendPartKernel& lend);

}  // namespace halokit
