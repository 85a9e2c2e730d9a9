#include "generators/volume/brick_generator.h"

namespace halokit::generators {

/// Copies a part of some volumes and of their border: the samples themselves, or their keys.
class Pad : public KeyWindowGenerator<Pad> {
 public:
  Input<bool> as_keys{"as_keys"};
  Input<bool> nan_is_highest{"nan_is_highest"};

  void generate() {
    const auto tuning = parse_knobs<schedules::PadKnobs>(knobs);
    algorithms::Bricks bricks = cut(tuning, type);
    bricks.stage(keys([&](const Expr& sample) {
                   const Expr key = algorithms::key_of(sample, flip, nan_is_highest);
                   return select(as_keys, key, reinterpret(key.type(), sample));
                 }),
                 {0, 0, 0});
    Func copied("copied");
    copied(bricks.here()) = reinterpret(type, bricks.neighbour({0, 0, 0}));
    finish(bricks, copied).stage_input(tuning.across * tuning.columns * bricks.shape.lanes, /*by_rows=*/true);
  }
};

}  // namespace halokit::generators

HALIDE_REGISTER_GENERATOR(halokit::generators::Pad, pad)
