#include "schedules/filter/box.h"
#include "generators/common/source_generator.h"

namespace halokit::generators {

class Box : public SourceGenerator<Box, 3> {
 public:
  Input<int> channels{"channels"};
  Input<int> border{"border"};
  Input<double> fill{"fill"};
  Input<int> left{"left"};
  Input<int> top{"top"};
  Input<int> out_width{"out_width"};
  Input<Buffer<void, 3>> chunks{"chunks"};  ///< From `chunk_sums`.
  Input<int[2]> size{"size"};               ///< Down, then across, as is the next.
  Input<double[2]> weight{"weight"};
  Output<Buffer<void, 3>> out{"out"};

  void configure() {
    chunks.set_type(sum_type());
    out.set_type(type);
  }

  void generate() {
    const auto tuning = parse_knobs<schedules::BoxKnobs>(knobs);
    const algorithms::Columns columns{filter_source(), border, cast(sum_type(), fill)};
    require_unit_stride();
    const auto box = [&](int axis) {
      return algorithms::Box{max(size[axis], 1), cast(sum_type(), weight[axis])};
    };
    Func chunk_sums("chunk_sums");
    const Var u("u"), m("m"), item("item");
    chunk_sums(u, m, item) = chunks(unsafe_promise_clamped(u, 0, chunks.width() - 1),
                                    unsafe_promise_clamped(m, 0, chunks.height() - 1), item);
    const algorithms::BoxJob job{
        columns, chunk_sums, box(0), box(1),       clamp(channels, 1, abi::tile_runs), left,
        top,     out_width,  type,   tuning.block, natural_vector_size(sum_type())};
    algorithms::BoxStages stages = algorithms::sum_boxes(job);
    out = stages.output;
    start_at_origin(chunks, out);
    schedules::schedule_box_cpu(stages, job);
  }

 private:
  [[nodiscard]] Type sum_type() const { return algorithms::sum_type(abi::sums_float, type); }
};

}  // namespace halokit::generators

HALIDE_REGISTER_GENERATOR(halokit::generators::Box, box)
