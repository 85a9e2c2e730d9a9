#include "halokit/register.h"

#include <bit>
#include <cmath>
#include <map>
#include <numeric>

#include "core/axes.h"
#include "exec/convert.h"
#include "exec/executor.h"
#include "ops/filter/methods.h"
#include "ops/filter/smoothing.h"
#include "ops/filter/spectra.h"
#include "ops/filter/survey.h"
#include "ops/match/column_peaks.h"
#include "ops/match/moments.h"
#include "ops/match/peak.h"
#include "ops/pointwise/combine.h"
#include "ops/warp/whole_shift.h"

// A part of the reference is correlated with each whole frame. While that part stays inside the frame, the
// result is the reference's own correlation, moved by the drift. So the summit of that, which is near 0 but
// not on it, is all the bias there is.
namespace halokit {
namespace {

constexpr std::int64_t min_frame_side = 16;

/// Some pixels that follow each other along an axis.
struct Stretch {
  std::int64_t first, count;
  // NOLINTNEXTLINE(modernize-use-nullptr): clang-tidy 14 takes the 0 of a comparison for a pointer.
  auto operator<=>(const Stretch&) const = default;
};

/// One axis of the frames.
class FrameAxis {
 public:
  FrameAxis(std::int64_t side, const nd::RegisterOptions& options)
      : length(fft::fast_length(side)),
        reach(std::llround(std::min(std::ceil(options.max_shift.value_or(HUGE_VAL)),
                                    std::floor(static_cast<double>(side - 1) / 2)))),
        side_(side),
        margin_(std::min(std::max<std::int64_t>(side / 16, std::llround(16 * options.blur)), side / 8)),
        edge_(std::min<std::int64_t>(std::llround(8 * options.blur), margin_ / 2)) {}

  /// The part of the reference that a frame shows after that drift, clear of both their edges. It shrinks a
  /// margin at a time, so that frames share it.
  [[nodiscard]] Stretch shown_after(std::int64_t drift) const {
    const std::int64_t lost = round_up(std::abs(drift) + edge_ + 1, margin_);
    return {drift < 0 ? lost : margin_, side_ - lost - margin_};
  }

  std::int64_t length;  ///< Of the transforms.
  std::int64_t reach;   ///< Of the search.

 private:
  std::int64_t side_, margin_;
  std::int64_t edge_;  ///< Within this of an edge, the filters see the border.
};

/// Of the reference, along x and along y.
using Part = std::array<Stretch, 2>;

template <class AnyView>
AnyView crop_to(const AnyView& image, const Part& part) {
  return crop_columns(crop_rows(image, part[1].first, part[1].count), part[0].first, part[0].count);
}

/// Copies a window of each item to `out`, from a corner of its own.
void copy_windows(const Call& call, const ConstBatch& items, const std::vector<Offset>& corners,
                  Border border, const Batch& out) {
  Transforms transforms{Transforms::shift};
  for (const Offset& corner : corners) {
    transforms.owners.push_back(std::ssize(transforms.matrices));
    transforms.matrices.push_back(
        translation_to(static_cast<double>(corner.x), static_cast<double>(corner.y)));
  }
  const Job job{items, out};
  const WarpOptions options{.interpolation = Interpolation::nearest, .border = border};
  execute(call, *warp_kernel(call, std::move(transforms), options, job), job);
}

/// Tiles of float32, and their spectra. On a GPU those share their memory.
class Tiles {
 public:
  Tiles(const Call& call, Shape tile, std::int64_t count)
      : transform_(
            fft::real_transform(call, {tile.rows, tile.columns, count, DType::float32, call.on_gpu()})),
        layout_(transform_->layout()),
        spectra_(call, {count, layout_.spectrum_samples()}, DType::float32) {
    if (!call.on_gpu()) apart_.emplace(call, Shape{count * tile.rows, layout_.pitch}, DType::float32);
    tiles_ = {
        View{
            (apart_ ? *apart_ : spectra_).data(), DType::float32, tile, {layout_.pitch, 1, 1}, call.memory()},
        count, tile.rows * layout_.pitch};
  }

  [[nodiscard]] const Batch& batch() const { return tiles_; }

  /// Of the tiles from `start` of these images on, which `border` extends.
  void transform(const Call& call, const ConstBatch& images, Offset start, Border border) const {
    execute(call, WholeShift(start, border, 0), {images, tiles_});
    transform_->forward(call, tiles_.data, spectra_.data());
  }

