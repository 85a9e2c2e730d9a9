#pragma once

#include "generators/common/source_generator.h"
#include "generators/filter/column_pass.h"

namespace halokit::generators {

/// The base of generators that sum down the columns of a batch, with no copy of a tile.
template <class Derived>
class ColumnsGenerator : public SourceGenerator<Derived, 3> {
 public:
  Halide::GeneratorInput<int> step{"step"};  ///< As in `algorithms::Columns`.
  Halide::GeneratorInput<int> border{"border"};
  Halide::GeneratorInput<double> fill{"fill"};
  Halide::GeneratorInput<int> top{"top"};

  Halide::GeneratorOutput<Halide::Buffer<void, 3>> out{"out"};

  /// Derived generators declare more inputs after `out`, which is still the last argument.
  [[nodiscard]] bool allow_out_of_order_inputs_and_outputs() const override { return true; }

 protected:
  [[nodiscard]] Halide::Type sum_type() const { return algorithms::sum_type(abi::sums_float, this->type); }

  /// Only a second pass makes integers, and it reads the float32 sums of the first.
  algorithms::Columns columns() {
    return {this->type.value().is_float() ? this->filter_source() : this->source_among({Halide::Float(32)}),
            border, Halide::cast(sum_type(), fill), step};
  }

  algorithms::ColumnPass column_pass(int run, const Halide::Expr& out_extent) {
    return {columns(), top, {run, 32, step}, out_extent, this->type};
  }

  void set_output(const Halide::Func& result) {
    out = result;
    start_at_origin(out);
    out.dim(2).set_extent(this->as_uint8.dim(2).extent());
  }
};

}  // namespace halokit::generators
