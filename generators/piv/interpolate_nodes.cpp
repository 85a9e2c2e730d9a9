#include "generators/common/generator.h"
#include "generators/piv/nodes.h"
#include "schedules/common/pointwise.h"
#include "schedules/piv/knobs.h"

namespace halokit::generators {

class InterpolateNodes : public KernelGenerator<InterpolateNodes> {
 public:
  Input<Buffer<float, 3>> nodes{"nodes"};
  Input<float> first{"first"};  ///< As in `algorithms::NodeAxis`, as is the next.
  Input<float> per_pixel{"per_pixel"};
  Output<Buffer<float, 3>> out{"out"};

  void generate() {
    const auto tuning = parse_knobs<schedules::InterpolateNodesKnobs>(knobs);
    Func interpolated = algorithms::interpolate_nodes(
        nodes, {nodes.dim(tuning.along_y ? 1 : 0).extent(), first, per_pixel}, tuning.along_y);
    out = interpolated;
    start_at_origin(nodes, out);
    schedules::tile_pointwise(interpolated, tuning, get_target());
  }
};

}  // namespace halokit::generators

HALIDE_REGISTER_GENERATOR(halokit::generators::InterpolateNodes, interpolate_nodes)
