#pragma once

#include "generators/common/keys.h"
#include "generators/common/source_generator.h"
#include "schedules/common/hoist_guards.h"
#include "schedules/volume/bricks.h"

namespace halokit::generators {

/// The base of generators that write a batch of volumes in bricks. `Base` declares the first arguments.
template <class Base>
class BrickGenerator : public Base {
 public:
  /// Of the output.
  Halide::GeneratorInput<int> width{"width"}, height{"height"}, depth{"depth"}, items{"items"};
  Halide::GeneratorOutput<Halide::Buffer<void, 4>> out{"out"};

  /// Derived generators declare inputs after `out`, which is still the last argument.
  [[nodiscard]] bool allow_out_of_order_inputs_and_outputs() const override { return true; }

 protected:
  /// `computed` is the type that fills a vector.
  algorithms::Bricks cut(const schedules::BrickKnobs& tuning, Halide::Type computed) {
    const algorithms::Triple extent{max(width, 1), max(height, 1), max(depth, 1)};
    return {schedules::brick_shape(tuning, extent, this->get_target(), computed), extent, max(items, 1)};
  }

  schedules::BrickSchedule finish(algorithms::Bricks& bricks, const Halide::Func& values) {
    bricks.store(values);
    out = bricks.output;
    start_at_origin(out);
    if (this->on_gpu()) schedules::hoist_guards(this->get_pipeline());
    return {bricks, this->on_gpu()};
  }
};

/// The same, for those that read windows of volumes with a border.
template <class Base>
class WindowGenerator : public BrickGenerator<Base> {
 public:
  Halide::GeneratorInput<int> channels{"channels"}, border{"border"};
  /// Where the window of the first output starts, in samples, rows and planes.
  Halide::GeneratorInput<int> left{"left"}, top{"top"}, front{"front"};

 protected:
  template <class Convert>
  algorithms::BorderedVolumes bordered(const algorithms::Source& source, const Halide::Expr& source_depth,
                                       const Halide::Expr& fill, Convert convert) {
    return {source, source_depth, {border, convert(fill), channels}, {left, top, front}, convert};
  }
};

/// The same, for those that read samples of their own type as `algorithms::key_of` codes them.
template <class Derived>
class KeyWindowGenerator : public WindowGenerator<KernelGenerator<Derived>> {
 public:
  Halide::GeneratorInput<Halide::Buffer<void, 4>> volumes{"volumes"};
  Halide::GeneratorInput<std::int64_t> fill_bits{"fill_bits"};
  Halide::GeneratorInput<std::int64_t> flip{"flip"};

  void configure() {
    volumes.set_type(this->type);
    this->out.set_type(this->type);
  }

 protected:
  template <class Convert>
  algorithms::BorderedVolumes keys(Convert convert) {
    start_at_origin(volumes);
    const Halide::Type sample = this->type;
    return this->bordered(
        {{{true, volumes}}, volumes.width(), volumes.height(), true}, volumes.dim(2).extent(),
        reinterpret(sample, Halide::cast(algorithms::key_type(sample), fill_bits)), convert);
  }
};

}  // namespace halokit::generators
