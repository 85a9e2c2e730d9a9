#pragma once

#include <functional>
#include <memory>

#include "exec/kernel.h"

namespace halokit {

/// Makes the real kernel for one part of the taps: 0 for the real, and 1 for the imaginary. It gets jobs
/// like that one.
using MakePartKernel = std::function<std::unique_ptr<Kernel>(std::int64_t part, const Job& like)>;

/// A filter of signals or taps that may be complex, from those for real ones. If all are real, it is that
/// one.
std::unique_ptr<Kernel> kernel_by_parts(const Call& call, std::int64_t parts_of_taps, const Job& like,
                                        const MakePartKernel& make);

}  // namespace halokit
