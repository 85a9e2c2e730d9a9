#include "schedules/piv/interrogate.h"
#include "generators/common/generator.h"

namespace halokit::generators {

class Interrogate : public KernelGenerator<Interrogate> {
 public:
  /// Both have room to the right for the last window to be as wide as a tile.
  Input<Buffer<float, 3>> deformed{"deformed"};
  Input<Buffer<float, 3>> original{"original"};
  Input<int> width{"width"};
  Input<int> height{"height"};
  Input<int> step_x{"step_x"};
  Input<int> step_y{"step_y"};
  Input<float> taper{"taper"};
  Input<int> across{"across"};  ///< This and the next two are the last extents of `facts`.
  Input<int> down{"down"};
  Input<int> pairs{"pairs"};
  Output<Buffer<float, 4>> facts{"facts"};
  Output<Buffer<float, 4>> tiles{"tiles"};  ///< Its sides are multiples of `abi::piv_unit`.
  Output<Buffer<float, 2>> energies{"energies"};

  void generate() {
    const auto tuning = parse_knobs<schedules::InterrogateKnobs>(knobs);
    auto stages = algorithms::interrogate(deformed, original,
                                          {max(width, 1), max(height, 1), max(step_x, 0), max(step_y, 0)},
                                          taper, max(across, 1), max(down, 1), max(pairs, 1));
    facts = stages.facts;
    tiles = stages.tiles;
    energies = stages.energies;
    start_at_origin(facts, tiles, energies);
    energies.dim(0).set_extent(2);
    facts.dim(0).set_extent(abi::floats_in<abi::WindowFacts>);
    for (int axis = 0; axis < 2; ++axis) require_multiple(tiles, axis, abi::piv_unit);
    tiles.dim(3).set_extent(2);
    if (on_gpu()) {
      schedules::schedule_interrogate_cuda(stages, tuning);
    } else {
      schedules::schedule_interrogate_cpu(stages, tuning, get_target());
    }
  }
};

}  // namespace halokit::generators

HALIDE_REGISTER_GENERATOR(halokit::generators::Interrogate, interrogate)
