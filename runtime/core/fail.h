#pragma once

#include <fmt/core.h>

#include <utility>

#include "halokit/error.h"

namespace halokit {

template <class... Args>
[[noreturn]] void fail(fmt::format_string<Args...> format, Args&&... args) {
  throw Error(fmt::format(format, std::forward<Args>(args)...));
}

}  // namespace halokit
