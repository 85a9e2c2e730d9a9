#pragma once

#include "explore/campaign.h"

namespace halokit::explore {

/// Throws now for a name or a problem that `emit` would refuse.
void check_emission(const Request& request, const Problem& problem);

/// Writes libNAME.a and NAME.h. The library holds the candidate and a private copy of what it needs of
/// halokit.
void emit(const Request& request, const Campaign& campaign, const Json& candidate);

}  // namespace halokit::explore
