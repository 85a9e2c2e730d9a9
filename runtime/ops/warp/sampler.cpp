// The general warp: any positions, border and interpolation.

#include <cmath>
#include <deque>

#include "exec/constants.h"
#include "exec/executor.h"
#include "ops/filter/methods.h"
#include "ops/volume/methods.h"
#include "ops/warp/geometry.h"
#include "ops/warp/interpolant.h"
#include "ops/warp/maps.h"
#include "ops/warp/methods.h"
#include "sample_variants.h"

namespace halokit {
namespace {

/// A source as the kernel takes it: one run of memory, and strides that may be negative.
struct SourceRun {
  SourceRun(const ConstBatch& batch, int rank)
      : size(rank == 3 ? voxels_of(batch.shape) : Voxels{batch.shape.columns, batch.shape.rows, 1}) {
    const auto step = [&](std::int64_t extent, std::int64_t stride) {
      origin -= std::min<std::int64_t>((extent - 1) * stride, 0);
      return static_cast<int>(extent > 1 ? stride : 0);
    };
    const int row = step(batch.shape.rows, batch.strides.row);
    const int column = step(batch.shape.columns, batch.strides.column);
    channel_stride = step(batch.shape.channels, batch.strides.channel);
    item_stride = step(batch.items, batch.item_stride);
    strides = rank == 3 ? std::array{channel_stride, column, row} : std::array{column, row, 0};
    lowest = shifted(batch, -origin).data;
    count = span_of(batch);
  }

  Voxels size;
  std::array<int, 3> strides{};
  int channel_stride = 0, item_stride = 0;
  std::int64_t origin = 0, count = 0;
  const void* lowest = nullptr;
};

/// Some numbers, converted to a type of samples.
class TypedValues {
 public:
  TypedValues(const std::vector<double>& values, DType dtype)
      : words_(values.size()),
        view_(dense_view(words_.data(), {1, std::ssize(values)}, dtype, Memory::host)) {
    visit_dtype(dtype, [&]<class Sample>(Sample) {
      std::ranges::transform(values, static_cast<Sample*>(view_.data),
                             [&](double value) { return static_cast<Sample>(as_sample(value, dtype)); });
    });
  }

  [[nodiscard]] ConstView view() const { return view_; }

 private:
  std::vector<double> words_;
  View view_;
};

std::vector<double> coefficients_of(const Interpolant& interpolant) {
  std::vector<double> all;
  for (const auto& polynomial : interpolant.polynomials())
    all.insert(all.end(), polynomial.begin(), polynomial.end());
  return all;
}

const variants::sample_variant& sample_variant_for(const Call& call, const Transforms& transforms,
                                                   const WarpOptions& options, const Job& like) {
  const int rank = transforms.rank;
  const int taps = Interpolant::of(options.interpolation).taps();
  const bool packs = rank == 2 && like.in.shape.columns > 1 && has_adjacent_samples(like.in) &&
                     has_adjacent_samples(like.out);
  const bool is_copied = is_spline(options.interpolation);
  const bool has_adjacent_taps =
      rank == 3 ? is_copied || like.in.strides.channel == 1
                : like.in.shape.channels == 1 && (is_copied || like.in.strides.column == 1);
  const schedules::SampleKnobs::Facts facts{
      taps == 1 ? 1 : schedules::round_up(taps, 2), rank,
      packs ? like.in.shape.channels : 1,           has_adjacent_taps,
      transforms.size_of(like.in.shape).x,          !transforms.maps.empty()};
  // A copy of a sample does not depend on its sign.
  const DType own = taps == 1 && like.in.dtype == DType::int16 ? DType::uint16 : like.in.dtype;
  const bool keeps_type = like.in.dtype == like.out.dtype && !is_spline(options.interpolation);
  const auto* variant = keeps_type ? call.find(variants::sample, own, facts) : nullptr;
  if (variant == nullptr)
    variant = call.find(variants::sample, sum_type(like.in.dtype, like.out.dtype), facts);
  return variant != nullptr ? *variant : call.choose(variants::sample, DType::float64, facts);
}

class Sampler final : public Kernel {
 public:
  Sampler(const Call& call, Transforms transforms, const WarpOptions& options, const Job& like)
      : Kernel({.max_items = call.on_gpu() ? max_grid_blocks : max_extent}),
        transforms_(std::move(transforms)),
        interpolation_(options.interpolation),
        interpolant_(Interpolant::of(options.interpolation)),
        border_(options.border),
        variant_(sample_variant_for(call, transforms_, options, like)),
        dtype_(is_float(variant_.dtype) ? variant_.dtype : like.in.dtype),
        fills_(fills_of(options, transforms_.rank == 3 ? 1 : like.in.shape.channels)),
        typed_fills_(fills_, dtype_),
        polynomials_(coefficients_of(interpolant_), sum_type(dtype_)) {
    check_sample_count(like.in.shape, "image");
    check_sample_count(like.out.shape, "output");
    const auto needs = [&](const ConstBatch& batch) {
      return Needs{dtype_, variant_.knobs.channels > 1 ? Layout::adjacent : Layout::any,
                   !is_indexable(crop_items(batch, 0, 1), max_indexed_samples)};
    };
    if (!is_spline(interpolation_)) {
      traits_.in = needs(like.in);
      if (variant_.knobs.needs_adjacent_taps()) traits_.in.layout = adjacent_along_x();
    }
    traits_.out = needs(like.out);
    traits_.sample_seconds = 0.5 * nanosecond * std::pow(interpolant_.taps(), transforms_.rank);
    stage_maps(call, like.out);
    traits_.reusable = std::ranges::none_of(maps_, &StagedInput::is_copy);
    std::ranges::transform(transforms_.maps, traits_.operands.begin(), &ConstBatch::data);
  }

