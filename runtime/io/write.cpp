#include <cmath>
#include <utility>

#include "core/dtypes.h"
#include "halokit/copy.h"
#include "halokit/io.h"
#include "io/codecs/npy.h"
#include "io/codecs/tiff/writer.h"
#include "io/convert.h"
#include "io/formats.h"
#include "io/messages.h"
#include "io/output_file.h"

namespace halokit::io {
namespace {

bool holds_dtype(const OutputFormat& format, DType dtype) {
  return format.samples == Samples::as_they_are || dtype == DType::uint8 ||
         (dtype == DType::uint16 && format.samples != Samples::eight_bits);
}

bool holds_channels(const OutputFormat& format, std::int64_t channels) {
  if (format.is_tiff()) return channels <= std::numeric_limits<std::uint16_t>::max();
  return format.channel_counts.empty() ||
         (channels <= 9 && format.channel_counts.find(std::to_string(channels)) != std::string_view::npos);
}

const OutputFormat& known_format(const std::filesystem::path& path) {
  const OutputFormat* format = find_output_format(path);
  if (format == nullptr) fail("its extension must be one of {}", list_output_extensions());
  return *format;
}

void check_fits(const OutputFormat& format, Shape shape, const WriteOptions& options) {
  if (shape.rows <= 0 || shape.columns <= 0 || shape.channels <= 0) fail("the image is empty");
  if (!holds_channels(format, shape.channels)) {
    fail("{} cannot hold {} channels; use {}", format.extension, shape.channels,
         format.is_tiff() ? ".npy" : ".tif or .npy");
  }
  if (std::max(shape.rows, shape.columns) > format.longest_side) {
    fail("{} cannot hold a side longer than {}; use .npy", format.extension, format.longest_side);
  }
  if (options.dtype && !holds_dtype(format, *options.dtype)) {
    fail("{} cannot hold {}; use .tif or .npy, or --dtype uint8{}", format.extension, name_of(*options.dtype),
         holds_dtype(format, DType::uint16) ? " or uint16" : "");
  }
  if (!options.column_names.empty() && std::ssize(options.column_names) != shape.columns) {
    fail("{} names do not fit {} columns", options.column_names.size(), shape.columns);
  }
}

Range stored_range(const OutputFormat& format, DType dtype, int maxval) {
  Range range = nominal_range(dtype);
  const int least = dtype == DType::uint16 ? 256 : 1;  // In PNM, maxval alone sets the bytes per sample.
  if (format.samples == Samples::up_to_maxval && maxval >= least && maxval <= range.high) range.high = maxval;
  return range;
}

/// What stands for NaN among the stored samples, if anything does.
std::optional<double> stored_no_data(const OutputFormat& format, DType dtype, Range range, double no_data) {
  if (!is_float(dtype))
    return no_data == std::clamp(std::floor(no_data), range.low, range.high) ? std::optional(no_data)
                                                                             : std::nullopt;
  if (!format.is_tiff()) return std::nullopt;
  return dtype == DType::float32 && std::isinf(static_cast<float>(no_data)) && std::isfinite(no_data)
             ? NAN
             : no_data;
}

/// A view as the dense samples that a format stores, with what is true of them.
struct Stored {
  Stored(const OutputFormat& format, ConstView given, const WriteOptions& options) : image(given) {
    check_fits(format, given.shape, options);
    if (given.memory != Memory::host) fail("the image is on the GPU; copy it to the host");
    if (given.data == nullptr) fail("the image's data pointer is null");
    if (options.mask) check_mask(*options.mask, given.shape);
    const DType dtype = options.dtype.value_or(holds_dtype(format, given.dtype) ? given.dtype : DType::uint8);
    const Range range = stored_range(format, dtype, options.maxval);
    maxval = static_cast<int>(range.high);
    metadata = still_true(options.metadata ? *options.metadata : Metadata{given.shape}, given.shape, options);
    if (options.no_data) no_data = stored_no_data(format, dtype, range, *options.no_data);
    if (options.no_data && !no_data) metadata.dropped.insert("no-data value");
    if (options.mask && !format.is_tiff()) metadata.dropped.insert("mask");
    if (dtype == given.dtype && given.strides == dense_strides(given.shape) && !options.normalize &&
        range.high == nominal_range(dtype).high && !no_data)
      return;
    converted = Array(given.shape, dtype);
    const std::int64_t colours = given.shape.channels - (options.has_alpha ? 1 : 0);
    clipped = convert_samples(given, converted.view(), range, options.normalize ? colours : 0,
                              {no_data, colours, options.mask.has_value()});
    image = converted.view();
  }

