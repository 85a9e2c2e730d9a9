#pragma once

#include "generators/common/abi.h"
#include "generators/common/generator.h"
#include "generators/common/source.h"

namespace halokit::generators {

/// The base of generators that read samples of any of the five types: an image (u, y), or with three
/// dimensions a batch (u, y, item).
///
/// The caller describes the same memory five times over and says by `sample_type` which description is true.
template <class Derived, int Dimensions = 2>
class SourceGenerator : public KernelGenerator<Derived> {
 public:
  Halide::GeneratorInput<Halide::Buffer<std::uint8_t, Dimensions>> as_uint8{"as_uint8"};
  Halide::GeneratorInput<Halide::Buffer<std::uint16_t, Dimensions>> as_uint16{"as_uint16"};
  Halide::GeneratorInput<Halide::Buffer<std::int16_t, Dimensions>> as_int16{"as_int16"};
  Halide::GeneratorInput<Halide::Buffer<float, Dimensions>> as_float32{"as_float32"};
  Halide::GeneratorInput<Halide::Buffer<double, Dimensions>> as_float64{"as_float64"};
  Halide::GeneratorInput<int> sample_type{"sample_type"};  ///< An `abi::SampleCode`.

 protected:
  /// `with_float64` is false for pipelines that compute in float32, which never see such samples.
  algorithms::Source source(bool with_float64) {
    algorithms::Source result{{}, as_uint8.width(), as_uint8.height(), as_uint8.dim(0).stride() == 1};
    if (Dimensions == 3) result.batch.emplace_back("item");
    start_at_origin(as_uint8);
    allow_any_stride(as_uint8);
    result.alternatives.push_back({sample_type == abi::sample_uint8, as_uint8});
    const auto add = [&](abi::SampleCode code, auto& buffer) {
      for (int axis = 0; axis < Dimensions; ++axis) {
        buffer.dim(axis).set_bounds(0, as_uint8.dim(axis).extent()).set_stride(as_uint8.dim(axis).stride());
      }
      result.alternatives.push_back({sample_type == code, buffer});
    };
    add(abi::sample_uint16, as_uint16);
    add(abi::sample_int16, as_int16);
    add(abi::sample_float32, as_float32);
    add(abi::sample_float64, as_float64);
    if (!with_float64) result.alternatives.pop_back();
    return result;
  }

  /// The same, for a pipeline that takes only the samples of these types.
  algorithms::Source source_among(const std::vector<Halide::Type>& types) {
    algorithms::Source result = source(true);
    std::erase_if(result.alternatives, [&](const algorithms::Source::Alternative& alternative) {
      return std::find(types.begin(), types.end(), alternative.samples.type()) == types.end();
    });
    return result;
  }

  /// Call this after `source`.
  void require_unit_stride() { as_uint8.dim(0).set_stride(1); }

  /// What a filter with an output of `type` takes. Integers come only from uint8 or from their own type.
  algorithms::Source filter_source() {
    const Halide::Type out = this->type;
    return out.is_float() ? source(out.bits() == 64) : source_among({Halide::UInt(8), out});
  }
};

}  // namespace halokit::generators
