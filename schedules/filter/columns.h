#pragma once

#include "generators/filter/columns.h"
#include "schedules/common/knobs.h"
#include "schedules/common/staging.h"

namespace halokit::schedules {

/// Gives a stage that reads `columns` a copy for each sample type, with a fill and without. Call this last.
inline void specialize_reads(Halide::Stage stage, const algorithms::Columns& columns) {
  for (Halide::Stage copy : specialize_types(std::move(stage), columns.source))
    copy.specialize(columns.may_fill());
}

}  // namespace halokit::schedules
