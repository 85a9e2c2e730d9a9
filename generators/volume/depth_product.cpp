#include "schedules/volume/depth_product.h"
#include "generators/common/generator.h"

namespace halokit::generators {

/// The output has whole runs of planes.
class DepthProduct : public KernelGenerator<DepthProduct> {
 public:
  Input<Buffer<void, 4>> spectra{"spectra"};
  Input<Buffer<int, 1>> slots{"slots"};
  Input<Buffer<void, 4>> kernel{"kernel"};
  Input<double> scale{"scale"};
  Output<Buffer<void, 4>> product{"product"};

  void configure() {
    spectra.set_type(type);
    kernel.set_type(type);
    product.set_type(type);
  }

  void generate() {
    const auto tuning = parse_knobs<schedules::DepthProductKnobs>(knobs);
    auto stages = algorithms::correlate_spectra(spectra, spectra.dim(3).extent(), slots, kernel,
                                                kernel.dim(3).extent() / tuning.band, tuning.band,
                                                Halide::cast(type, scale));
    product = stages.output;
    start_at_origin(spectra, slots, kernel, product);
    require_multiple(product, 3, tuning.run);

    // ducc works in the level's vectors, and cuFFT on single complex numbers.
    const int lanes = on_gpu() ? 1 : natural_vector_size(type);
    const Expr blocks = spectra.dim(2).extent();
    const auto lay_out = [&](auto& buffer) {
      buffer.set_host_alignment(2 * type.value().bytes()).dim(0).set_extent(lanes);
      buffer.dim(1).set_extent(2).set_stride(lanes);
      buffer.dim(2).set_extent(blocks).set_stride(2 * lanes).dim(3).set_stride(2 * lanes * blocks);
    };
    lay_out(spectra);
    lay_out(kernel);
    lay_out(product);
    if (on_gpu()) {
      schedules::schedule_depth_product_cuda(stages, tuning);
    } else {
      schedules::schedule_depth_product_cpu(stages, tuning);
    }
  }
};

}  // namespace halokit::generators

HALIDE_REGISTER_GENERATOR(halokit::generators::DepthProduct, depth_product)
