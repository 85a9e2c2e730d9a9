#include "generators/piv/dense_flow.h"
#include "generators/common/generator.h"
#include "schedules/piv/knobs.h"
#include "schedules/piv/records.h"

namespace halokit::generators {

/// Each stage reads only the inputs that it needs.
class DenseFlow : public KernelGenerator<DenseFlow> {
 public:
  /// For the terms, the deformed frames, with a column more on each side; for the result, the originals.
  Input<Buffer<float, 3>> frames{"frames"};
  Input<int> width{"width"};
  Input<Buffer<float, 4>> terms{"terms"};
  Input<Buffer<float, 3>> flow{"flow"};
  Input<Buffer<float, 4>> vectors{"vectors"};
  Input<float[2]> first_window{"first_window"};
  Input<float[2]> windows_per_pixel{"windows_per_pixel"};
  Input<float[3]> factors{"factors"};
  Output<Buffer<float, 4>> out{"out"};

  void generate() {
    const auto tuning = parse_knobs<schedules::DenseFlowKnobs>(knobs);
    const auto axis = [&](int index) {
      return algorithms::NodeAxis{vectors.dim(index).extent(), first_window[index], windows_per_pixel[index]};
    };
    const Var x("x"), y("y"), plane("plane");
    Func records;
    int fields = 2;
    if (tuning.stage == abi::stage_terms) {
      records = algorithms::flow_terms(lambda(x, y, plane, frames(x + 1, y, plane)), width, frames.height());
      fields = abi::flow_terms;
    } else if (tuning.stage == abi::stage_step) {
      records = algorithms::flow_step(terms, flow);
    } else {
      records = algorithms::flow_result(terms, flow, frames, vectors, {axis(0), axis(1)},
                                        {factors[0], factors[1], factors[2]});
      fields = abi::pixel_fields;
    }
    out = records;
    start_at_origin(frames, terms, flow, vectors, out);
    require_multiple(out, 0, abi::piv_unit);
    schedules::schedule_records(records, fields, tuning, get_target());
  }
};

}  // namespace halokit::generators

HALIDE_REGISTER_GENERATOR(halokit::generators::DenseFlow, dense_flow)
