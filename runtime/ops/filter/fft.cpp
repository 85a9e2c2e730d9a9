#include "fft/fft.h"

#include <algorithm>
#include <atomic>
#include <cmath>
#include <vector>

#include "core/views.h"
#include "exec/convert.h"
#include "exec/launch.h"
#include "fft_pad_variants.h"
#include "ops/filter/methods.h"
#include "ops/filter/spectra.h"
#include "ops/filter/survey.h"
#include "ops/filter/tile_crop.h"

namespace halokit {
namespace {

/// Below this, two plans for a transform gain nothing.
constexpr std::int64_t min_split_points = 1 << 20;
/// Of more taps only the extremes are found, which is far quicker. The rest is assumed the worst.
constexpr std::int64_t max_summed_taps = 1 << 16;

/// Overlap-save: each tile is transformed, multiplied by the kernel's spectrum and transformed back.
class FftFilter final : public Filter {
 public:
  FftFilter(const Call& call, const Taps& kernel, const FftTiling& tiling, RangeCare care)
      : Filter(call, kernel.shape(), kernel.dtype()),
        kernel_(kernel),
        tiling_(tiling),
        care_(care),
        pad_(call.choose(variants::fft_pad, dtype())),
        split_(call.on_gpu() && tiling.tiles == 1 &&
               (tiling.rows * tiling.columns >= min_split_points || call.overrides->chunk_bytes > 0)),
        single_(transform(call, 1, {0, taps().rows}, taps().rows)),
        layout_(single_->layout()),
        spectrum_(call, {1, layout_.spectrum_samples()}, dtype()) {
    traits_.max_items = 1;
    traits_.waits = true;
    traits_.unit.rows = tiling.tiles == 1 ? tiling.rows : tiling.rows - taps().rows + 1;
    const StagedInput weights(call.unreported(), kernel.view(),
                              {dtype(), Layout::any, span_of(kernel.view()) > max_extent});
    std::optional<Scratch> apart;
    const Scratch& tile =
        call.on_gpu() ? spectrum_ : apart.emplace(call, Shape{tiling_.rows, layout_.pitch}, dtype());
    pad(call, {weights.view(), {}}, {1, 1, 0, 0}, tile, false);
    single_->forward(call, tile.data(), spectrum_.data());
    if (care != RangeCare::keep_accuracy) return;
    if (!kernel.on_host()) {
      tap_extremes_.emplace(call, weights.view(), dtype());
    } else if (taps().samples() <= max_summed_taps) {
      summary_ = TapSummary::of(kernel.view(), false);
    } else {
      const Extremes::Found found = Extremes(call.on_host(), kernel.view(), dtype()).get();
      summary_ = {.weight = static_cast<double>(taps().samples()) * std::max(found.highest, -found.lowest),
                  .has_no_negatives = found.lowest >= 0};
    }
  }

  void run(const Call& call, const Job& job) const override {
    if (care_ == RangeCare::keep_accuracy) return run_with_verdicts(call, job);
    if (run_tiles(call, job, false)) return;

    // A NaN or infinity reaches every output of its tile. So filter again without such samples, and then
    // mark their windows.
    if (!kernel_.on_host()) static_cast<void>(kernel_.fetch(call));

    if (run_tiles(call, job, true)) return add_non_finite_windows(call, taps(), job);
    if (care_ == RangeCare::refuse_overflow)
      fail("the image's values overflow {} in a transform; use the direct method", name_of(dtype()));
    if (kernel_.on_host()) return direct_filter(call, kernel_.view(), job.in.shape)->run(call, job);
    direct_filter(call, kernel_.fetch(call).view(), job.in.shape)->run(call, job);
  }

  [[nodiscard]] Work describe(Shape out) const override {
    const auto points = static_cast<double>(tiling_.rows * tiling_.columns);
    return {"fft",
            fmt::format("{}/{}x{}/{}", name_of(pad_.target), tiling_.columns, tiling_.rows, name_of(dtype())),
            static_cast<double>(tiling_.tiles * out.channels) * points * (5 * std::log2(points) + 3)};
  }

