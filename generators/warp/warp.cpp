#include "generators/warp/image_generator.h"
#include "generators/warp/warp_patches.h"
#include "schedules/warp/warp_cpu.h"
#include "schedules/warp/warp_cuda.h"

namespace halokit::generators {

class Warp : public ImageGenerator<Warp, 4> {
 public:
  Input<double> fill{"fill"};                   ///< A value that `type` holds.
  Input<std::int64_t[3]> source_x{"source_x"};  ///< As in `algorithms::Coordinate`.
  Input<std::int64_t[3]> source_y{"source_y"};
  Input<int> patch_columns{"patch_columns"};
  Input<int> patch_rows{"patch_rows"};
  Input<int> out_columns{"out_columns"};
  /// (`abi::MapField`, item), as the bits of int64. It takes the place of the coordinates above, for CUDA's
  /// patches of several items.
  Input<Buffer<double, 2>> maps{"maps"};

  void generate() {
    const auto tuning = parse_knobs<schedules::WarpKnobs>(knobs);
    const int channels = tuning.channels;
    if (channels > 1 && tuning.patch_side == 0) throw std::invalid_argument("whole pixels need a patch");
    auto stages = formulation(tuning);

    set_output(stages.output, !on_gpu() || channels > 1, channels);
    if (channels > 1) image.dim(0).set_stride(1).dim(2).set_extent(1);
    if (on_gpu()) {
      schedules::schedule_warp_cuda(stages, tuning, image, packs_pixels(tuning));
    } else {
      schedules::schedule_warp_cpu(stages, tuning, image, get_pipeline(), get_target());
    }
  }

 private:
  algorithms::WarpStages formulation(const schedules::WarpKnobs& tuning) {
    const algorithms::Warp warp = map(tuning);
    const int channels = tuning.channels;
    if (tuning.patch_side == 0) return algorithms::warp_by_gathering(warp);
    if (packs_pixels(tuning))
      return algorithms::warp_packed_pixels(warp, patches(tuning), channels, patch_rows >> 16);
    if (channels > 1 && !on_gpu()) return algorithms::warp_pixels_in_lanes(warp, patches(tuning), channels);
    return algorithms::warp_from_patches(warp, patches(tuning), channels);
  }

  bool packs_pixels(const schedules::WarpKnobs& tuning) {
    return on_gpu() && tuning.channels > 1 && type.value().bits() == 8;
  }

  algorithms::Warp map(const schedules::WarpKnobs& tuning) {
    const bool varies = on_gpu() && tuning.patch_side > 0;
    start_at_origin(maps);
    const auto field = [&](int index, const Expr& shared) {
      return varies
                 ? select(image.dim(3).extent() == 1, shared, reinterpret(Int(64), maps(index, Var("item"))))
                 : shared;
    };
    const auto coordinate = [&](int first, const Input<std::int64_t[3]>& shared) {
      return algorithms::Coordinate{field(first, shared[0]), field(first + 1, shared[1]),
                                    field(first + 2, shared[2])};
    };
    return {image,
            image.width() / tuning.channels,
            image.height(),
            cast(type, fill),
            coordinate(abi::map_x, source_x),
            coordinate(abi::map_y, source_y),
            tuning.taps,
            varies,
            field(abi::map_upside_down, Expr(std::int64_t{0})) != 0};
  }

  algorithms::Patches patches(const schedules::WarpKnobs& tuning) {
    const auto in_units = [&](const Expr& count, int unit) {
      if (unit == tuning.patch_side) return Expr(unit);
      return clamp((count + unit - 1) / unit, (tuning.taps + unit - 1) / unit, tuning.patch_side / unit) *
             unit;
    };
    const Type sample = type;
    const Type wide =
        tuning.taps > 1 || sample.is_float() ? algorithms::blend_type(sample) : sample.with_bits(32);
    const Type unpacked = tuning.widen ? wide : sample;
    return {.tile_width = tuning.tile_width,
            .tile_height = tuning.tile_height,
            .columns = in_units(patch_columns, tuning.copy_columns),
            .rows = in_units(patch_rows, tuning.copy_rows),
            .pitch = tuning.patch_side + tuning.padding,
            .type = packs_pixels(tuning) ? UInt(32) : unpacked,
            .word_taps = tuning.word_taps,
            .chunk = on_gpu() ? 0 : tuning.chunk(),
            // With a table of maps, the test costs a CUDA thread more than it saves.
            .skips_apart = on_gpu() ? image.dim(3).extent() == 1 : cast<bool>(1),
            .group = on_gpu() ? 0 : tuning.pixels_together(natural_vector_size<float>()),
            .output_width = out_columns};
  }
};

}  // namespace halokit::generators

HALIDE_REGISTER_GENERATOR(halokit::generators::Warp, warp)
