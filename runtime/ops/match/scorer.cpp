#include "ops/match/scorer.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "core/dtypes.h"
#include "core/views.h"
#include "exec/convert.h"
#include "exec/launch.h"
#include "exec/staging.h"
#include "ops/filter/survey.h"
#include "ops/match/rescaled.h"

namespace halokit {
namespace {

constexpr double error_bound = 1e-4;

/// Up to this many pixels, the error that a transform leaves in a sum of integers is rounded away.
constexpr std::int64_t max_masked_fft_pixels = std::int64_t{1} << 16;

/// The summaries of that many fit in one readback.
constexpr std::int64_t max_chunk_rows = 1 << 12;

/// Of a float image's range: a window with a smaller standard deviation may count as flat.
constexpr double flat_share = 8e-6;

DType first_dtype(const PatternGroup& group, const Search& search) {
  return search.image == DType::float64 || !group.mask.empty() ? DType::float64 : DType::float32;
}

/// Under a mask, the flat windows of integers are told from a transform's noise by rounding their sums.
MatchMethod allowed_method(const PatternGroup& group, const Search& search) {
  if (group.mask.empty() || is_float(search.image) || group.shape.samples() <= max_masked_fft_pixels)
    return search.method;
  if (search.method == MatchMethod::fft) {
    fail("with a mask, the fft method takes an image of integers only with templates of up to {} pixels",
         max_masked_fft_pixels);
  }
  return MatchMethod::direct;
}

ProductsProblem problem_of(const PatternGroup& group, const Search& search, DType dtype) {
  return {group,
          search.positions,
          dtype,
          allowed_method(group, search),
          search.tracking,
          false,
          dtype == DType::float32 && group.has_byte_products(search.image, search.positions)};
}

/// On the CPU a chunk's arrays stay in the cache, unless the template is so large that they would be mostly
/// halo.
Shape choose_chunk(const Call& call, const PatternGroup& group, const Search& search,
                   const Products::Traits& traits) {
  if (search.tracking) return search.positions;
  const std::int64_t bytes = call.chunk_bytes(call.on_gpu() ? 1 << 30 : 2 << 20);
  const std::int64_t wanted = bytes / (36 + 4 * group.size() * (traits.slabs + 1));
  const auto in_units = [](std::int64_t length, std::int64_t unit, std::int64_t most) {
    return std::min(std::max<std::int64_t>(length / unit, 1) * unit, most);
  };
  const std::int64_t side = std::max<std::int64_t>(std::llround(std::sqrt(wanted)), group.shape.columns);
  // On a GPU, each column of positions is a row of the grid.
  const std::int64_t columns =
      in_units(side, traits.chunk_unit.columns,
               std::min(search.positions.columns, call.on_gpu() ? max_grid_blocks : max_extent));
  const std::int64_t rows = std::min(wanted / (columns + group.shape.columns), max_chunk_rows);
  return {in_units(rows, traits.chunk_unit.rows, search.positions.rows), columns};
}

/// The sum of some centred taps once they are rounded to `dtype`, with digits to spare.
double residue_of(const std::vector<double>& taps, DType dtype) {
  if (dtype == DType::float64) return static_cast<double>(std::reduce(taps.begin(), taps.end(), 0.0L));
  return std::transform_reduce(taps.begin(), taps.end(), 0.0, std::plus(),
                               [](double tap) -> double { return static_cast<float>(tap); });
}

Shape grown(Shape shape, Shape window) {
  return {shape.rows + window.rows - 1, shape.columns + window.columns - 1};
}

/// Planes that lie one under the other in `storage`, as the channels of a view.
View planes_of(const Scratch& storage, Shape shape) {
  const View& all = storage.view();
  return {all.data, all.dtype, shape, {all.strides.row, 1, all.shape.samples() / shape.channels}, all.memory};
}

}  // namespace

Scorer::Scorer(const Call& call, const PatternGroup& group, const Search& search)
    : Scorer(call, group, search, first_dtype(group, search), std::nullopt) {}

Scorer::Scorer(const Call& call, const PatternGroup& group, const Search& search, DType dtype,
               std::optional<Shape> chunk)
    : group_(group),
      search_(search),
      dtype_(dtype),
      last_(group.last()),
      used_pixels_(group.used_pixels()),
      products_(make_products(call, problem_of(group, search, dtype))),
      chunk_(chunk.value_or(choose_chunk(call, group, search, traits()))),
      variant_(call.choose(variants::score, dtype, {chunk_.columns})),
      windows_{chunk_.rows + last_.y, round_up(chunk_.columns, match_unit) + last_.x},
      image_(call,
             {products_->reach(chunk_).rows,
              std::max(products_->reach(chunk_).columns, grown(windows_, group.shape).columns)},
             dtype),
      sums_(call, dtype, group.mask.empty() ? group.shape : Shape{1, 1},
            group.mask.empty() ? windows_ : grown(windows_, group.shape)),
      terms_(call, {group.size(), abi::term_count}, DType::float64),
      numerators_(
          call,
          {traits().slabs * group.size() * round_up(chunk_.rows, traits().row_unit), padded(chunk_).columns},
          dtype),
      scores_(call, {group.size() * chunk_.rows, padded(chunk_).columns}, DType::float32) {
  if (strip_rows(chunk_.rows) * chunk_.columns > abi::max_strip_positions)
    fail("{} positions are too many to search", describe(search.positions));
  std::vector<double> terms;
  for (const Pattern& member : group.members) {
    const std::vector<double>& taps = traits().of_counts ? member.counts : member.weights;

    // The weights are the centred counts over their norm.
    const double norm =
        traits().of_counts ? std::transform_reduce(taps.begin(), taps.end(), member.weights.begin(), 0.0) : 1;
    const auto own = terms.insert(terms.end(), abi::term_count, 0.0);
    own[abi::term_residue] = residue_of(taps, dtype);
    own[abi::term_first_x] = static_cast<double>(member.first.x);
    own[abi::term_first_y] = static_cast<double>(member.first.y);
    own[abi::term_inverse_norm] = 1 / norm;
  }
  convert(call.unreported(), view(terms.data(), terms_.view().shape), terms_.view());
  if (group.mask.empty()) return;
  const PatternGroup mask{group.shape, {}, {{0, group.mask}}};
  mask_products_ =
      make_products(call, {mask, chunk_, DType::float64, allowed_method(group, search), false, true});
  masked_sums_.emplace(call, padded({windows_.rows, windows_.columns, 2}), DType::float64);
}

double Scorer::seconds(const Call& call, const PatternGroup& group, const Search& search) {
  // Roughly, on one core and for each position: the window sums, and each pattern's score.
  const double rest = (8e-9 + 2e-9 * static_cast<double>(group.size())) / call.threads;
  return products_seconds(call, problem_of(group, search, first_dtype(group, search))) *
             (group.mask.empty() ? 1 : 3) +
         rest * static_cast<double>(search.positions.samples());
}

bool Scorer::load(const Call& call, const ConstView& image, std::int64_t left, std::int64_t top,
                  Shape positions) {
  if (mask_products_ && mask_products_->traits().method == MatchMethod::fft && is_float(search_.image)) {
    const StagedInput plain(call, image, {{}, Layout::flat_rows});
    const Extremes extremes(call, plain.view(), sum_type(image.dtype));
    const auto [lowest, highest, is_finite] = extremes.get();
    const double deviation = flat_share * (highest - lowest);
    // An outlier would make most of the image flat.
    if (!is_finite || extremes.share_of_cells_under(16 * deviation) > 0.25) return false;
    flat_spread_ = std::min(used_pixels_ * deviation * deviation, abi::missing_limit);
  }
  const Shape reach = products_->reach(positions);
  image_.load(reach.samples() < 1 << 16 ? call.serial() : call, image, left, top, reach);
  return true;
}

View Scorer::window_sums() const {
  return masked_sums_ ? planar_pair(*masked_sums_, windows_) : sums_.view();
}

void Scorer::sum_windows(const Call& call, std::int64_t top, Shape positions) const {
  const ConstView image = crop_rows(image_.view(), top, image_.view().shape.rows - top);
  if (!mask_products_)
    return sums_.run(call, image, group_.shape, {positions.rows + last_.y, positions.columns + last_.x});

  sums_.run(call, image, {1, 1}, grown(positions, group_.shape));
  const View used = crop_columns(crop_rows(window_sums(), 0, positions.rows), 0, positions.columns);
  for (const int plane : {0, 1})
    mask_products_->run(call, channel_of(sums_.view(), plane), channel_of(used, plane));
}

void Scorer::score(const Call& call, Shape positions, void* summaries) const {
  const View numerators =
      planes_of(numerators_, {positions.rows, positions.columns, traits().slabs * group_.size()});
  if (call.on_gpu()) {
    const auto sum = [&](cuda::Queue queue) { sum_windows(call.on(queue), 0, positions); };
    const auto multiply = [&](cuda::Queue queue) {
      products_->run(call.on(queue), image_.view(), numerators);
    };
    cuda::run_side_by_side(call.queue, std::cref(sum), std::cref(multiply));
    return normalise(call, 0, positions, summaries);
  }
  products_->run(call, image_.view(), numerators);
  // One core takes a strip at a time, so that its window sums never leave the nearest caches.
  const bool by_strips = call.threads == 1 && !mask_products_;
  const std::int64_t step = by_strips ? strip_rows(positions.rows) : positions.rows;
  // Handing out work costs more than a few positions do.
  const auto threads_from = [&](std::int64_t scores) {
    return positions.samples() * group_.size() < scores ? call.serial() : call;
  };
  for (std::int64_t top = 0; top < positions.rows; top += step) {
    const Shape strip{std::min(step, positions.rows - top), positions.columns};
    sum_windows(threads_from(1 << 14), top, strip);
    normalise(threads_from(1 << 9), top, strip, static_cast<StripSummary*>(summaries) + top / step);
  }
}

void Scorer::normalise(const Call& call, std::int64_t top, Shape positions, void* summaries) const {
  const std::int64_t rows = positions.rows;
  const std::int64_t columns = positions.columns;
  const std::int64_t count = group_.size();
  const View numerators =
      crop_rows(planes_of(numerators_, {rows, columns, traits().slabs * count}), top, rows);
  const View scores = crop_rows(planes_of(scores_, {rows, columns, count}), top, rows);
  const View sums = window_sums();
  const Buffer::Dimension across{round_up(columns, variant_.knobs.lanes), 1};

  const std::int64_t strips = ceil_div(rows, strip_rows(rows));
  launch(call, variant_,
         Buffer(numerators.data, dtype_, call.memory(),
                {across,
                 {rows, numerators.strides.row},
                 {count, numerators.strides.channel},
                 {traits().slabs, count * numerators.strides.channel}}),
         Buffer(sums.data, sums.dtype, sums.memory,
                {{sums.shape.columns, 1}, {sums.shape.rows, sums.strides.row}, {2, sums.strides.channel}}),
         Buffer(terms_.view()), static_cast<int>(last_.x), static_cast<int>(last_.y), used_pixels_,
         !is_float(search_.image), flat_spread_, static_cast<int>(columns), static_cast<int>(rows),
         static_cast<int>(round_up(strip_rows(rows), variant_.knobs.rows)),
         Buffer(scores.data, scores.dtype, scores.memory,
                {across, {rows, scores.strides.row}, {count, scores.strides.channel}}),
         Buffer(summaries, DType::float64, call.memory(),
                {{abi::summary_fields, 1},
                 {strips, abi::summary_fields},
                 {summary_count(positions) / strips, strips * abi::summary_fields}}));
}

std::int64_t Scorer::strip_rows(std::int64_t rows) const {
  if (search_.tracking) return rows;
  return variant_.target == Target::cuda ? variant_.knobs.rows : match_unit;
}

std::int64_t Scorer::summary_count(Shape positions) const {
  return search_.tracking ? group_.size() : ceil_div(positions.rows, strip_rows(positions.rows));
}

bool Scorer::needs_rescaling(std::span<const StripSummary> summaries) const {
  if (search_.image != DType::float64) return false;
  double energy = 0;
  for (const StripSummary& summary : summaries) {
    if (!(summary.largest_energy < max_safe_energy && summary.least_spread > min_safe_energy)) return true;
    energy = std::max(energy, summary.largest_energy);
  }
  return energy < 1 / max_safe_energy;
}

bool Scorer::is_precise(std::span<const StripSummary> summaries) const {
  if (dtype_ == DType::float64 && traits().method == MatchMethod::direct) return true;
  double energy = 0;
  double spread = HUGE_VAL;
  for (const StripSummary& summary : summaries) {
    energy = std::max(energy, summary.largest_energy);
    spread = std::min(spread, summary.least_spread);
  }
  const bool narrow = dtype_ == DType::float32;
  if (narrow && (energy > 1e50 || spread < 1e-50)) return false;
  return traits().roundings * (narrow ? 0x1p-24 : 0x1p-53) * std::sqrt(energy / spread) <= error_bound;
}

Scorer& Scorer::more_precise(const Call& call) {
  if (fallback_) return *fallback_;
  Search search = search_;
  search.positions = chunk_;
  if (dtype_ == DType::float64) {
    if (search.method == MatchMethod::fft)
      fail("the image's range is too wide for a transform, or is not finite; use the direct method");
    search.method = MatchMethod::direct;
  }
  fallback_.reset(new Scorer(call, group_, search, DType::float64, chunk_));
  return *fallback_;
}

ConstView Scorer::map(std::int64_t member, Shape positions) const {
  return channel_of(planes_of(scores_, {positions.rows, positions.columns, group_.size()}), member);
}

void Scorer::describe_work(Shape positions, Report& report) const {
  report.method = traits().method == MatchMethod::fft ? "fft" : "direct";
  report.variant = traits().variant;
  report.flops += traits().flops * static_cast<double>(positions.samples());
}

}  // namespace halokit
