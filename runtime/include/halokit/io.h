#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <iosfwd>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "halokit/array.h"
#include "halokit/convolve.h"
#include "halokit/nd_view.h"
#include "halokit/view.h"

/// Files in and out. Failures throw `Error`, naming the file and the cause. Safe to call from several
/// threads.
namespace halokit::io {

/// How images lie in an NPY array.
struct ArrayLayout {
  /// A letter for each axis: y for rows, x for columns, c for channels, and any other for a batch of images.
  std::string axes;
  nd::Extents shape;
};

/// What a file says about its samples: axes, pixel size, georeferencing, colour profile and the like.
struct Metadata;

struct Image {
  Array pixels;            ///< Raw counts on the host; never empty.
  bool has_alpha = false;  ///< The last channel is opacity, not premultiplied.
  int maxval = 0;          ///< A PNM file's white level (255 for PBM); 0 for other formats.
  /// From a text table's header row: one for each column, or none.
  std::vector<std::string> column_names = {};
  bool is_text = false;
  bool one_dimensional = false;        ///< An NPY array of one axis, which is read as a row.
  ArrayLayout layout = {};             ///< Of the whole NPY file that the image came from; else empty.
  std::optional<double> no_data = {};  ///< The file declares that samples of this value are missing.
  Array mask = {};                     ///< Or that pixels are missing where this is 0. It is uint8, or empty.
  std::shared_ptr<const Metadata> metadata = {};  ///< For `WriteOptions`. It may be null.
};

/// The pixels as float32, or float64 if they are that, with NaN for the samples that are missing.
Array with_gaps_as_nan(const Image& image);

struct ReadLimits {
  std::int64_t max_samples = std::int64_t{1} << 33;  ///< Rows x columns x channels: 2 gigapixels of RGBA.
  std::int64_t max_text_bytes = std::int64_t{1} << 30;
  std::int64_t max_channels = 4096;
};

/// Reads PNG, PBM, PGM, PPM, TIFF, JPEG, BMP, NPY or numbers in text (as float64), from a file or a pipe. The
/// content decides the format. A header that claims more than the limit, or than the file holds, is refused
/// before allocating. So is a TIFF file of several pages, which `Frames` reads.
Image read_image(const std::filesystem::path& path, const ReadLimits& limits = {});

/// An axis along which the pages of a file lie.
struct PageAxis {
  char letter =
      '?';  ///< t for time, z for depth, c for channels, ? if it has no name, or one that was given.
  std::int64_t extent = 1;
};

/// One of the files of a sequence.
struct FrameFile {
  std::string path;
  std::int64_t first = 0;  ///< The index of its first page in the sequence.
  std::int64_t pages = 1;
  std::vector<PageAxis> axes = {};  ///< In row-major order. Their extents multiply to `pages`.
  std::string doubt = {};  ///< Why its pages may not be one series along those axes, if they may not.
};

/// A sequence of images, read one at a time. Copies share their state, and may read from several threads.
class Frames {
 public:
  /// Each path is a file or a folder, and they keep their order. A folder gives its images in numeric order
  /// (2 before 10), without hidden files, text and subfolders. A TIFF file gives each of its pages. An NPY
  /// file that is the only path gives the slices of its first axis, if it has 3 or 4. The limits hold for
  /// each frame.
  ///
  /// With `axes`, as in `ArrayLayout`, every NPY file gives the images of its batch in row-major order. One
  /// of fewer axes may lack all those of the batch, and then that of the channels too.
  explicit Frames(const std::vector<std::filesystem::path>& paths, const ReadLimits& limits = {},
                  const std::string& axes = {});

  /// The pages of a TIFF file, the images of an NPY file with `axes`, or else what `read_image` gives.
  static Frames pages_of(const std::filesystem::path& path, const ReadLimits& limits = {},
                         const std::string& axes = {});

