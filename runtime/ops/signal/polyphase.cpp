#include "ops/signal/polyphase.h"

#include <cmath>
#include <numeric>

#include "core/dtypes.h"
#include "core/lru_cache.h"
#include "exec/constants.h"
#include "exec/convert.h"
#include "exec/launch.h"
#include "ops/signal/design.h"
#include "polyphase_variants.h"

namespace halokit {
namespace {

/// Of a table with an entry for each interleaved channel of each output.
constexpr std::int64_t max_interleaved_entries = 1 << 20;

/// What the tables of a kernel depend on.
struct TableKey {
  Polyphase filter;
  const variants::polyphase_variant* variant;
  const cuda::Gpu* gpu;
  std::int64_t channels;  ///< That are interleaved in a row of outputs.

  bool operator==(const TableKey& other) const {
    const auto fields = [](const TableKey& key) {
      return std::tie(key.filter.ratio.up, key.filter.ratio.down, key.filter.taps, key.filter.delay,
                      key.variant, key.gpu, key.channels);
    };
    return fields(*this) == fields(other);
  }
};

/// The samples that a variant multiplies for each output.
std::int64_t taps_of(const Polyphase& filter, const schedules::PolyphaseKnobs& knobs) {
  return filter.windows().reach + 1 + ceil_div((knobs.band - 1) * filter.ratio.down, filter.ratio.up);
}

/// The outputs of each channel in a row: whole periods, and if those are short enough, whole vectors or
/// blocks too.
std::int64_t row_length(Ratio ratio, std::int64_t channels, bool on_gpu) {
  for (std::int64_t periods = 1;; ++periods) {
    const std::int64_t width = periods * ratio.up * channels;
    const std::int64_t step = periods * ratio.down;
    // A CPU's prefetcher follows one stream in each page.
    if (on_gpu ? width >= (width % 128 == 0 ? 512 : 2048) || (width % 16 == 0 && step >= 1 << 16)
               : std::max(width, step) >= 1024 && (width % 16 == 0 || width >= 128))
      return periods * ratio.up;
  }
}

/// Output j of a period has the phase j * down % up, and its window starts j * down / up samples on. A row
/// may begin anywhere in a period, so the tables of outputs go on for one more.
class Tables {
 public:
  explicit Tables(const TableKey& made_for)
      : key(made_for), row_outputs(row_length(key.filter.ratio, key.channels, key.gpu != nullptr)) {
    const auto [up, down] = key.filter.ratio;
    output_with_phase.resize(up);
    for (std::int64_t j = 0; j < up + row_outputs; ++j) {
      output_with_phase[j * down % up] = static_cast<std::int32_t>(j % up);
      for (std::int64_t channel = 0; channel < key.channels; ++channel) {
        starts.push_back(static_cast<std::int32_t>(j * down / up * key.channels + channel));
        phases.push_back(static_cast<std::int32_t>(j % up));
      }
    }

    const std::int64_t band = key.variant->knobs.band, reach = key.filter.windows().reach;
    const Shape shape{up, round_up(taps_of(key.filter, key.variant->knobs), key.variant->knobs.lanes) * band};
    std::vector<double> rows(shape.samples());
    for (std::int64_t j = 0; j < up; ++j) {
      for (std::int64_t next = 0; next < band; ++next) {
        const std::int64_t time = j * down % up + next * down;
        std::int64_t tap = time % up;
        for (std::int64_t i = time / up + reach; tap < std::ssize(*key.filter.taps); --i, tap += up)
          rows[j * shape.columns + i * band + next] = (*key.filter.taps)[tap];
      }
    }
    // What neighbouring lanes read lies side by side.
    const ConstView by_phase = view(rows.data(), shape);
    const ConstView stored = has_adjacent_taps() ? by_phase : transposed(by_phase);
    weights = Array(stored.shape, key.variant->dtype);
    convert(Call::on_cpu({.threads = 1}), stored, weights.view());
  }

  [[nodiscard]] bool has_adjacent_taps() const { return key.gpu == nullptr || key.variant->knobs.lanes > 1; }

