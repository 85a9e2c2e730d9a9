#include "signal_output.h"

#include <algorithm>
#include <cmath>
#include <span>

#include "core/dtypes.h"
#include "core/fail.h"
#include "core/views.h"
#include "exec/staging.h"
#include "io/codecs/npy.h"
#include "io/convert.h"
#include "io/formats.h"
#include "io/metadata/riff.h"

namespace halokit::app {
namespace {

class WavSink final : public BlockSink {
 public:
  WavSink(const std::filesystem::path& path, const io::WavFormat& format, io::Metadata metadata, DType dtype,
          double gain)
      : BlockSink(format.channels, dtype), writer_(path, format, metadata), gain_(gain) {
    dropped = metadata.names();
  }

  std::int64_t finish() override { return writer_.commit(); }

 private:
  void store(const ConstView& block) override { writer_.write(transposed(block), gain_); }

  io::WavWriter writer_;
  double gain_;
};

/// Holds the whole result.
class TableSink final : public SignalSink {
 public:
  /// Unless `axes` says otherwise, text has a column for each channel, and NPY a row.
  TableSink(const std::filesystem::path& path, const SignalInput& input, Shape shape, DType dtype,
            Ratio ratio, io::WriteOptions options)
      : path_(path),
        options_(std::move(options)),
        ratio_(ratio),
        is_text_(io::has_extension(path, ".csv") || io::has_extension(path, ".txt")) {
    const std::string& axes = input.axes();
    if (!is_text_ && !io::has_extension(path, ".npy")) {
      fail("cannot write '{}': signals go to .wav, .npy, .csv or .txt", path.string());
    }
    in_columns_ = axes == "tc" || (is_text_ && axes != "ct");
    if (!in_columns_) options_.column_names.clear();
    const std::int64_t samples = std::max<std::int64_t>(shape.columns, 1);
    io::check_writable(path_, in_columns_ ? Shape{samples, shape.rows} : Shape{shape.rows, samples},
                       options_);
    table_ = {shape, dtype, in_columns_};
    if (input.wav() != nullptr) dropped = input.wav_metadata().names();
    if (input.table() == nullptr) return;
    // Times do not fit among integers or complex numbers.
    const bool has_numbers = is_text_ || (shape.channels == 1 && is_float(options_.dtype.value_or(dtype)));
    dropped = input.table()->dropped(has_numbers, is_text_);
    if (has_numbers && input.table()->has_other_columns()) source_ = input.table();
  }

  View next(std::int64_t samples) override { return table_.extend(samples); }

  std::int64_t finish() override {
    if (source_ != nullptr) return write_with_other_columns();
    const ConstView table = in_columns_ ? transposed(table_.view()) : table_.view();
    if (table.shape.channels == 1) return io::write_image(path_, table, options_).clipped;
    const StagedInput dense(Call::on_cpu(), table, {options_.dtype, Layout::adjacent, !is_dense(table)});
    nd::ConstView array = channel_of(dense.view(), 0);
    if (options_.one_dimensional && table.shape.rows == 1) array.shape.erase(array.shape.begin());
    io::write_atomically(path_, [&](std::ostream& out) { io::encode_npy_array(out, array, true); });
    return 0;
  }

 private:
  void store(const ConstView& /*block*/) override {}

  std::int64_t write_with_other_columns() {
    const ConstView result = transposed(table_.view());
    Array stored(result.shape, options_.dtype.value_or(result.dtype));
    const std::int64_t clipped = io::convert_samples(result, stored.view(), io::nominal_range(stored.dtype()),
                                                     options_.normalize ? 1 : 0);
    if (is_text_) {
      io::write_atomically(path_, [&](std::ostream& out) {
        source_->write_text(out, io::has_extension(path_, ".csv") ? ',' : ' ', stored.view(),
                            options_.column_names, ratio_);
      });
    } else {
      const Array all = source_->with_numbers(stored.view(), ratio_);
      io::write_image(path_, in_columns_ ? all.view() : transposed(all.view()));
    }
    return clipped;
  }

