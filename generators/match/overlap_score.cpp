#include "generators/match/overlap_score.h"
#include "generators/common/generator.h"
#include "schedules/common/pointwise.h"
#include "schedules/match/knobs.h"

namespace halokit::generators {

class OverlapScore : public KernelGenerator<OverlapScore> {
 public:
  Input<Buffer<double, 3>> moments{"moments"};
  Input<double> least_pairs{"least_pairs"}, noise_a{"noise_a"}, noise_b{"noise_b"};
  Output<Buffer<float, 2>> out{"out"};

  void generate() {
    Func scores = algorithms::score_overlaps(moments, least_pairs, noise_a, noise_b);
    out = scores;
    start_at_origin(moments, out);
    schedules::tile_pointwise(scores, parse_knobs<schedules::OverlapScoreKnobs>(knobs), get_target());
  }
};

}  // namespace halokit::generators

HALIDE_REGISTER_GENERATOR(halokit::generators::OverlapScore, overlap_score)
