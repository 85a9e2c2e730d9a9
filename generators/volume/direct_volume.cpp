#include "schedules/volume/direct_volume.h"
#include "generators/filter/abi.h"
#include "generators/volume/brick_generator.h"
#include "schedules/common/prefetch.h"

namespace halokit::generators {

class DirectVolume : public WindowGenerator<SourceGenerator<DirectVolume, 4>> {
 public:
  Input<double> fill{"fill"};
  Input<Buffer<void, 3>> taps{
      "taps"};  ///< (row, column, plane), with rows as `abi::taps_pitch` lays them out.
  Input<int> tap_rows{"tap_rows"};
  Input<bool> accumulate{"accumulate"};
  Input<Buffer<void, 4>> earlier{"earlier"};  ///< The same memory as `out`.

  void configure() {
    taps.set_type(type);
    earlier.set_type(type);
    out.set_type(type);
  }

  void generate() {
    const auto tuning = parse_knobs<schedules::DirectVolumeKnobs>(knobs);
    const Halide::Type sums = type;
    const int pitch = abi::taps_pitch(tuning.max_rows, tuning.band);
    start_at_origin(taps, earlier);
    taps.set_host_alignment(16).dim(0).set_extent(pitch).dim(1).set_stride(pitch);
    taps.dim(2).set_stride(taps.dim(2).stride() / pitch * pitch);

    const algorithms::Triple count{taps.height(), clamp(tap_rows, 1, tuning.max_rows), taps.dim(2).extent()};
    const algorithms::Triple reach =
        on_gpu() ? algorithms::Triple{tuning.max_reach, tuning.max_rows - 1, tuning.max_planes - 1}
                 : algorithms::Triple{clamp((count.u - 1) * channels, 0, tuning.max_reach), count.y - 1,
                                      clamp(count.z, 1, tuning.max_planes) - 1};
    algorithms::Bricks bricks = cut(tuning, sums);
    const algorithms::Source samples = source(sums.bits() == 64);
    require_unit_stride();
    bricks.stage(bordered(samples, as_uint8.dim(2).extent(), fill,
                          [&](const Expr& sample) { return Halide::cast(sums, sample); }),
                 reach);
    auto stages = algorithms::correlate_bricks(bricks, {taps, count, channels}, tuning.band,
                                               tuning.max_rows > tuning.band, earlier, accumulate);
    schedules::schedule_direct_volume(finish(bricks, stages.sum), stages,
                                      tuning.across * tuning.columns * bricks.shape.lanes + tuning.max_reach);
    if (!on_gpu()) schedules::prefetch_ahead(get_pipeline(), samples, 4);
  }
};

}  // namespace halokit::generators

HALIDE_REGISTER_GENERATOR(halokit::generators::DirectVolume, direct_volume)
