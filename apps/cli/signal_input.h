#pragma once

#include <filesystem>
#include <functional>
#include <optional>

#include "growing_signals.h"
#include "halokit/io.h"
#include "io/wav.h"

namespace halokit::app {

/// A file or a pipe of signals. WAV is read a block at a time; NPY has a row for each channel, and text a
/// column.
class SignalInput {
 public:
  /// `axes` may overrule that: "t" for one signal, "ct" for rows, or "tc" for columns.
  SignalInput(const std::filesystem::path& path, const io::ReadLimits& limits, std::string axes = {});

  [[nodiscard]] const std::string& axes() const { return axes_; }

  /// Channels by samples by parts. There are 0 samples if a pipe does not say.
  [[nodiscard]] Shape shape() const { return whole_.shape; }
  [[nodiscard]] DType dtype() const { return whole_.dtype; }

  /// Null unless the file is WAV.
  [[nodiscard]] const io::WavFormat* wav() const { return wav_ ? &wav_->format() : nullptr; }
  /// Any other file. For WAV, it has no pixels.
  [[nodiscard]] const io::Image& table() const { return table_; }

  [[nodiscard]] bool can_be_read_again() const { return !wav_ || !wav_->is_pipe() || whole_.data != nullptr; }

  /// Hands over all the samples, up to `length` of every channel at a time.
  void for_each_block(std::int64_t length, const std::function<void(const ConstView&)>& take);
  /// Reads them into memory, if they are not there.
  ConstView hold_whole();

 private:
  std::string axes_;
  std::optional<io::WavReader> wav_;
  io::Image table_;
  GrowingSignals held_;
  ConstView whole_;
};

}  // namespace halokit::app
