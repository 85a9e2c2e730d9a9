#pragma once

#include <filesystem>
#include <functional>
#include <optional>

#include "files/signal_table.h"
#include "growing_signals.h"
#include "halokit/io.h"
#include "io/wav.h"

namespace halokit::app {

/// A file or a pipe of signals. WAV is read a block at a time; NPY has a row for each channel, and text a
/// column.
class SignalInput {
 public:
  /// Whether text may be a table with other columns, or must be numbers alone, as it must for rows.
  enum class Text { table, numbers };

  /// `axes` may overrule that: "t" for one signal, "ct" for rows, or "tc" for columns.
  /// `columns` is as for `SignalTable`.
  SignalInput(const std::filesystem::path& path, const io::ReadLimits& limits, std::string axes = {},
              const std::vector<std::string>& columns = {}, Text text = Text::table);

  [[nodiscard]] const std::string& axes() const { return axes_; }

  /// Channels by samples by parts. There are 0 samples if a pipe does not say.
  [[nodiscard]] Shape shape() const { return whole_.shape; }
  [[nodiscard]] DType dtype() const { return whole_.dtype; }

  /// Null unless the file is WAV.
  [[nodiscard]] const io::WavFormat* wav() const { return wav_ ? &wav_->format() : nullptr; }
  [[nodiscard]] const io::Metadata& wav_metadata() const { return wav_->metadata(); }
  /// Null unless it is text with a column for each signal.
  [[nodiscard]] const SignalTable* table() const { return table_.get(); }
  /// Any other file. For those two, it has no pixels.
  [[nodiscard]] const io::Image& array() const { return array_; }

  /// If the file says it.
  [[nodiscard]] std::optional<double> rate() const;

  [[nodiscard]] bool can_be_read_again() const { return !wav_ || !wav_->is_pipe() || whole_.data != nullptr; }

  /// Hands over all the samples, up to `length` of every channel at a time.
  void for_each_block(std::int64_t length, const std::function<void(const ConstView&)>& take);
  /// Reads them into memory, if they are not there.
  ConstView hold_whole();

 private:
  void read_array(const std::filesystem::path& path, const io::ReadLimits& limits);

  std::string axes_;
  std::optional<io::WavReader> wav_;
  std::unique_ptr<io::InputFile> file_;
  std::unique_ptr<SignalTable> table_;
  io::Image array_;
  GrowingSignals held_;
  ConstView whole_;
};

}  // namespace halokit::app
