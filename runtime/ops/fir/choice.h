#pragma once

#include "ops/fir/job.h"

namespace halokit {

/// The length of the transforms that do the job soonest, or 0 for the direct method. Throws if `method` is
/// `fft` and the call cannot obey.
std::int64_t choose_fir_transform(const Call& call, const FirJob& job, FirMethod method);

/// Whether host data is done sooner on a GPU. Only the job's shapes and types matter.
bool gpu_pays(const FirJob& job, FirMethod method, int threads);

}  // namespace halokit