  void run(const Call& call, const Job& job) const override {
    if (!is_spline(interpolation_)) return sample(call, job, 0);
    const std::int64_t bytes = call.chunk_bytes(call.on_gpu() ? 64 << 20 : std::int64_t{call.threads} << 20);
    const std::int64_t together =
        std::max<std::int64_t>(bytes / dense_bytes(with_margin(job.in.shape), dtype_), 1);
    for (std::int64_t first = 0; first < job.in.items; first += together) {
      const ConstBatch some = crop_items(job.in, first, together);
      check_sample_count(with_margin(some.shape), "spline");
      const ScratchBatch coefficients(call, with_margin(some.shape), some.items, dtype_);
      prefilter(call, some, coefficients.batch());
      sample(call,
             {.in = coefficients.batch(),
              .out = crop_items(job.out, first, together),
              .first_item = job.first_item + first},
             margin());
    }
  }

  [[nodiscard]] Work describe(Shape out) const override {
    return {name_of(interpolation_), halokit::describe(variant_),
            2 * std::pow(interpolant_.taps(), transforms_.rank) * static_cast<double>(out.samples())};
  }

 private:
  [[nodiscard]] Layout adjacent_along_x() const {
    return transforms_.rank == 3 ? Layout::adjacent_channels : Layout::adjacent;
  }

  void stage_maps(const Call& call, const ConstBatch& out) {
    for (const ConstBatch& map : transforms_.maps) map_type_ = sum_type(map_type_, map.dtype);
    for (const ConstBatch& map : transforms_.maps) {
      if (map.memory != call.memory()) call.check_may_wait("to take maps from the host");
      const bool is_unusable = overlap(map, out) || !is_indexable(crop_items(map, 0, 1), max_indexed_samples);
      maps_.emplace_back(call.unreported(), map,
                         is_unusable ? Needs{map_type_, Layout::adjacent, true}
                         : fits(call, map, {map_type_, adjacent_along_x()})
                             ? Needs{}
                             : Needs{map_type_, Layout::adjacent});
    }
  }

  /// A fill that is not finite would reach all the coefficients near the edge, so they are then those of the
  /// mirrored image.
  [[nodiscard]] Border prefilter_border() const {
    const bool are_finite = std::ranges::all_of(fills_, [](double fill) { return std::isfinite(fill); });
    return border_ == Border::constant && !are_finite ? Border::mirror : border_;
  }

  /// Coefficients repeat as their samples do. But under the other borders, they settle only this far outside.
  [[nodiscard]] std::int64_t margin() const {
    return prefilter_border() > Border::nearest ? 0 : std::ssize(interpolant_.prefilter(dtype_)) / 2;
  }

  [[nodiscard]] Shape with_margin(Shape item) const {
    return {item.rows + 2 * margin(), item.columns + 2 * margin(),
            item.channels + (transforms_.rank == 3 ? 2 * margin() : 0)};
  }

