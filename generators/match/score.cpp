#include "schedules/match/score.h"
#include "generators/common/generator.h"

namespace halokit::generators {

/// The inputs are those of `algorithms::ScoreInputs`. Rows of scores are padded to whole `lanes`.
class Score : public KernelGenerator<Score> {
 public:
  Input<Buffer<void, 4>> numerators{"numerators"};
  Input<Buffer<double, 3>> window_sums{"window_sums"};
  Input<Buffer<double, 2>> terms{"terms"};
  Input<int> last_x{"last_x"};
  Input<int> last_y{"last_y"};
  Input<double> count{"count"};
  Input<bool> integers{"integers"};
  Input<double> flat_spread{"flat_spread"};
  Input<int> width{"width"};
  Input<int> height{"height"};
  Input<int> strip_rows{"strip_rows"};
  Output<Buffer<float, 3>> scores{"scores"};
  Output<Buffer<double, 3>> summary{"summary"};

  void configure() { numerators.set_type(type); }

  void generate() {
    const auto tuning = parse_knobs<schedules::ScoreKnobs>(knobs);
    auto stages =
        algorithms::score({numerators, numerators.dim(3).extent(), window_sums, terms, max(last_x, 0),
                           max(last_y, 0), count, integers, flat_spread, max(width, 1), max(height, 1),
                           max(strip_rows / tuning.rows, 1) * tuning.rows},
                          tuning.lanes * tuning.groups * tuning.depth);
    scores = stages.scores;
    summary = stages.summary;
    start_at_origin(numerators, window_sums, terms, scores, summary);
    require_multiple(scores, 0, tuning.lanes);
    summary.dim(0).set_extent(abi::summary_fields);
    if (on_gpu()) {
      schedules::schedule_score_cuda(stages, tuning);
    } else {
      schedules::schedule_score_cpu(stages, tuning);
    }
  }
};

}  // namespace halokit::generators

HALIDE_REGISTER_GENERATOR(halokit::generators::Score, score)
