#pragma once

#include "generators/common/source_generator.h"
#include "generators/filter/abi.h"
#include "generators/filter/pass.h"
#include "schedules/common/prefetch.h"
#include "schedules/filter/knobs.h"

namespace halokit::generators {

/// The base of generators that run one pass of a filter over a batch of images with a border.
template <class Derived>
class FilterGenerator : public SourceGenerator<Derived, 3> {
 public:
  Halide::GeneratorInput<int> channels{"channels"};
  Halide::GeneratorInput<int> border{"border"};
  Halide::GeneratorInput<double> fill{"fill"};
  Halide::GeneratorInput<int> left{"left"};
  Halide::GeneratorInput<int> top{"top"};
  Halide::GeneratorInput<bool> accumulate{"accumulate"};
  Halide::GeneratorInput<Halide::Buffer<void, 3>> earlier{"earlier"};  ///< The same memory as `out`.

  Halide::GeneratorOutput<Halide::Buffer<void, 3>> out{"out"};

  /// Derived generators declare their taps after `out`, which is still the last argument.
  [[nodiscard]] bool allow_out_of_order_inputs_and_outputs() const override { return true; }

 protected:
  [[nodiscard]] schedules::FilterKnobs tuning() const {
    return parse_knobs<schedules::FilterKnobs>(this->knobs);
  }

  /// Returns that of the taps.
  Halide::Type set_types() {
    earlier.set_type(this->type);
    out.set_type(this->type);
    return algorithms::sum_type(tuning().sums, this->type);
  }

  /// `cuda_tiling` is what the CUDA schedule works with.
  algorithms::Pass pass(const algorithms::Tiling& cuda_tiling) {
    start_at_origin(earlier);
    return {tuning().sums == abi::sums_float ? this->filter_source() : this->source_among({Halide::UInt(8)}),
            {border, fill, channels},
            left,
            top,
            earlier,
            accumulate,
            earlier.width(),
            earlier.height(),
            this->get_target().has_gpu_feature() ? std::optional(cuda_tiling) : std::nullopt};
  }

  /// Scattered stores cost a GPU thread little extra; on the CPU they would be scalar.
  void set_output(const Halide::Func& result, bool unit_stride) {
    out = result;
    out.dim(0).set_bounds(0, earlier.width());
    for (const int axis : {1, 2})
      out.dim(axis).set_bounds(0, earlier.dim(axis).extent()).set_stride(earlier.dim(axis).stride());
    if (!unit_stride) {
      allow_any_stride(earlier);
      out.dim(0).set_stride(earlier.dim(0).stride());
    }
  }

  /// On a CPU, stores fetch the rows that lie so far under the first of their windows, if the source has the
  /// usual type.
  void prefetch_rows(const algorithms::Source& source, const Halide::Expr& rows) {
    const auto own = std::ranges::find(source.alternatives, this->type.value(),
                                       [](const auto& one) { return one.samples.type(); });
    const auto& usual = own != source.alternatives.end() ? *own : source.alternatives.front();
    schedules::prefetch_at_stores(this->get_pipeline(),
                                  {schedules::buffer_of(usual), top + rows, left, usual.chosen});
  }

  void set_taps_pitch(Halide::GeneratorInput<Halide::Buffer<void, 2>>& taps) const {
    const int pitch = abi::taps_pitch(tuning().max_along, tuning().band);
    taps.set_host_alignment(16);
    taps.dim(0).set_bounds(0, pitch);
    taps.dim(1).set_min(0).set_stride(pitch);
  }
};

}  // namespace halokit::generators
