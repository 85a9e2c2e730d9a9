#include "schedules/warp/sample.h"

#include "generators/common/generator.h"
#include "schedules/common/prefetch.h"

namespace halokit::generators {

/// The inputs are those of `algorithms::Sampler`. Those that the kind of position does not use are not read.
class Sample : public KernelGenerator<Sample> {
 public:
  Input<Buffer<void, 1>> samples{"samples"};
  Input<int> origin{"origin"};
  Input<int[3]> extents{"extents"};
  Input<int[3]> strides{"strides"};
  Input<int> channel_stride{"channel_stride"};
  Input<int> slice_stride{"slice_stride"};
  Input<int> border{"border"};
  Input<Buffer<void, 1>> fills{"fills"};
  Input<double> half{"half"};
  Input<int> lead{"lead"};
  Input<int> used_taps{"used_taps"};
  Input<Buffer<void, 2>> polynomials{"polynomials"};
  Input<int> kind{"kind"};
  Input<Buffer<double, 2>> matrices{"matrices"};
  Input<Buffer<float, 3>[3]> maps32 { "maps32" };
  Input<Buffer<double, 3>[3]> maps64 { "maps64" };
  Output<Buffer<void, 4>> out{"out"};  ///< (x, y, channel, slice)

  void configure() {
    samples.set_type(type);
    fills.set_type(type);
    polynomials.set_type(algorithms::blend_type(type));
    out.set_type(type);
  }

  void generate() {
    const auto tuning = parse_knobs<schedules::SampleKnobs>(knobs);
    algorithms::SampledSource source{samples,
                                     samples.width(),
                                     origin,
                                     {},
                                     channel_stride,
                                     slice_stride,
                                     border,
                                     fills,
                                     on_gpu() ? 1 : tuning.channels,
                                     tuning.word_samples};
    const Halide::ImageParam map = maps32[0];
    algorithms::Positions positions{kind, matrices, {}, {}, map.width(), map.height(), half, lead};
    positions.only_maps = tuning.only_maps;
    for (int axis = 0; axis < 3; ++axis) {
      if (axis < tuning.rank) source.axes.push_back({max(extents[axis], 1), strides[axis]});
      positions.maps32.at(axis) = maps32[axis];
      positions.maps64.at(axis) = maps64[axis];
    }
    if (tuning.channels > 1 || tuning.grey) {
      source.axes.front().stride = tuning.channels;
      source.channel_stride = 1;
    }
    algorithms::Sampler sampler(source, positions, {tuning.taps, used_taps, polynomials},
                                on_gpu() ? 1 : tuning.run);
    out = sampler.stages.output;

    start_at_origin(samples, fills, polynomials, matrices, out);
    allow_any_stride(out);
    if (tuning.channels > 1) {
      out.dim(0).set_stride(tuning.channels);
      out.dim(2).set_extent(tuning.channels).set_stride(1);
    }
    if (tuning.grey) out.dim(2).set_extent(1);
    if (on_gpu()) {
      schedules::schedule_sample_cuda(sampler.stages, tuning, polynomials);
    } else {
      const Halide::Expr has_maps = kind == abi::positions_float32 || kind == abi::positions_float64;
      schedules::schedule_sample_cpu(sampler.stages, tuning, has_maps, natural_vector_size<float>());
      // Most maps move on to the rows below, which the processor does not foresee.
      if (tuning.is_bilinear()) {
        schedules::prefetch_gathered(
            get_pipeline(), {Halide::ImageParam(samples).parameter(), 0, 3 * cast<std::int64_t>(strides[1])},
            sampler.stages.whole.window);
      }
    }
  }
};

}  // namespace halokit::generators

HALIDE_REGISTER_GENERATOR(halokit::generators::Sample, sample)
