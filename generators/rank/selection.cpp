#include "generators/volume/brick_generator.h"
#include "schedules/rank/rank.h"

namespace halokit::generators {

/// The highest or the median of the keys under any footprint.
class Selection : public BrickGenerator<KernelGenerator<Selection>> {
 public:
  Input<Buffer<void, 1>> keys{"keys"};
  Input<int> row_stride{"row_stride"}, plane_stride{"plane_stride"}, item_stride{"item_stride"};
  Input<Buffer<int, 1>> offsets{"offsets"};  ///< It has one more than the footprint, of any valid value.
  Input<std::int64_t> flip{"flip"};
  Input<bool> as_keys{"as_keys"};  ///< Of the output.
  Input<bool> skips_nan{"skips_nan"};

  void configure() {
    keys.set_type(type);
    out.set_type(type);
  }

  void generate() {
    const auto tuning = parse_knobs<schedules::SelectionKnobs>(knobs);
    start_at_origin(keys, offsets);
    algorithms::Bricks bricks = cut(tuning, type);
    const algorithms::KeysUnderFootprint window{keys,        keys.width(), row_stride,         plane_stride,
                                                item_stride, offsets,      offsets.width() - 1};
    const algorithms::Selection selection =
        tuning.median
            ? algorithms::select_median(bricks, window, type.value().is_float(), skips_nan, tuning.together)
            : algorithms::select_highest(bricks, window);
    Func samples("samples");
    samples(bricks.here()) =
        reinterpret(type, select(as_keys, selection.key, algorithms::bits_of(type, selection.key, flip)));
    schedules::schedule_selection(finish(bricks, samples), selection);
  }
};

}  // namespace halokit::generators

HALIDE_REGISTER_GENERATOR(halokit::generators::Selection, selection)
