#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <iosfwd>
#include <optional>

#include "halokit/array.h"
#include "halokit/convolve.h"
#include "halokit/view.h"

/// Files in and out. Failures throw `Error`, naming the file and the cause. Safe to call from several
/// threads.
namespace halokit::io {

struct Image {
  Array pixels;            ///< Raw counts on the host; never empty.
  bool has_alpha = false;  ///< The last channel is opacity, not premultiplied.
  int maxval = 0;          ///< A PNM file's white level (255 for PBM); 0 for other formats.
};

struct ReadLimits {
  std::int64_t max_samples = std::int64_t{1} << 33;  ///< Rows x columns x channels: 2 gigapixels of RGBA.
  std::int64_t max_text_bytes = std::int64_t{1} << 30;
};

/// Reads PNG, PBM, PGM, PPM, NPY or numbers in text (as float64), from a file or a pipe. The content decides
/// the format. A header that claims more than the limit, or than the file holds, is refused before
/// allocating.
Image read_image(const std::filesystem::path& path, const ReadLimits& limits = {});

struct WriteOptions {
  /// The type to store; a picture holds uint8 or uint16. Default: the view's, or uint8 if the format lacks
  /// it.
  std::optional<DType> dtype = {};
  /// The white level of a PNM file, used if it fits the depth: 1..255 for uint8, 256..65535 for uint16.
  int maxval = 0;
  /// Stretches the finite range of all channels together over the depth; in NPY and text, over 0..1 for
  /// floats and the type's range for integers. A constant image becomes the low end.
  bool normalize = false;
  bool has_alpha = false;  ///< The last channel is opacity, which is not stretched.
};

struct WriteResult {
  std::int64_t clipped = 0;  ///< Samples saturated, non-finite ones included.
};

/// Writes a non-empty host view of any strides and type, atomically, in the format that the extension names.
/// Conversions to integers round half to even and saturate; NaN becomes 0.
WriteResult write_image(const std::filesystem::path& path, ConstView image, const WriteOptions& options = {});

/// Whether the extension, in any case, names an integer picture format. Does not look at the file.
bool is_picture(const std::filesystem::path& path);

/// Throws what `write_image` would for an unknown extension, a missing or read-only destination, or a shape
/// or depth that the format cannot hold. Creates nothing.
void check_writable(const std::filesystem::path& path, Shape shape, const WriteOptions& options = {});

/// Writes Matrix Market's coordinate format, atomically. `scipy.io.mmread` reads it.
void write_matrix(const std::filesystem::path& path, const SparseMatrix& matrix);

/// Replaces `path` with all that `write` puts in the stream, or leaves it untouched if the disk fails or
/// `write` throws (its exception passes through). Follows symbolic links and keeps an existing file's
/// permissions. Pipes, devices and open descriptors such as /dev/stdout cannot be replaced, and are written
/// directly.
void write_atomically(const std::filesystem::path& path, const std::function<void(std::ostream&)>& write);

}  // namespace halokit::io
