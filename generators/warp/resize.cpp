#include "schedules/warp/resize.h"

#include "generators/common/source_generator.h"
#include "schedules/common/prefetch.h"

namespace halokit::generators {

/// Each pair is for x and for y, as in `algorithms::ResizedAxis`.
class Resize : public SourceGenerator<Resize, 3> {
 public:
  Input<int> channels{"channels"};
  Input<Buffer<std::int32_t, 1>[2]> first { "first" };
  Input<Buffer<void, 2>[2]> weights { "weights" };
  Input<double[2]> scale{"scale"};
  Input<int[2]> least{"least"};
  Input<int[2]> most{"most"};
  Input<int> tile_side{"tile_side"};  ///< The height of a CPU task, or the width that a patch serves.
  Output<Buffer<void, 3>> out{"out"};

  void configure() {
    weights.set_type(algorithms::blend_type(type));
    out.set_type(type);
  }

  void generate() {
    const auto tuning = parse_knobs<schedules::ResizeKnobs>(knobs);
    const auto along = [&](int axis) {
      Halide::ImageParam starts = first[axis], taps = weights[axis];
      start_at_origin(starts, taps);
      return algorithms::ResizedAxis{starts,      taps,        taps.width(), starts.width(),
                                     scale[axis], least[axis], most[axis]};
    };
    const algorithms::Source samples = filter_source();
    require_unit_stride();
    const algorithms::ResizedAxis across = along(0);
    const int lanes = on_gpu() ? 1 : natural_vector_size(algorithms::blend_type(type));
    auto stages = algorithms::resize(samples, max(channels, 1), tuning.across ? &across : nullptr, along(1),
                                     type, lanes, tuning.down_first, tuning.patch);
    out = stages.output;
    start_at_origin(out);
    if (tuning.patch > 0) {
      schedules::schedule_resize_by_patches(stages, samples, tuning, max(tile_side, 1));
    } else if (on_gpu()) {
      schedules::schedule_resize_by_samples(stages, samples, tuning);
    } else if (tuning.down_first) {
      schedules::schedule_shrink_cpu(stages, samples, tuning, lanes);
    } else {
      schedules::schedule_resize_cpu(stages, samples, tuning, max(tile_side, 1), lanes);
      schedules::prefetch_ahead(get_pipeline(), samples, 3);
    }
  }
};

}  // namespace halokit::generators

HALIDE_REGISTER_GENERATOR(halokit::generators::Resize, resize)