 private:
  using Query = std::function<bool()>;

  struct Rows {
    std::int64_t first;
    std::int64_t end;
  };

  [[nodiscard]] Shape step_of(const Job& job) const {
    return {FftAxis::down(job, taps()).step(tiling_.rows),
            FftAxis::across(job, taps()).step(tiling_.columns)};
  }

  void run_with_verdicts(const Call& call, const Job& job) const {
    Job planes = job;
    planes.in = channels_as_items(job.in);
    planes.out = channels_as_items(job.out);
    const Verdicts verdicts(call, planes, {taps(), step_of(job), {tiling_.rows, tiling_.columns}}, dtype(),
                            summary_);
    // A GPU is asked only once its transforms are queued. A CPU's threads share the answer.
    std::optional<bool> answer;
    const auto allows_no_negatives = [&] {
      if (!answer) answer = taps_have_no_negatives(call) && verdicts.allow_no_negatives();
      return *answer;
    };
    if (!call.on_gpu()) allows_no_negatives();
    static_cast<void>(run_tiles(call, job, false, std::cref(allows_no_negatives)));

    std::optional<Taps> fetched;
    redo_regions(call, verdicts.on_host(), step_of(job), job.out.shape,
                 [&](const Call& worker, const Region& region) {
                   if (!kernel_.on_host() && !fetched) fetched.emplace(kernel_, worker);
                   refilter(worker, fetched ? *fetched : kernel_, planes, region);
                 });
  }

  /// For taps on a GPU; the verdicts know of others. Throws if one is not finite.
  [[nodiscard]] bool taps_have_no_negatives(const Call& call) const {
    if (!tap_extremes_) return true;
    const Extremes::Found found = tap_extremes_->get();
    if (!found.is_finite) static_cast<void>(kernel_.fetch(call));
    return found.lowest >= 0;
  }

  /// The `given` rows of a tile are all that may be other than zero.
  [[nodiscard]] std::shared_ptr<const fft::RealTransform> transform(const Call& call, std::int64_t batch,
                                                                    Rows given, std::int64_t wanted) const {
    fft::Problem problem{tiling_.rows, tiling_.columns, batch, dtype(), call.on_gpu()};
    if (split_) {
      problem.first_given = given.first;
      problem.given_rows = given.end - given.first;
      problem.wanted_rows = wanted;
    }
    return fft::real_transform(call, problem);
  }

  void pad(const Call& call, const Job& job, const TileGrid& grid, const Scratch& tiles,
           bool finite_only) const {
    const std::int64_t tile = tiling_.rows * layout_.pitch;
    launch_on_source(call, pad_, job.in, static_cast<int>(job.border), job.fill, static_cast<int>(job.left),
                     static_cast<int>(job.top), static_cast<int>(grid.step_x), static_cast<int>(grid.step_y),
                     finite_only,
                     Buffer(tiles.data(), dtype(), call.memory(),
                            {{split_ ? layout_.pitch : tiling_.columns, 1},
                             {tiling_.rows, layout_.pitch},
                             {grid.across, tile},
                             {grid.down, grid.across * tile}}));
  }