  /// After it is encoded.
  WriteResult result() {
    if (no_data) metadata.dropped.insert("no-data value");
    return {clipped, metadata.names()};
  }

  ConstView image;
  Array converted;
  int maxval = 0;
  std::int64_t clipped = 0;
  Metadata metadata;
  std::optional<double> no_data;
};

}  // namespace

bool is_picture(const std::filesystem::path& path) {
  const OutputFormat* format = find_output_format(path);
  return format != nullptr && format->samples != Samples::as_they_are;
}

void check_writable(const std::filesystem::path& path, Shape shape, const WriteOptions& options) {
  naming_file("write", path, [&] { check_fits(known_format(path), shape, options); });
  check_destination(path);
}

WriteResult write_image(const std::filesystem::path& path, ConstView image, const WriteOptions& options) {
  return PageWriter(path, 1).write(image, options);
}

struct PageWriter::Tiff {
  Tiff(const std::filesystem::path& path, std::int64_t pages, const Stored& first)
      : output(path), writer(seekable_path(), pages, first.image, first.metadata) {}

  [[nodiscard]] const std::filesystem::path& seekable_path() const {
    if (output.is_direct()) fail("TIFF cannot be written to a pipe or a device");
    return output.path();
  }

  OutputFile output;
  TiffWriter writer;
};

PageWriter::PageWriter(std::filesystem::path path, std::int64_t pages, ArrayLayout layout)
    : path_(std::move(path)), pages_(pages), pages_left_(pages) {
  naming_file("write", path_, [&] {
    const OutputFormat& format = known_format(path_);
    if (format.encode == encode_npy && !layout.axes.empty()) {
      if (layout.axes.size() != layout.shape.size() || axes_named(layout.axes).count(layout.shape) != pages)
        fail("the axes {:?} and their extents do not make {} pages", layout.axes, pages);
      layout_ = std::move(layout);
    }
    if (pages < 1 || (pages > 1 && !format.is_tiff() && layout_.axes.empty()))
      fail("{} cannot hold {} pages; use .tif", format.extension, pages);
  });
  check_destination(path_);
}

PageWriter::~PageWriter() = default;

void PageWriter::add_to_array(const ConstView& page, std::int64_t pages_left) {
  const ItemAxes axes = axes_named(layout_.axes);
  if (pages_left == pages_) {
    layout_.shape = axes.with_item_shape(layout_.shape, page.shape);
    array_ = Array({pages_, page.shape.samples()}, page.dtype);
  }
  const nd::View whole{array_.data(), array_.dtype(), layout_.shape, nd::dense_strides(layout_.shape)};
  naming_file("write", path_, [&] { copy(page, axes.item(whole, pages_ - pages_left), {Device::cpu}); });
  if (pages_left == 1) write_atomically(path_, [&](std::ostream& out) { encode_npy_array(out, whole); });
}

WriteResult PageWriter::write(ConstView page, const WriteOptions& options) {
  // Both stay empty if this page fails, so that a file with a gap can never appear.
  const std::int64_t pages = std::exchange(pages_left_, 0);
  std::unique_ptr<Tiff> tiff = std::move(tiff_);
  if (pages == 0)
    fail_on_file("write", path_, "it is finished, or an earlier page failed", ErrorKind::invalid_input);

  const OutputFormat& format = known_format(path_);
  Stored stored = naming_file("write", path_, [&] { return Stored(format, page, options); });
  const Encoding encoding{stored.maxval, options, stored.metadata, stored.no_data};
  if (format.is_tiff()) {
    naming_file("write", path_, [&] {
      if (!tiff) tiff = std::make_unique<Tiff>(path_, pages_, stored);
      tiff->writer.append(stored.image, encoding);
      if (pages == 1) tiff->output.commit();
    });
  } else if (!layout_.axes.empty()) {
    add_to_array(stored.image, pages);
  } else {
    write_atomically(path_, [&](std::ostream& out) {
      naming_file("write", path_, [&] { format.encode(out, stored.image, encoding); });
    });
  }
  pages_left_ = pages - 1;
  if (pages_left_ > 0) tiff_ = std::move(tiff);
  return stored.result();
}

}  // namespace halokit::io
