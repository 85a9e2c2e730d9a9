#pragma once

#include <array>
#include <string_view>

#include "halokit/border.h"

namespace halokit {

/// In the order of the enum.
constexpr std::array<std::string_view, 5> border_names{"constant", "nearest", "reflect", "mirror", "wrap"};

constexpr std::string_view name_of(Border border) {
  return border_names.at(static_cast<std::size_t>(border));
}

}  // namespace halokit
