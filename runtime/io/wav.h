#pragma once

#include <cstdint>
#include <filesystem>
#include <memory>
#include <optional>
#include <vector>

#include "halokit/view.h"
#include "io/output_file.h"

struct sf_private_tag;

/// WAV files, a block at a time. Blocks have a row for each frame and a column for each channel.
namespace halokit::io {

enum class WavDepth { pcm8, pcm16, pcm24, pcm32, float32, float64 };

struct WavFormat {
  std::int64_t rate = 0;
  std::int64_t channels = 0;
  std::int64_t frames = 0;
  WavDepth depth = WavDepth::float32;
  bool extensible = false;
  std::vector<int> speakers = {};  ///< libsndfile's position for each channel, or none.

  /// The type that holds its samples exactly.
  [[nodiscard]] DType dtype() const {
    return depth == WavDepth::pcm32 || depth == WavDepth::float64 ? DType::float64 : DType::float32;
  }
};

/// Whether `path` is a regular file that starts like a WAV file.
bool is_wav_file(const std::filesystem::path& path);

using SoundFile = std::unique_ptr<sf_private_tag, int (*)(sf_private_tag*)>;

class WavReader {
 public:
  /// Refuses a file with no samples, or with fewer than its header claims.
  explicit WavReader(std::filesystem::path path);

  [[nodiscard]] const WavFormat& format() const { return format_; }

  /// Fills a dense float view with the frames from `first` on. Integers are scaled to [-1, 1).
  void read(std::int64_t first, const View& block);

 private:
  std::filesystem::path path_;
  SoundFile file_;
  WavFormat format_;
  std::int64_t position_ = 0;
};

/// Writes little-endian WAV, or RF64 if that cannot hold the frames. The file appears with `commit`.
class WavWriter {
 public:
  WavWriter(std::filesystem::path path, const WavFormat& format);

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
};

}  // namespace halokit::io