  TableKey key;
  std::int64_t row_outputs;
  std::vector<std::int32_t> output_with_phase, starts, phases;
  Array weights;
  mutable Constants::Residence starts_residence, phases_residence, weights_residence;
};

struct DesignedTaps {
  Ratio ratio;
  std::vector<double> taps;
};

template <class Value>
LruCache<const Value>& kept_for_resampling() {
  return process_wide([] { return LruCache<const Value>(8); });
}

class PolyphaseKernel final : public Kernel {
 public:
  PolyphaseKernel(const Call& call, Polyphase filter, std::int64_t first_output, const Job& like)
      : Kernel({}), filter_(std::move(filter)), sums_(sum_type(like.in.dtype, like.out.dtype)) {
    const auto [up, down] = filter_.ratio;
    window_ = filter_.windows().reach + 1;
    phase_ = (first_output * down + filter_.delay) % up;
    const Layout layout = call.on_gpu() ? Layout::any : Layout::adjacent;
    // A band converts no sample in a vector.
    const auto& knobs = variant_for(call, true).knobs;
    traits_.in = {knobs.band > 1 ? std::optional(sums_) : std::nullopt, layout};
    traits_.out = {sums_, layout};
    // Vectors read past the end of a window.
    traits_.window = {{1, down + round_up(taps_of(filter_, knobs), 32)}, 1, down, up};
    const std::int64_t tile = call.on_gpu() ? up : 8 * row_length(filter_.ratio, 1, false);
    traits_.unit = {1, round_up(std::max<std::int64_t>(8 * window_ * up / down, 1), tile)};
    traits_.chunk_bytes = call.on_gpu() ? 64 << 20 : 256 << 10;
    traits_.max_rows = call.on_gpu() ? max_grid_blocks : max_extent;
    traits_.sample_seconds = polyphase_seconds(Rates::cpu(Target::avx2, 1, sums_), 1, window_);
  }

  void run(const Call& call, const Job& job) const override {
    const SignalPiece whole{crop_rows(job.in, job.top, job.out.shape.rows), job.out, -job.left};
    const auto& variant = variant_for(call, sample_stride(whole.signals) <= 2);
    const std::int64_t read = round_up(taps_of(filter_, variant.knobs), variant.knobs.lanes);
    const auto [up, down] = filter_.ratio;
    const auto filter = [&](const SignalPiece& piece) { run_inside(call, variant, piece); };
    filter_whole_windows(call, {up, down, phase_ + (read - 1) * up, read - 1}, Border::constant, whole,
                         std::cref(filter));
  }

  [[nodiscard]] Work describe(Shape out) const override {
    return {"direct", "polyphase", 2 * static_cast<double>(out.samples()) * static_cast<double>(window_)};
  }

 private:
  /// The channels, if both arrays have nothing else between their samples; otherwise 1.
  [[nodiscard]] std::int64_t interleaved_channels(const SignalPiece& piece) const {
    const std::int64_t channels = piece.out.shape.rows;
    const bool are_dense = is_dense(transposed(piece.signals)) && is_dense(transposed(piece.out));
    return are_dense && is_column_major(piece.out) &&
                   2 * filter_.ratio.up * channels <= max_interleaved_entries
               ? channels
               : 1;
  }

  [[nodiscard]] const variants::polyphase_variant& variant_for(const Call& call, bool are_adjacent) const {
    const auto [up, down] = filter_.ratio;
    return call.choose(variants::polyphase, sums_,
                       {are_adjacent ? down / up : 1, window_, up, filter_.may_widen});
  }

