#pragma once

#include <cstdint>

namespace halokit::test {

/// How often this thread has called `operator new`.
std::int64_t allocations();

}  // namespace halokit::test
