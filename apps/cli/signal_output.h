#pragma once

#include <filesystem>
#include <memory>
#include <optional>

#include "signal_input.h"

namespace halokit::app {

/// Takes the blocks of a result, each a row for each channel.
class SignalSink {
 public:
  virtual ~SignalSink() = default;

  /// Where to put the next `samples`.
  virtual View next(std::int64_t samples) = 0;
  /// Says that the view from `next` is filled.
  void take(const ConstView& block) {
    samples_ += block.shape.samples();
    store(block);
  }
  /// Returns how many samples were clipped.
  virtual std::int64_t finish() = 0;
  /// That it has taken, over all channels.
  [[nodiscard]] std::int64_t samples() const { return samples_; }

  std::vector<std::string> dropped;  ///< The names of what the input had, and it lacks.

 private:
  virtual void store(const ConstView& block) = 0;

  std::int64_t samples_ = 0;
};

/// Hands out one block of interleaved samples again and again.
class BlockSink : public SignalSink {
 public:
  BlockSink(std::int64_t channels, DType dtype) : block_({0, channels}, dtype) {}
  View next(std::int64_t samples) override;

 private:
  Array block_;
};

/// Keeps only the largest finite magnitude.
class PeakSink final : public BlockSink {
 public:
  using BlockSink::BlockSink;
  std::int64_t finish() override { return 0; }
  [[nodiscard]] double peak() const { return peak_; }

 private:
  void store(const ConstView& block) override;

  double peak_ = 0;
};

/// The output file of a subcommand that makes signals, with its `--dtype` and `--normalize`.
struct SignalOutput {
  std::filesystem::path path;
  std::optional<DType> dtype;
  bool normalize = false;

  [[nodiscard]] bool is_wav() const;

  /// The type to compute in.
  [[nodiscard]] DType natural_dtype(const SignalInput& input) const;

  /// Throws now if the file could not be written. The shape has no columns if they are not known. Only WAV
  /// has a `rate`, and needs the result's `peak` to normalize. `ratio` is that of the rates.
  [[nodiscard]] std::unique_ptr<SignalSink> open(const SignalInput& input, Shape shape,
                                                 std::optional<double> rate, Ratio ratio, double peak) const;
};

}  // namespace halokit::app