  /// `job` is the part of one channel that `grid` covers.
  bool run_batch(const Call& call, const Job& job, const TileGrid& grid, const fft::RealTransform& transforms,
                 bool finite_only, const Query& no_negatives) const {
    const std::int64_t count = grid.across * grid.down;
    const Scratch tiles(call, {count * tiling_.rows, layout_.pitch}, dtype());
    std::optional<Scratch> apart;
    const Scratch& spectra =
        call.on_gpu() ? tiles : apart.emplace(call, Shape{count, layout_.spectrum_samples()}, dtype());

    pad(call, job, grid, tiles, finite_only);
    transforms.forward(call, tiles.data(), spectra.data());
    multiply_spectra(call, dtype(), layout_, spectra.data(), count, spectrum_.data(),
                     1 / static_cast<double>(tiling_.rows * tiling_.columns));
    std::optional<FiniteCheck> check;
    if (care_ == RangeCare::refuse_overflow || care_ == RangeCare::avoid_overflow)
      check.emplace(
          call,
          ConstView{spectra.data(), dtype(), {count, 1}, {layout_.spectrum_samples(), 1, 1}, call.memory()});
    transforms.inverse(call, spectra.data(), tiles.data());
    crop_tiles(call, crop_rows(tiles.view(), 0, tiling_.rows), grid, no_negatives && no_negatives(), job.out);
    return !check || check->passed();
  }

  /// Returns false if the care is about overflow, and a tile did not come out finite.
  [[nodiscard]] bool run_tiles(const Call& call, const Job& job, bool finite_only,
                               const Query& no_negatives = {}) const {
    const Shape out = job.out.shape;
    TileGrid all{0, 0, step_of(job).columns, step_of(job).rows};
    all.across = ceil_div(out.columns, all.step_x);
    all.down = ceil_div(out.rows, all.step_y);

    const std::int64_t tile_bytes = tiling_.rows * layout_.pitch * size_of(dtype());
    const std::int64_t most = call.on_gpu() && !split_ ? gpu_batch_transforms(call, tile_bytes) : 1;
    TileGrid batch = all;
    batch.across = even_part(all.across, most);
    batch.down = even_part(all.down, most / batch.across);
    Rows given{0, tiling_.rows};
    if (all.down == 1 && job.border == Border::constant && job.fill == 0)
      given = {std::max<std::int64_t>(-job.top, 0), std::min(job.in.shape.rows - job.top, tiling_.rows)};
    const auto transforms = transform(call, batch.across * batch.down, given, all.step_y);

    const std::int64_t across = ceil_div(all.across, batch.across);
    const std::int64_t batches = across * ceil_div(all.down, batch.down) * out.channels;
    // Threads take a tile each if there are enough to go round, and else share each one.
    const bool one_each = !call.on_gpu() &&
                          (batches >= 2 * std::int64_t{call.threads} || tile_bytes < 256 << 10) &&
                          2 * tile_bytes * call.threads <= cpu_working_bytes;
    std::atomic<bool> finite = true;
    call.parallel_for(batches, one_each ? call.threads : 1, [&](std::int64_t index) {
      if (!finite) return;
      const std::int64_t channel = index % out.channels;
      const std::int64_t x = index / out.channels % across * batch.across * batch.step_x;
      const std::int64_t y = index / out.channels / across * batch.down * batch.step_y;
      const View rows =
          crop_rows(channel_of(job.out, channel), y, std::min(batch.down * batch.step_y, out.rows - y));
      const View part = crop_columns(rows, x, std::min(batch.across * batch.step_x, out.columns - x));
      const Job chunk{channel_of(job.in, channel), part, job.border, job.fill, job.left + x, job.top + y};
      if (!run_batch(one_each ? call.serial() : call, chunk, batch, *transforms, finite_only, no_negatives))
        finite = false;
    });
    return finite;
  }

  const Taps& kernel_;
  FftTiling tiling_;
  RangeCare care_;
  const variants::fft_pad_variant& pad_;
  bool split_;
  std::shared_ptr<const fft::RealTransform> single_;
  fft::Layout layout_;
  Scratch spectrum_;
  TapSummary summary_;
  std::optional<Extremes> tap_extremes_;
};

}  // namespace

std::unique_ptr<Filter> fft_filter(const Call& call, const Taps& taps, const FftTiling& tiling,
                                   RangeCare care) {
  return std::make_unique<FftFilter>(call, taps, tiling, care);
}

}  // namespace halokit