  /// Then, tile[n] = the sum over x of pattern[x] * tile[x + n], where the tile repeats.
  void correlate(const Call& call, const Tiles& pattern) const {
    const double scale = 1 / static_cast<double>(tiles_.shape.samples());
    multiply_spectra(call, DType::float32, layout_, spectra_.data(), tiles_.items, pattern.spectra_.data(),
                     scale);
    transform_->inverse(call, spectra_.data(), tiles_.data);
  }

 private:
  std::shared_ptr<const fft::RealTransform> transform_;
  fft::Layout layout_;
  Scratch spectra_;
  std::optional<Scratch> apart_;
  Batch tiles_;
};

/// What all the frames of a call share.
struct Registration {
  /// `range` is that of the reference's samples.
  Registration(Shape frame, double range, const nd::RegisterOptions& options)
      : across(frame.columns, options),
        down(frame.rows, options),
        fine(gaussian_taps(options.blur, 0, 4)),
        coarse(gaussian_taps(std::max(std::min(4 * options.blur,
                                               static_cast<double>(std::min(frame.rows, frame.columns)) / 32),
                                      1.5 * options.blur),
                             0, 3)),
        gain(1 / range) {}

  [[nodiscard]] Shape tile() const { return {down.length, across.length}; }
  [[nodiscard]] Part shown_after(Offset drift) const {
    return {across.shown_after(drift.x), down.shown_after(drift.y)};
  }

  /// Writes the detail of some frames, as float32.
  void band_pass(const Call& call, const ConstBatch& frames, const Batch& detail) const {
    const auto smooth = [&](const std::vector<double>& taps, double sign, const Batch& out) {
      Factors factors{taps, taps};
      for (double& tap : factors.column) tap *= sign * gain;
      const std::int64_t start = -std::ssize(factors.row) / 2;
      const Job job{frames, out, Border::reflect, 0, start, start};
      execute(call, *separable_filter(call, factors, sum_type(frames.dtype), job), job);
    };
    const ScratchBatch light(call, frames.shape, frames.items, DType::float32);
    smooth(fine, 1, detail);
    smooth(coarse, -1, light.batch());
    combine(call, detail, {abi::combine_sum, light.batch()}, detail);
  }

  FrameAxis across, down;
  std::vector<double> fine, coarse;
  double gain;  ///< Keeps the products of details within float32.
};

/// One part of the reference's detail, ready to be looked for.
class ReferencePart {
 public:
  ReferencePart(const Call& call, const Registration& shared, const ConstView& detail, const Part& part)
      : shared_(shared), part_(part), pattern_(crop_to(detail, part)), spectrum_(call, shared.tile(), 1) {
    // The part is moved back by the reach, so that the search starts at the first sample of a correlation.
    const Scratch in_place(call, shared.tile(), DType::float32);
    clear(call, in_place.view());
    convert(call, pattern_, crop_to(in_place.view(), part));
    spectrum_.transform(call, in_place.view(), {shared.across.reach, shared.down.reach}, Border::wrap);

    const Tiles own(call, shared.tile(), 1);
    correlate(call, detail, own);
    const Neighbourhood scores = neighbourhoods(call, own.batch(), {{}}).front();
    own_ = fit_summit(scores);
    own_.score /= score_at(scores, 0, 0);
  }

  /// Gives each of some frames' details its drift, and the whole pixels nearest to that.
  void find(const Call& call, const ConstBatch& details, nd::Drift* drifts, Offset* wholes) const {
    const Tiles maps(call, shared_.tile(), details.items);
    correlate(call, details, maps);
    const std::vector<Offset> peaks = highest_places(call, maps.batch());
    const std::vector<Neighbourhood> around = neighbourhoods(call, maps.batch(), peaks);
    const std::vector<Moments> moments = moments_at(call, details, peaks);
    for (std::int64_t item = 0; item < details.items; ++item) {
      const Summit summit = fit_summit(around[item]);
      const double at_peak = moments[item].correlation(pattern_.shape.samples());
      const double gain = summit.score / own_.score / score_at(around[item], 0, 0);
      wholes[item] = peaks[item];
      drifts[item] = {static_cast<double>(peaks[item].x) + (summit.place.x - own_.place.x),
                      static_cast<double>(peaks[item].y) + (summit.place.y - own_.place.y),
                      std::clamp(at_peak * gain, -1.0, 1.0)};
      if (std::isnan(drifts[item].score)) drifts[item] = {NAN, NAN, 0};
    }
  }

