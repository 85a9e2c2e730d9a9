#include "schedules/match/moments.h"
#include "generators/common/generator.h"

namespace halokit::generators {

class Moments : public KernelGenerator<Moments> {
 public:
  Input<Buffer<void, 3>> a{"a"};  ///< (x, y, item), as is the next.
  Input<Buffer<void, 3>> b{"b"};
  Input<Buffer<double, 2>> centres{"centres"};  ///< Only for a variant that skips.
  Input<int> group_rows{"group_rows"};
  Output<Buffer<double, 4>> out{"out"};

  void configure() {
    a.set_type(type);
    b.set_type(type);
  }

  void generate() {
    const auto tuning = parse_knobs<schedules::MomentsKnobs>(knobs);
    auto stages = algorithms::sum_moments(a, b, a.width(), a.height(), group_rows, tuning.lanes,
                                          tuning.skips ? Func(centres) : Func());
    out = stages.output;
    start_at_origin(a, b, centres, out);
    out.dim(0).set_extent(abi::moment_count);
    if (on_gpu()) {
      schedules::schedule_moments_cuda(stages);
    } else {
      schedules::schedule_moments_cpu(stages);
    }
  }
};

}  // namespace halokit::generators

HALIDE_REGISTER_GENERATOR(halokit::generators::Moments, moments)
