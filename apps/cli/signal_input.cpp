#include "signal_input.h"

#include "core/fail.h"
#include "io/codecs/npy.h"
#include "io/formats.h"
#include "io/messages.h"
#include "io/read.h"

namespace halokit::app {
namespace {

/// Where the length is not known, and so cannot limit it.
constexpr std::int64_t max_unknown_block = 1 << 24;

}  // namespace

SignalInput::SignalInput(const std::filesystem::path& path, const io::ReadLimits& limits, std::string axes)
    : axes_(std::move(axes)) {
  auto file = io::naming_file("read", path, [&] { return std::make_unique<io::InputFile>(path); });
  if (io::naming_file("read", path, [&] { return io::is_wav(*file); })) {
    const io::WavFormat& format = wav_.emplace(path, std::move(file)).format();
    whole_ = {nullptr, format.dtype(), {format.channels, format.frames}, {}};
    if (axes_ == "ct" || (axes_ == "t" && format.channels > 1))
      fail("--axes is {}, but '{}' says that its axes are tc", axes_, path.string());
    return;
  }
  std::optional<io::Image> complex;
  io::naming_file("read", path, [&] {
    if (io::is_npy(file->first(io::head_size)))
      complex = io::decode_complex_npy(file->first(std::string_view::npos), limits);
    table_ = complex ? std::move(*complex) : io::decode_file(*file, limits);
  });
  whole_ = table_.pixels.view();
  if (!complex && whole_.shape.channels != 1) {
    fail("'{}' is {}, but signals have only channels and samples", path.string(), describe(whole_.shape));
  }
  if (const std::size_t rank = table_.layout.shape.size(); rank > 0 && !axes_.empty() && rank != axes_.size())
    fail("--axes {} names {} axes, but '{}' has {}", axes_, axes_.size(), path.string(), rank);
  // A lone line of numbers is one signal, not one sample of many.
  const bool is_table = table_.is_text && (whole_.shape.rows > 1 || !table_.column_names.empty());
  if (axes_ == "tc" || (is_table && axes_ != "ct")) whole_ = transposed(whole_);
  if (axes_ == "t" && whole_.shape.rows > 1)
    fail("--axes is t, but '{}' holds {} signals", path.string(), whole_.shape.rows);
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