  std::filesystem::path path_;
  io::WriteOptions options_;
  Ratio ratio_;
  bool is_text_, in_columns_;
  const SignalTable* source_ = nullptr;  ///< If it has columns that pass through.
  GrowingSignals table_;
};

io::WavDepth wav_depth_for(DType dtype) {
  switch (dtype) {
    case DType::uint8: return io::WavDepth::pcm8;
    case DType::int16: return io::WavDepth::pcm16;
    case DType::float32: return io::WavDepth::float32;
    case DType::float64: return io::WavDepth::float64;
    default: fail("WAV cannot hold {}; use --dtype uint8, int16, float32 or float64", name_of(dtype));
  }
}

/// The largest sample that a depth holds.
double full_scale(io::WavDepth depth) {
  return depth >= io::WavDepth::float32 ? 1 : 1 - std::ldexp(1, -7 - 8 * static_cast<int>(depth));
}

/// A bank numbers its outputs after their one input.
std::vector<std::string> names_for(const std::vector<std::string>& names, std::int64_t channels) {
  if (names.size() != 1 || channels == 1) return names;
  std::vector<std::string> numbered(channels);
  for (std::int64_t row = 0; row < channels; ++row) numbered[row] = fmt::format("{}_{}", names.front(), row);
  return numbered;
}

}  // namespace

View BlockSink::next(std::int64_t samples) {
  if (block_.shape().rows < samples) block_ = Array({samples, block_.shape().columns}, block_.dtype());
  return transposed(crop_rows(block_.view(), 0, samples));
}

void PeakSink::store(const ConstView& block) {
  visit_dtype(block.dtype, [&]<class Sample>(Sample) {
    for (const double sample : std::span(static_cast<const Sample*>(block.data), block.shape.samples())) {
      if (std::isfinite(sample)) peak_ = std::max(peak_, std::abs(sample));
    }
  });
}

bool SignalOutput::is_wav() const { return io::has_extension(path, ".wav"); }

DType SignalOutput::natural_dtype(const SignalInput& input) const {
  return sum_type(input.dtype(), dtype.value_or(DType::float32));
}

std::unique_ptr<SignalSink> SignalOutput::open(const SignalInput& input, Shape shape,
                                               std::optional<double> rate, Ratio ratio, double peak) const {
  if (shape.channels == 2) {
    if (!io::has_extension(path, ".npy"))
      fail("cannot write '{}': complex signals go to .npy", path.string());
    if (normalize || !is_float(dtype.value_or(DType::float32)))
      fail("complex signals cannot be normalized, and --dtype is that of a part: float32 or float64");
  }
  if (!is_wav()) {
    if (input.wav() != nullptr && dtype && !is_float(*dtype) && !normalize) {
      fail("WAV samples lie in [-1, 1), which {} would round away; add --normalize, or keep floats",
           name_of(*dtype));
    }
    io::WriteOptions options{.dtype = dtype, .normalize = normalize};
    options.column_names =
        names_for(input.table() != nullptr ? input.table()->names() : input.array().column_names, shape.rows);
    options.one_dimensional = input.array().one_dimensional;
    return std::make_unique<TableSink>(path, input, shape, natural_dtype(input), ratio, std::move(options));
  }

  if (!rate) fail("a WAV file needs a rate: give --rate, or for resample --input-rate");
  if (*rate != std::floor(*rate) || *rate > 1e15) {
    fail(
        "the output's rate would be {} Hz, but WAV holds only whole numbers; use .npy, or another ratio of "
        "rates",
        *rate);
  }
  const bool counts = input.dtype() == DType::int16;
  io::WavFormat format = input.wav() != nullptr
                             ? *input.wav()
                             : io::WavFormat{.depth = counts ? io::WavDepth::pcm16 : io::WavDepth::float32};
  format.rate = static_cast<std::int64_t>(*rate);
  format.channels = shape.rows;
  format.frames = shape.columns;
  if (dtype) format.depth = wav_depth_for(*dtype);
  const double gain = normalize && peak > 0 ? full_scale(format.depth) / peak : counts ? 0x1p-15 : 1;
  io::Metadata metadata;
  if (input.wav() != nullptr)
    metadata = io::at_new_rate(input.wav_metadata(),
                               static_cast<double>(ratio.up) / static_cast<double>(ratio.down));
  if (input.table() != nullptr)
    std::ranges::copy(input.table()->dropped(false, false),
                      std::inserter(metadata.dropped, metadata.dropped.end()));
  return std::make_unique<WavSink>(path, format, std::move(metadata), natural_dtype(input), gain);
}

}  // namespace halokit::app