  /// At least 1.
  [[nodiscard]] std::int64_t size() const;
  [[nodiscard]] const std::vector<FrameFile>& files() const;
  /// For messages: "run/a.png", or "run/stack.tif[12]" for page 12, counted from 0.
  [[nodiscard]] std::string name(std::int64_t index) const;
  /// For naming results: "a", or "stack_012" with as many digits as the last page needs.
  [[nodiscard]] std::string stem(std::int64_t index) const;
  /// Frames may differ in size and type.
  [[nodiscard]] Image read(std::int64_t index) const;

 private:
  struct State;
  Frames() = default;
  std::shared_ptr<State> state_;
};

struct WriteOptions {
  /// The type to store; a picture holds uint8 or uint16. Default: the view's, or uint8 if the format lacks
  /// it.
  std::optional<DType> dtype = {};
  /// The white level of a PNM file, used if it fits the depth: 1..255 for uint8, 256..65535 for uint16.
  int maxval = 0;
  /// Stretches the finite range of all channels together over the depth; in NPY, TIFF and text, over 0..1 for
  /// floats and the type's range for integers. A constant image becomes the low end.
  bool normalize = false;
  bool has_alpha = false;  ///< The last channel is opacity, which is not stretched.
  /// The header row of CSV or TXT: a name for each column, or none. Other formats have no place for it.
  std::vector<std::string> column_names = {};
  bool one_dimensional = false;  ///< NPY stores a single row with one axis.
  /// TIFF and grey PNG declare this value for missing samples. NaN is stored as it, but for floats in other
  /// formats. No other sample is rounded to it.
  std::optional<double> no_data = {};
  std::optional<ConstView> mask = {};  ///< As in `Image`, dense. Only TIFF holds it.
  /// Of the image that this one was made from, with each pixel in its place and its units. If the size is
  /// another, all that depends on the pixels' places is dropped.
  std::shared_ptr<const Metadata> metadata = {};
};

struct WriteResult {
  std::int64_t clipped = 0;               ///< Samples saturated, non-finite ones included.
  std::vector<std::string> dropped = {};  ///< The names of the metadata that was not written.
};

/// Writes a non-empty host view of any strides and type, atomically, in the format that the extension names.
/// Conversions to integers round half to even and saturate; NaN becomes 0.
WriteResult write_image(const std::filesystem::path& path, ConstView image, const WriteOptions& options = {});

/// `write_image` for a number of pages, one in memory at a time. The file appears with the last of them.
class PageWriter {
 public:
  /// Throws if the file could not be written, or its format cannot hold that many pages. Only TIFF holds
  /// several, and NPY with a `layout`. The pages then set its extents along y, x and c, and are all held in
  /// memory.
  PageWriter(std::filesystem::path path, std::int64_t pages, ArrayLayout layout = {});
  PageWriter(const PageWriter&) = delete;
  PageWriter& operator=(const PageWriter&) = delete;
  ~PageWriter();

  WriteResult write(ConstView page, const WriteOptions& options = {});

 private:
  struct Tiff;
  void add_to_array(const ConstView& page, std::int64_t pages_left);

  std::filesystem::path path_;
  std::int64_t pages_, pages_left_;
  ArrayLayout layout_;
  Array array_;
  std::unique_ptr<Tiff> tiff_;
};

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

/// Results that grow in place, a whole row at a time: a kill or a full disk leaves no part of a row. For one
/// thread at a time.
class RowWriter {
 public:
  enum class Existing { replace, append };

  /// An empty path is standard output. Throws now if the file could not be written, but leaves an old file as
  /// it is until the first row.
  explicit RowWriter(std::filesystem::path path = {}, Existing existing = Existing::replace);
  RowWriter(const RowWriter&) = delete;
  RowWriter& operator=(const RowWriter&) = delete;
  ~RowWriter();

  /// Adds `row` and a line feed, unbuffered. Several lines given together are kept or lost together.
  void write(std::string_view row);

 private:
  std::filesystem::path path_;
  Existing existing_;
  int descriptor_ = -1;
};

/// `text` as one CSV field: quoted and escaped where needed, and with an apostrophe before what a spreadsheet
/// would run as a formula. Not for numbers, since a minus sign counts as that.
std::string csv_field(std::string_view text);

}  // namespace halokit::io
