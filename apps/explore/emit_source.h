#pragma once

#include "explore/explore.h"

namespace halokit::explore {

/// The documented C header of an emitted library.
std::string emitted_header(const Request& request, const Problem& problem);

/// The C++ that defines its functions. It includes that header as "emitted.h".
std::string emitted_source(const Request& request, const Problem& problem, const Json& candidate,
                           bool has_cubins);

std::string c_type(DType dtype);
/// The knobs of a candidate, as the items of an array of `Setting`.
std::string settings_of(const Json& candidate);

}  // namespace halokit::explore
