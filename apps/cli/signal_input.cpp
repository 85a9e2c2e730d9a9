#include "signal_input.h"

#include "core/fail.h"
#include "files/gaps.h"
#include "files/notes.h"
#include "io/codecs/npy.h"
#include "io/formats.h"
#include "io/messages.h"
#include "io/read.h"

namespace halokit::app {
namespace {

/// Where the length is not known, and so cannot limit it.
constexpr std::int64_t max_unknown_block = 1 << 24;

}  // namespace

SignalInput::SignalInput(const std::filesystem::path& path, const io::ReadLimits& limits, std::string axes,
                         const std::vector<std::string>& columns, Text text)
    : axes_(std::move(axes)) {
  const io::InputFormat* const format = io::naming_file("read", path, [&] {
    file_ = std::make_unique<io::InputFile>(path);
    return io::find_input_format(file_->first(io::head_size));
  });
  if (!columns.empty() && (format != nullptr || axes_ == "ct"))
    fail("--columns is for text with a column for each signal");
  if (format == nullptr && axes_ != "ct" && text == Text::table) {
    io::naming_file("read", path, [&] {
      table_ = std::make_unique<SignalTable>(path, io::text_of(*file_, limits), limits, columns);
    });
    whole_ = table_->signals().view();
    // A lone line of numbers is one signal, not one sample of many.
    if (axes_ == "tc" || whole_.shape.rows > 1 || !table_->names().empty() || table_->has_other_columns())
      whole_ = transposed(whole_);
  } else if (format != nullptr && format->name == "WAV") {
    const io::WavFormat& sound = wav_.emplace(path, std::move(file_)).format();
    whole_ = {nullptr, sound.dtype(), {sound.channels, sound.frames}, {}};
    if (axes_ == "ct" || (axes_ == "t" && sound.channels > 1))
      fail("--axes is {}, but '{}' says that its axes are tc", axes_, path.string());
  } else {
    read_array(path, limits);
  }
  if (axes_ == "t" && whole_.shape.rows > 1)
    fail("--axes is t, but '{}' holds {} signals", path.string(), whole_.shape.rows);
}

void SignalInput::read_array(const std::filesystem::path& path, const io::ReadLimits& limits) {
  std::optional<io::Image> complex;
  io::naming_file("read", path, [&] {
    if (io::is_npy(file_->first(io::head_size)))
      complex = io::decode_complex_npy(file_->first(std::string_view::npos), limits);
    array_ = complex ? std::move(*complex) : with_gaps(with_remarks(io::decode_file(*file_, limits), path));
  });
  file_.reset();
  whole_ = array_.pixels.view();
  if (!complex && whole_.shape.channels != 1) {
    fail("'{}' is {}, but signals have only channels and samples", path.string(), describe(whole_.shape));
  }
  if (const std::size_t rank = array_.layout.shape.size(); rank > 0 && !axes_.empty() && rank != axes_.size())
    fail("--axes {} names {} axes, but '{}' has {}", axes_, axes_.size(), path.string(), rank);
  if (axes_ == "tc") whole_ = transposed(whole_);
}

std::optional<double> SignalInput::rate() const {
  if (wav_) return static_cast<double>(wav_->format().rate);
  return table_ ? table_->rate() : std::nullopt;
}

void SignalInput::for_each_block(std::int64_t length, const std::function<void(const ConstView&)>& take) {
  const std::int64_t samples = shape().columns;
  if (whole_.data != nullptr) {
    for (std::int64_t first = 0; first < samples; first += length)
      take(crop_columns(whole_, first, std::min(length, samples - first)));
    return;
  }
  Array block({std::min(length, samples > 0 ? samples : max_unknown_block), shape().rows}, dtype());
  for (std::int64_t first = 0;;) {
    const std::int64_t count = wav_->read(first, block.view());
    if (count == 0) return;
    take(transposed(crop_rows(block.view(), 0, count)));
    first += count;
  }
}

ConstView SignalInput::hold_whole() {
  if (whole_.data != nullptr) return whole_;
  held_ = {shape(), dtype(), true};
  for_each_block(1 << 16, [&](const ConstView& block) { copy(block, held_.extend(block.shape.columns)); });
  return whole_ = held_.view();
}

}  // namespace halokit::app
