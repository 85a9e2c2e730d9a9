#pragma once

#include "explore/builder.h"

namespace halokit::explore {

/// The C++ compiler for this machine.
std::string native_compiler();

/// Throws if the target's compiler, or a file of the installation, is missing.
void check_tools(const Request& request, const Builder& builder);

/// Makes one object of the kernels, the folder's entry.cpp and what they need. It shows only the header's
/// functions. A hosted one has halokit's own code and the C++ runtime in it.
std::string link_library(const Request& request, const Builder& builder, const WorkFolder& folder,
                         bool is_hosted, std::vector<std::string> kernels);

}  // namespace halokit::explore
