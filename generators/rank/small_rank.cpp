#include "generators/rank/small_rank.h"
#include "generators/volume/brick_generator.h"
#include "schedules/rank/rank.h"

namespace halokit::generators {

/// The highest or the median of the keys in a small box, by a network.
class SmallRank : public KeyWindowGenerator<SmallRank> {
 public:
  Input<bool> as_keys{"as_keys"};  ///< Of the output. Only for the highest.
  Input<bool> nan_is_highest{"nan_is_highest"};

  void generate() {
    const auto tuning = parse_knobs<schedules::SmallRankKnobs>(knobs);
    const int most_reach = (tuning.side - 1) * tuning.max_channels;
    algorithms::Bricks bricks = cut(tuning, type);
    const Expr nan_wins = tuning.median ? Halide::cast<bool>(1) : Expr(nan_is_highest);
    // A GPU would widen a narrow key at every comparison.
    const Halide::Type key = algorithms::key_type(type),
                       held = on_gpu() ? key.with_bits(std::max(key.bits(), 32)) : key;
    bricks.stage(keys([&](const Expr& sample) {
                   return Halide::cast(held, algorithms::key_of(sample, flip, nan_wins));
                 }),
                 {on_gpu() ? most_reach : clamp((tuning.side - 1) * channels, 0, most_reach), tuning.side - 1,
                  tuning.planes - 1});
    Func ranked =
        algorithms::rank_of_bricks(bricks, tuning.side, tuning.planes, channels, [&](const auto& rows) {
          return tuning.median ? algorithms::sliding_medians(rows, tuning.side, type.value().is_float())
                               : algorithms::sliding_highest(rows, tuning.side);
        });
    Func samples("samples");
    const Expr found = Halide::cast(key, ranked(bricks.here())),
               bits = algorithms::bits_of(type, found, flip);
    samples(bricks.here()) = reinterpret(type, tuning.median ? bits : select(as_keys, found, bits));
    schedules::schedule_small_rank(finish(bricks, samples), ranked,
                                   tuning.across * tuning.columns * bricks.shape.lanes + most_reach);
  }
};

}  // namespace halokit::generators

HALIDE_REGISTER_GENERATOR(halokit::generators::SmallRank, small_rank)
