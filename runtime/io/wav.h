#pragma once

#include <cstdint>
#include <filesystem>
#include <memory>
#include <optional>
#include <vector>

#include "halokit/view.h"
#include "io/input_file.h"
#include "io/metadata/metadata.h"
#include "io/output_file.h"

struct sf_private_tag;

/// WAV files, a block at a time. Blocks have a row for each frame and a column for each channel.
namespace halokit::io {

enum class WavDepth { pcm8, pcm16, pcm24, pcm32, float32, float64 };

struct WavFormat {
  std::int64_t rate = 0;
  std::int64_t channels = 0;
  std::int64_t frames = 0;  ///< 0 if a pipe does not say.
  WavDepth depth = WavDepth::float32;
  bool extensible = false;
  std::vector<int> speakers = {};  ///< libsndfile's position for each channel, or none.

  /// The type that holds its samples exactly.
  [[nodiscard]] DType dtype() const {
    return depth == WavDepth::pcm32 || depth == WavDepth::float64 ? DType::float64 : DType::float32;
  }
};

class WavPipe;

using SoundFile = std::unique_ptr<sf_private_tag, int (*)(sf_private_tag*)>;

class WavReader {
 public:
  /// `input` is that file or pipe, open. One with no samples, or with fewer than its header claims, is
  /// refused.
  WavReader(std::filesystem::path path, std::unique_ptr<InputFile> input);

  [[nodiscard]] const WavFormat& format() const { return format_; }
  [[nodiscard]] const Metadata& metadata() const { return metadata_; }

  [[nodiscard]] bool is_pipe() const { return pipe_ != nullptr; }

  /// Fills a dense float view with the frames from `first` on, and returns their number, which is less only
  /// at the end. Integers are scaled to [-1, 1). A pipe is read in order.
  std::int64_t read(std::int64_t first, const View& block);

 private:
  void check_length(std::int64_t bytes) const;

  std::filesystem::path path_;
  std::shared_ptr<WavPipe> pipe_;
  SoundFile file_;
  WavFormat format_;
  Metadata metadata_;
  std::int64_t needed_bytes_ = 0;
  std::int64_t position_ = 0;
};

/// Writes little-endian WAV, or RF64 if that cannot hold the frames that are announced. The file appears with
/// `commit`.
class WavWriter {
 public:
  /// It takes out of the metadata what it writes.
  WavWriter(std::filesystem::path path, const WavFormat& format, Metadata& metadata);

  /// Appends a dense float view times `gain`. Integers are rounded half to even and saturated, and NaN
  /// becomes 0.
  void write(const ConstView& block, double gain);

  /// Returns how many samples were saturated or not finite.
  std::int64_t commit();

 private:
  std::filesystem::path path_;
  WavDepth depth_;
  std::optional<OutputFile> output_;
  SoundFile file_;
  std::vector<int> integers_;
  std::vector<double> reals_;
  std::int64_t clipped_ = 0;
  std::int64_t room_ = 0;  ///< For more samples.
};

}  // namespace halokit::io
