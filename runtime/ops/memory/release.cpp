#include "core/host_memory.h"
#include "exec/constants.h"
#include "exec/pinned.h"
#include "fft/fft.h"
#include "halokit/machine.h"
#include "ops/filter/fused_spectrum.h"
#include "ops/signal/polyphase.h"
#include "ops/warp/windows.h"

namespace halokit {

void release_memory() {
  as_operation("release_memory", [] {
    FusedSpectrum::forget();
    AxisWindows::forget();
    forget_resamplers();
    Constants::forget();
    fft::forget_transforms();
    cuda::forget_graphs();
    Pinned::release_idle();
    for (const cuda::Gpu* const gpu : cuda::started_gpus()) cuda::release_unused_memory(*gpu);
    release_host_blocks();
  });
}

}  // namespace halokit