  void prefilter(const Call& call, const ConstBatch& samples, const Batch& coefficients) const {
    const std::vector<double>& taps = interpolant_.prefilter(dtype_);
    const std::int64_t start = -std::ssize(taps) / 2 - margin();
    const auto filter_images = [&](const ConstBatch& in, const Batch& out, double fill) {
      const Job job{in, out, prefilter_border(), fill, start, start};
      execute(call, *separable_filter(call, {taps, taps}, dtype_, job), job);
    };
    if (transforms_.rank == 3) {
      const VolumeJob job{samples, coefficients, prefilter_border(), fills_.front(), {start, start, start}};
      execute(call, *separable_volume_filter(call, {taps, {taps, taps}}, dtype_, job, false), job.job());
    } else if (prefilter_border() != Border::constant || are_equal(fills_)) {
      filter_images(samples, coefficients, fills_.front());
    } else {
      for (std::int64_t channel = 0; channel < samples.shape.channels; ++channel)
        filter_images(channel_of(samples, channel), channel_of(coefficients, channel), fills_[channel]);
    }
  }

  /// What one launch makes: some images, or some planes of a volume.
  struct Slices {
    ConstBatch source;
    Batch out;
    std::vector<Matrix> matrices = {};  ///< One, or one for each.
    std::vector<ConstBatch> maps = {};
  };

  /// The input has a margin of so many samples.
  void sample(const Call& call, const Job& job, std::int64_t margin) const {
    for (std::int64_t item = 0, count = 0; item < job.out.items; item += count) {
      const Slices slices = transforms_.rank == 3 ? planes_at(job, item) : images_from(job, item);
      count = slices.source.items;
      const std::int64_t most_rows = max_grid_blocks * variant_.knobs.tile_height;
      for (std::int64_t first = 0; first < slices.out.items; first += max_grid_blocks) {
        for (std::int64_t top = 0; top < slices.out.shape.rows; top += most_rows)
          launch_part(call, slices, margin, first, top, std::min(most_rows, slices.out.shape.rows - top));
      }
    }
  }

  [[nodiscard]] Slices planes_at(const Job& job, std::int64_t item) const {
    const std::int64_t owner = transforms_.owner(job.first_item + item);
    Slices slices{crop_items(job.in, item, 1), planes_of(job.out, item)};
    for (const StagedInput& map : maps_) slices.maps.emplace_back(planes_of(map.view(), owner));
    for (std::int64_t z = 0; maps_.empty() && z < slices.out.items; ++z)
      slices.matrices.push_back(from_corner(transforms_.matrices[owner], {0, 0, z}));
    return slices;
  }

  [[nodiscard]] Matrix as_perspective(Matrix matrix) const {
    if (transforms_.kind != Transforms::perspective) matrix[2] = {0, 0, 0, 1};
    return matrix;
  }

  /// As many as one launch can take. Their maps must be evenly spaced.
  [[nodiscard]] Slices images_from(const Job& job, std::int64_t item) const {
    const auto owner = [&](std::int64_t index) { return transforms_.owner(job.first_item + item + index); };
    std::int64_t count = std::min(job.out.items - item, max_grid_blocks);
    const std::int64_t step = count > 1 ? owner(1) - owner(0) : 0;
    for (const StagedInput& map : maps_) {
      const std::int64_t spacing = std::max<std::int64_t>(std::abs(step * map.view().item_stride), 1);
      count = std::clamp<std::int64_t>(max_extent / spacing, 1, count);
      for (std::int64_t index = 2; index < count; ++index) {
        if (owner(index) != owner(0) + index * step) count = index;
      }
    }
    Slices slices{crop_items(job.in, item, count), crop_items(job.out, item, count)};
    for (const StagedInput& map : maps_)
      slices.maps.emplace_back(crop_items(map.view(), owner(0), 1), count, step * map.view().item_stride);
    for (std::int64_t index = 0; maps_.empty() && index < (transforms_.owners.empty() ? 1 : count); ++index)
      slices.matrices.push_back(as_perspective(transforms_.matrices[owner(index)]));
    return slices;
  }

