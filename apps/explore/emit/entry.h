#pragma once

#include "explore/emit/library.h"

namespace halokit::explore {

/// The documented C header of an emitted library.
std::string emitted_header(const Request& request, const Emission& emission);

/// The C++ that defines its functions, of which `body` does the work. It includes that header as "emitted.h".
std::string emitted_source(const Library& library, const Emission& emission, const std::string& body,
                           bool is_hosted);

}  // namespace halokit::explore
