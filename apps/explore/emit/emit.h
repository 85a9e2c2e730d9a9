#pragma once

#include "explore/builder.h"

namespace halokit::explore {

/// Throws now for a name, a problem or a target that `emit` would refuse.
void check_emission(const Request& request, const Problem& problem, const Builder& builder);

/// Writes libNAME.a and NAME.h. Where the problem stands alone, the library holds the candidate's kernel and
/// runtime/emitted. Otherwise, and without a candidate, it holds a private copy of what it needs of halokit
/// too.
void emit(const Request& request, const Problem& problem, const Builder& builder,
          const std::optional<Json>& candidate);

}  // namespace halokit::explore