  [[nodiscard]] abi::PositionKind position_kind(const Call& call, const Slices& slices) const {
    if (!maps_.empty()) return map_type_ == DType::float64 ? abi::positions_float64 : abi::positions_float32;
    if (!abi::takes_gentle_positions(!call.on_gpu(), transforms_.rank, variant_.dtype != DType::float64))
      return transforms_.kind == Transforms::perspective ? abi::positions_perspective : abi::positions_affine;
    const int run = variant_.knobs.run;
    const Shape runs{slices.out.shape.rows, round_up(slices.out.shape.columns, run)};
    const auto suits = [&](const Matrix& matrix) { return is_gentle(matrix, runs, run / 2.0); };
    return std::ranges::all_of(slices.matrices, suits) ? abi::positions_gentle : abi::positions_perspective;
  }

  /// Some rows of the slices from `first` on. Only a volume has more slices than one launch takes.
  void launch_part(const Call& call, const Slices& slices, std::int64_t margin, std::int64_t first,
                   std::int64_t top, std::int64_t rows) const {
    const auto part_of = [&](const auto& batch) {
      return crop_rows(crop_items(batch, first, max_grid_blocks), top, rows);
    };
    const Batch out = part_of(slices.out);
    constexpr int entries = 9;
    std::vector<double> table;
    for (std::int64_t slice = first; slice < std::min(first + out.items, std::ssize(slices.matrices));
         ++slice) {
      for (const auto& row : from_corner(slices.matrices[slice], {0, top, 0}))
        table.insert(table.end(), {row[0], row[1], row[3]});
    }
    table.resize(std::max<std::size_t>(table.size(), entries));
    const Constants matrices(call, view(table.data(), {1, std::ssize(table)}));
    const Constants fills(call, typed_fills_.view()), polynomials(call, polynomials_.view());

    // A map that is not read may be at any address.
    const auto map = [&](std::size_t axis, DType dtype) {
      const ConstView unread{
          matrices.view().data, dtype, {rows, out.shape.columns}, {0, 1, 1}, call.memory()};
      return Buffer::of(axis < maps_.size() && dtype == map_type_ ? part_of(slices.maps[axis])
                                                                  : ConstBatch(unread, out.items, 0));
    };
    const SourceRun source(slices.source, transforms_.rank);
    Batch written = out;
    written.dtype = variant_.dtype;
    constexpr int side = Interpolant::max_taps;
    launch(call, variant_, Buffer(source.lowest, variant_.dtype, call.memory(), {{source.count, 1}}),
           static_cast<int>(source.origin), static_cast<int>(source.size.x), static_cast<int>(source.size.y),
           static_cast<int>(source.size.z), source.strides[0], source.strides[1], source.strides[2],
           source.channel_stride, source.item_stride, static_cast<int>(border_),
           Buffer(fills.view().data, variant_.dtype, call.memory(), {{std::ssize(fills_), 1}}),
           interpolant_.half(), interpolant_.lead() + static_cast<int>(margin), interpolant_.taps(),
           Buffer(polynomials.view().data, sum_type(dtype_), call.memory(), {{side, 1}, {side, side}}),
           static_cast<int>(position_kind(call, slices)),
           Buffer(matrices.view().data, DType::float64, call.memory(),
                  {{entries, 1}, {out.items, table.size() > entries ? entries : 0}}),
           map(0, DType::float32), map(1, DType::float32), map(2, DType::float32), map(0, DType::float64),
           map(1, DType::float64), map(2, DType::float64), output_buffer(written));
  }

  /// (x, y, channel, slice). A variant for whole pixels demands their strides even of a single column.
  static Buffer output_buffer(const Batch& out) {
    return {out.data,
            out.dtype,
            out.memory,
            {{out.shape.columns, out.shape.columns > 1 ? out.strides.column : out.shape.channels},
             dimension(out.shape.rows, out.strides.row),
             dimension(out.shape.channels, out.strides.channel),
             dimension(out.items, out.item_stride)}};
  }

  Transforms transforms_;
  Interpolation interpolation_;
  const Interpolant& interpolant_;
  Border border_;
  const variants::sample_variant& variant_;
  DType dtype_;  ///< Of the samples that the kernel reads and writes.
  std::vector<double> fills_;
  TypedValues typed_fills_, polynomials_;
  DType map_type_ = DType::float32;
  std::deque<StagedInput> maps_;
};

}  // namespace

std::unique_ptr<Kernel> sampler_kernel(const Call& call, Transforms transforms, const WarpOptions& options,
                                       const Job& like) {
  return std::make_unique<Sampler>(call, std::move(transforms), options, like);
}

}  // namespace halokit
