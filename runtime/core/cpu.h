#pragma once

#include "core/variant.h"

namespace halokit {

/// The highest level that this processor runs and HALOKIT_CPU_LEVEL allows.
Target cpu_level();

/// As /proc/cpuinfo has it.
const std::string& processor_name();

/// The processors in the affinity mask, or fewer if a control group's quota says so.
int default_threads();

/// Whether the processor has AVX-512's integer dot products, and the rest of what came with Ice Lake.
bool has_vnni();

/// Halide's name for a processor with those, if this one has all that the name implies. Else empty.
std::string_view dot_product_feature();

}  // namespace halokit
