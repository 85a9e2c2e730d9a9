#include "schedules/piv/window_fft.h"
#include "generators/common/generator.h"

namespace halokit::generators {

/// For the usual sizes of PIV's windows.
class WindowFft : public KernelGenerator<WindowFft> {
 public:
  Input<Buffer<float, 4>> tiles{"tiles"};
  Input<Buffer<float, 2>> energies{"energies"};
  Output<Buffer<float, 3>> planes{"planes"};  ///< May be the first frame's tiles.

  void generate() {
    const auto tuning = parse_knobs<schedules::WindowFftKnobs>(knobs);
    const int lanes = on_gpu() ? 1 : natural_vector_size<float>();
    auto stages = algorithms::correlate_windows(
        tiles, energies, {tuning.side, tuning.side, tuning.radix, tuning.last_radix, false}, lanes);
    planes = stages.output;
    start_at_origin(tiles, energies, planes);
    if (on_gpu()) {
      schedules::schedule_window_fft_cuda(stages, tuning);
    } else {
      schedules::schedule_window_fft_cpu(stages, tuning, lanes);
    }
  }
};

}  // namespace halokit::generators

HALIDE_REGISTER_GENERATOR(halokit::generators::WindowFft, window_fft)