  /// Whole rows of outputs, and then what is left.
  void run_inside(const Call& call, const variants::polyphase_variant& variant, SignalPiece piece) const {
    const std::int64_t channels = call.on_gpu() ? interleaved_channels(piece) : 1;
    const TableKey key{filter_, &variant, call.queue.gpu, channels};
    const auto tables =
        kept_for_resampling<Tables>().find_or_add([&](const Tables& other) { return other.key == key; },
                                                  [&] { return std::make_shared<const Tables>(key); });
    const Constants starts(call, tables->starts, &tables->starts_residence);
    const Constants phases(call, tables->phases, &tables->phases_residence);
    const Constants weights(call, tables->weights.view(), &tables->weights_residence);
    const ConstView by_phase = tables->has_adjacent_taps() ? weights.view() : transposed(weights.view());

    const auto [up, down] = filter_.ratio;
    const std::int64_t time = piece.first_output * down + phase_;
    const std::int64_t entry = tables->output_with_phase[time % up] * channels;
    const std::int64_t first = (time / up - piece.first_sample) * channels - tables->starts[entry];
    const std::int64_t row_step = tables->row_outputs / up * down * channels;
    const auto flat = [&](const ConstView& signals) {
      return channels > 1 ? dense_view(const_cast<void*>(signals.data), {1, signals.shape.samples()},
                                       signals.dtype, signals.memory)
                          : signals;
    };
    const ConstView in = flat(piece.signals), out = flat(piece.out);

    const std::int64_t whole = tables->row_outputs * channels;
    for (std::int64_t row = 0, rows = 0; row * whole < out.shape.columns; row += rows) {
      const std::int64_t width = std::min(whole, out.shape.columns - row * whole);
      rows = std::clamp<std::int64_t>(out.shape.columns / whole - row, 1,
                                      call.on_gpu() ? max_grid_blocks : max_extent);
      // A loop over the taps takes several of whichever there are more of.
      const bool is_transposed = rows < std::min<std::int64_t>(out.shape.rows, 8);
      Buffer::Dimension y = dimension(rows, whole * sample_stride(out)),
                        item = dimension(out.shape.rows, out.strides.row);
      if (is_transposed) std::swap(y, item);
      launch_on_source(call, variant, in, Buffer::of_indices(crop_columns(starts.view(), entry, width)),
                       Buffer::of_indices(crop_columns(phases.view(), entry, width)), Buffer(by_phase),
                       static_cast<int>(taps_of(filter_, variant.knobs)),
                       static_cast<int>(first + row * row_step), static_cast<int>(rows > 1 ? row_step : 0),
                       static_cast<int>(channels), static_cast<int>(y.extent), is_transposed,
                       Buffer(crop_columns(out, row * whole, width).data, sums_, out.memory,
                              {{width, sample_stride(out)}, y, item}));
    }
  }

  Polyphase filter_;
  DType sums_;
  std::int64_t window_ = 0;
  std::int64_t phase_ = 0;  ///< Of the first output of every job.
};

}  // namespace

SignalWindows Polyphase::windows() const {
  return {ratio.up, ratio.down, delay,
          std::max((std::ssize(*taps) - 1) / ratio.up, ceil_div(delay, ratio.up))};
}

void lend_polyphase_kernel(const Call& call, const Polyphase& filter, std::int64_t first_output,
                           const Job& like, const UseKernel& use) {
  use(PolyphaseKernel(call, filter, first_output, like));
}

double polyphase_seconds(const Rates& rates, std::int64_t outputs, std::int64_t window) {
  // Each product has two loads to itself, and each output a sum across the lanes.
  return static_cast<double>(outputs) * static_cast<double>(window + 16) * (rates.gpu ? 6 : 2.5) * rates.tap;
}

KeptTaps resampling_taps(Ratio ratio) {
  const auto designed = kept_for_resampling<DesignedTaps>().find_or_add(
      [&](const DesignedTaps& other) { return other.ratio.up == ratio.up && other.ratio.down == ratio.down; },
      [&] {
        const std::int64_t factor = std::max(ratio.up, ratio.down);
        return std::make_shared<const DesignedTaps>(
            DesignedTaps{ratio, kaiser_lowpass(20 * factor + 1, 1 / static_cast<double>(factor), 5,
                                               static_cast<double>(ratio.up))});
      });
  return {designed, &designed->taps};
}

KeptTaps kept_taps(std::span<const double> taps) {
  return kept_for_resampling<std::vector<double>>().find_or_add(
      [&](const std::vector<double>& other) { return std::ranges::equal(other, taps); },
      [&] { return std::make_shared<const std::vector<double>>(taps.begin(), taps.end()); });
}

void forget_resamplers() {
  kept_for_resampling<std::vector<double>>().clear();
  kept_for_resampling<Tables>().clear();
  kept_for_resampling<DesignedTaps>().clear();
}

}  // namespace halokit