 private:
  void correlate(const Call& call, const ConstBatch& details, const Tiles& maps) const {
    maps.transform(call, details, {}, Border::constant);
    maps.correlate(call, spectrum_);
  }

  /// As drifts.
  [[nodiscard]] std::vector<Offset> highest_places(const Call& call, const ConstBatch& maps) const {
    const Offset reach{shared_.across.reach, shared_.down.reach};
    const ColumnPeaks columns(call, crop_to(maps, {{{0, 2 * reach.x + 1}, {0, 2 * reach.y + 1}}}));
    std::vector<Offset> peaks;
    for (std::int64_t item = 0; item < maps.items; ++item) {
      std::int64_t best = 0;
      for (std::int64_t x = 1; x <= 2 * reach.x; ++x) {
        if (columns.score(item, x) > columns.score(item, best)) best = x;
      }
      peaks.push_back({best - reach.x, columns.row(item, best) - reach.y});
    }
    return peaks;
  }

  [[nodiscard]] std::vector<Neighbourhood> neighbourhoods(const Call& call, const ConstBatch& maps,
                                                          std::vector<Offset> drifts) const {
    constexpr int side = abi::peak_side;
    for (Offset& corner : drifts)
      corner = {corner.x + shared_.across.reach - side / 2, corner.y + shared_.down.reach - side / 2};
    const ScratchBatch squares(call, {side, side}, maps.items, DType::float32);
    copy_windows(call, maps, drifts, Border::wrap, squares.batch());
    std::vector<Neighbourhood> scores(maps.items);
    const Shape all{maps.items * side, side};
    convert(call, ConstView(crop_rows(squares.batch(), 0, all.rows)), view(scores.front().data(), all));
    return scores;
  }

  /// Of the part, and of what lies under it after each drift.
  [[nodiscard]] std::vector<Moments> moments_at(const Call& call, const ConstBatch& details,
                                                std::vector<Offset> drifts) const {
    for (Offset& corner : drifts) corner = {corner.x + part_[0].first, corner.y + part_[1].first};
    const ScratchBatch under(call, pattern_.shape, details.items, DType::float32);
    copy_windows(call, details, drifts, Border::constant, under.batch());
    return moments_of(call, under.batch(), {pattern_, details.items, 0});
  }

  const Registration& shared_;
  Part part_;
  ConstView pattern_;
  Tiles spectrum_;
  Summit own_{};  ///< Of the reference's own correlation, with its score as a share of that at 0.
};

/// Throws for a reference that has none.
double range_of(const Call& call, const ConstView& reference) {
  const Extremes::Found range = extremes_of_each(call, reference).front();
  if (!range.is_finite) fail("the reference holds a NaN or an infinity");
  if (range.lowest == range.highest)
    fail("the reference is flat (every pixel is {}), so no frame can be registered to it", range.lowest);
  return range.highest - range.lowest;
}

class FrameStack {
 public:
  /// The reference is in the memory of the call, and has adjacent samples.
  FrameStack(const Call& call, const nd::ConstView& frames, const ItemAxes& axes, const ConstView& reference,
             const nd::RegisterOptions& options)
      : call_(call),
        frames_(frames),
        axes_(axes),
        shared_(reference.shape, range_of(call, reference), options),
        detail_(call, reference.shape, DType::float32),
        drifts_(axes.count(frames.shape)),
        wholes_(drifts_.size()) {
    shared_.band_pass(call, reference, detail_.view());
  }

  /// Most frames drift too little to lose any of the usual part. The others are measured again, with a part
  /// that they show whole.
  std::vector<nd::Drift> measure() && {
    std::vector<std::int64_t> all(drifts_.size());
    std::iota(all.begin(), all.end(), 0);
    const Part usual = shared_.shown_after({});
    measure_with(usual, all);
    std::map<Part, std::vector<std::int64_t>> again;
    for (const std::int64_t frame : all) {
      const Part part = shared_.shown_after(wholes_[frame]);
      if (part != usual && !std::isnan(drifts_[frame].x)) again[part].push_back(frame);
    }
    for (const auto& [part, frames] : again) measure_with(part, frames);
    return std::move(drifts_);
  }

