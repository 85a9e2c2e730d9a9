#include "schedules/piv/deform.h"
#include "generators/common/generator.h"
#include "generators/piv/nodes.h"

namespace halokit::generators {

class Deform : public KernelGenerator<Deform> {
 public:
  Input<Buffer<float, 3>> frames{"frames"};
  /// As wide as the output. Unless it is dense, its rows are nodes, as the next two say.
  Input<Buffer<float, 3>> field{"field"};
  Input<float> first_y{"first_y"};
  Input<float> nodes_per_y{"nodes_per_y"};
  Input<float> first_share{"first_share"};
  Output<Buffer<float, 3>> out{"out"};

  void generate() {
    const auto tuning = parse_knobs<schedules::DeformKnobs>(knobs);
    // Bounds inference cannot see that a row's last run stops at the output's edge.
    const Var x("x"), y("y"), plane("plane");
    Func given("given");
    given(x, y, plane) = field(unsafe_promise_clamped(x, 0, field.width() - 1), y, plane);
    const Func displacements =
        tuning.dense ? given
                     : algorithms::interpolate_nodes(given, {field.height(), first_y, nodes_per_y}, true);
    auto stages = algorithms::deform(frames, max(frames.width(), 4), max(frames.height(), 4), displacements,
                                     first_share);
    out = stages.output;
    start_at_origin(frames, field, out);
    require_multiple(out, 0, abi::piv_unit);
    require_multiple(out, 2, 2);
    if (on_gpu()) {
      schedules::schedule_deform_cuda(stages, tuning);
    } else {
      schedules::schedule_deform_cpu(stages, tuning, get_target());
    }
  }
};

}  // namespace halokit::generators

HALIDE_REGISTER_GENERATOR(halokit::generators::Deform, deform)
