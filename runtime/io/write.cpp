#include "halokit/io.h"
#include "io/convert.h"
#include "io/formats.h"
#include "io/messages.h"
#include "io/output_file.h"

namespace halokit::io {
namespace {

bool is_picture_depth(DType dtype) { return dtype == DType::uint8 || dtype == DType::uint16; }

bool holds_channels(const OutputFormat& format, std::int64_t channels) {
  return format.channel_counts.empty() ||
         (channels <= 9 && format.channel_counts.find(std::to_string(channels)) != std::string_view::npos);
}

const OutputFormat& checked_format(const std::filesystem::path& path, Shape shape,
                                   const WriteOptions& options) {
  const OutputFormat* format = find_output_format(path);
  if (format == nullptr) fail("its extension must be one of {}", list_output_extensions());
  if (shape.rows <= 0 || shape.columns <= 0 || shape.channels <= 0) fail("the image is empty");
  if (!holds_channels(*format, shape.channels)) {
    fail("{} cannot hold {} channels, only {}; use .npy", format->extension, shape.channels,
         fmt::join(format->channel_counts, " or "));
  }
  if (std::max(shape.rows, shape.columns) > format->longest_side) {
    fail("{} cannot hold a side longer than {}; use .npy", format->extension, format->longest_side);
  }
  if (format->samples != Samples::as_they_are && options.dtype && !is_picture_depth(*options.dtype)) {
    fail("{} cannot hold {}, only uint8 or uint16; use .npy", format->extension, name_of(*options.dtype));
  }
  return *format;
}

DType stored_dtype(const OutputFormat& format, DType given, const WriteOptions& options) {
  if (format.samples == Samples::as_they_are) return options.dtype.value_or(given);
  return options.dtype.value_or(is_picture_depth(given) ? given : DType::uint8);
}

Range stored_range(const OutputFormat& format, DType dtype, int maxval) {
  Range range = nominal_range(dtype);
  const int least = dtype == DType::uint16 ? 256 : 1;  // In PNM, maxval alone sets the bytes per sample.
  if (format.samples == Samples::up_to_maxval && maxval >= least && maxval <= range.high) range.high = maxval;
  return range;
}

}  // namespace

bool is_picture(const std::filesystem::path& path) {
  const OutputFormat* format = find_output_format(path);
  return format != nullptr && format->samples != Samples::as_they_are;
}

void check_writable(const std::filesystem::path& path, Shape shape, const WriteOptions& options) {
  naming_file("write", path, [&] { checked_format(path, shape, options); });
  check_destination(path);
}

WriteResult write_image(const std::filesystem::path& path, ConstView image, const WriteOptions& options) {
  check_writable(path, image.shape, options);
  if (image.memory != Memory::host)
    fail_on_file("write", path, "the image is on the GPU; copy it to the host");
  if (image.data == nullptr) fail_on_file("write", path, "the image's data pointer is null");

  const OutputFormat& format = *find_output_format(path);
  const DType dtype = stored_dtype(format, image.dtype, options);
  const Range range = stored_range(format, dtype, options.maxval);
  const bool stored_as_given = dtype == image.dtype && image.strides == dense_strides(image.shape) &&
                               !options.normalize && range.high == nominal_range(dtype).high;
  WriteResult result;
  Array converted;
  if (!stored_as_given) {
    converted = naming_file("write", path, [&] { return Array(image.shape, dtype); });
    const std::int64_t stretched = options.normalize ? image.shape.channels - (options.has_alpha ? 1 : 0) : 0;
    result.clipped = convert_samples(image, converted.view(), range, stretched);
    image = converted.view();
  }
  write_atomically(path, [&](std::ostream& out) {
    naming_file("write", path, [&] { format.encode(out, image, static_cast<int>(range.high)); });
  });
  return result;
}

}  // namespace halokit::io