 private:
  void measure_with(const Part& part, const std::vector<std::int64_t>& frames) {
    const ReferencePart reference(call_, shared_, detail_.view(), part);
    const std::vector<Stretch> groups = groups_of(frames);
    for_each_task(
        call_, std::ssize(groups), bytes_of(detail_.view()), [&](const Call& task, std::int64_t index) {
          const auto [first, count] = groups[index];
          const StagedInput resident(task, axes_.items(frames_, first, count), {{}, Layout::adjacent});
          const ScratchBatch details(task, detail_.view().shape, count, DType::float32);
          shared_.band_pass(task, resident.view(), details.batch());
          reference.find(task, details.batch(), &drifts_[first], &wholes_[first]);
          for (std::int64_t frame = first;
               const Extremes::Found& range : extremes_of_each(task, resident.view())) {
            if (!range.is_finite || range.lowest == range.highest)
              drifts_[frame] = {NAN, NAN, range.is_finite ? 0 : NAN};
            ++frame;
          }
        });
  }

  /// The frames that go through together. On a GPU each count needs a plan, so those between gaps come in
  /// powers of two.
  [[nodiscard]] std::vector<Stretch> groups_of(const std::vector<std::int64_t>& frames) const {
    const std::int64_t fitting = call_.chunk_bytes(64 << 20) / dense_bytes(shared_.tile(), DType::float32);
    const std::int64_t most = call_.on_gpu() ? std::min<std::int64_t>(fitting, 4096) : 1;
    const std::int64_t run = axes_.run_length(std::array{frames_});
    std::vector<Stretch> groups;
    for (std::size_t next = 0; next < frames.size(); next += groups.back().count) {
      const std::int64_t first = frames[next], limit = std::min(most, run - first % run);
      std::int64_t count = 1;
      while (count < limit && next + count < frames.size() && frames[next + count] == first + count) ++count;
      if (count < limit) count = static_cast<std::int64_t>(std::bit_floor(static_cast<std::uint64_t>(count)));
      groups.push_back({first, count});
    }
    return groups;
  }

  const Call& call_;
  const nd::ConstView& frames_;
  const ItemAxes& axes_;
  Registration shared_;
  Scratch detail_;  ///< Of the reference.
  std::vector<nd::Drift> drifts_;
  std::vector<Offset> wholes_;
};

void check_registration(const ConstView& frame, const ConstView& reference,
                        const nd::RegisterOptions& options) {
  if (!(options.max_shift.value_or(0) >= 0)) fail("max_shift must be 0 or more, not {}", *options.max_shift);
  if (!(options.blur >= 0.5 && options.blur <= 100))
    fail("blur must be from 0.5 to 100, not {}", options.blur);
  check_plane(frame, "frame");
  check_plane(reference, "reference");
  if (reference.shape != frame.shape)
    fail("the reference is {}, but the frames are {}", describe(reference.shape), describe(frame.shape));
  if (std::min(frame.shape.rows, frame.shape.columns) < min_frame_side)
    fail("the frames are {}, but need sides of at least {}", describe(frame.shape), min_frame_side);
  if (frame.shape.samples() > max_extent)
    fail("a frame has {} samples, but the limit is {}", frame.shape.samples(), max_extent);
  if (reference.memory == Memory::cuda && frame.memory == Memory::host)
    fail("the reference is on the GPU, but the frames are not");
}

}  // namespace

std::vector<nd::Drift> nd::register_frames(const ConstView& frames,
                                           const std::optional<halokit::ConstView>& reference,
                                           const Axes& axes, const RegisterOptions& options,
                                           const Execution& execution) {
  return as_operation("register", [&] {
    const ItemAxes item =
        item_axes(frames, "frames", axes.along.empty() && !axes.channels_last ? Axes{-2, -1} : axes);
    const std::int64_t count = item.count(frames.shape);
    if (count == 0) return std::vector<Drift>();
    const halokit::ConstView first = item.item(frames), fixed = reference.value_or(first);
    check_registration(first, fixed, options);
    const auto samples = static_cast<double>(count * first.shape.samples());
    const auto cost = [&](const Call& cpu, bool on_gpu) {
      return on_gpu ? Cost{1e-3, true} : Cost{samples * 10 * nanosecond / cpu.threads};
    };
    return Executor::on_best_device(
        execution, first, {count * bytes_of(first)}, cost, Capture::refused, [&](const Executor& executor) {
          const Call call = executor.call().unreported();
          std::vector<Drift> drifts;
          executor.timed([&] {
            const StagedInput resident(call, fixed, {{}, Layout::adjacent});
            drifts = FrameStack(call, frames, item, resident.view(), options).measure();
          });
          if (execution.report != nullptr) execution.report->method = "fft";
          return drifts;
        });
  });
}

}  // namespace halokit
