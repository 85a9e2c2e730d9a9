#include "io/codecs/tiff/writer.h"

#include <algorithm>
#include <utility>
#include <vector>

#include "core/dtypes.h"
#include "core/views.h"
#include "io/codecs/stored_samples.h"
#include "io/codecs/tiff/tags.h"
#include "io/messages.h"
#include "io/metadata/description.h"

namespace halokit::io {
namespace {

bool needs_bigtiff(const ConstView& page, std::int64_t count, const Metadata& metadata) {
  constexpr std::int64_t classic_bytes = 4'000'000'000;  // Leaves room for the tables of strips.
  std::int64_t beside = 1024 + page.shape.rows * ceil_div(page.shape.columns, 8);  // Directories and a mask.
  for (const Block& block : metadata.blocks) beside += std::ssize(block.bytes);
  return bytes_of(page) + beside > classic_bytes / count;
}

}  // namespace

TiffWriter::TiffWriter(const std::filesystem::path& path, std::int64_t pages, const ConstView& first,
                       const Metadata& metadata)
    : file_(path, needs_bigtiff(first, pages, metadata)), pages_(pages) {}

void TiffWriter::check(bool succeeded) {
  if (!succeeded && errno != 0) fail_on_system_error();
  file_.check(succeeded);
}

void TiffWriter::set(std::uint32_t tag, std::int64_t value) {
  check(TIFFSetField(file_, tag, static_cast<std::uint32_t>(value)) != 0);
}

void TiffWriter::describe_pages(const ConstView& first, Metadata& metadata) {
  const Description* const source = metadata.description.get();
  if (pages_along(metadata.axes) != pages_) metadata.axes.clear();
  const Rewriting result{{pages_, first.shape}, first.dtype,     metadata.axes,
                         *metadata.change,      metadata.growth, metadata.dropped};
  // ImageJ's and OME's can gain an axis, but none can lose one.
  keeps_description_ =
      source != nullptr && source->rewrite && first.shape.channels == metadata.shape.channels &&
      pages_along(metadata.axes) == pages_ &&
      (source->axes.size() == metadata.axes.size() || (source->axes.empty() && source->holds_counts));
  pages_of_series_ = keeps_description_ ? std::max<std::int64_t>(pages_ / source->series, 1) : pages_;
  if (keeps_description_) {
    description_ = source->rewrite(result);
    is_planar_ = source->is_planar;
    has_own_unit_ = source->unit.has_value();
  } else if (metadata.axes.size() > 1 || (metadata.axes.size() == 1 && metadata.axes.front().letter != '?')) {
    description_ = describe_axes(result);
  }
  // ImageJ and tifffile take the samples of a described stack to adjoin, with no directories between them.
  if (description_.empty()) return;
  next_sample_ = file_.reserve(pages_ * bytes_of(first));
  samples_end_ = next_sample_ + pages_ * bytes_of(first);
}

void TiffWriter::write_strips(const ConstView& planes, std::int64_t rows) {
  const std::int64_t row_bytes = planes.shape.columns;
  const std::int64_t strip_rows = std::clamp<std::int64_t>((1 << 20) / row_bytes, 1, rows);
  set(TIFFTAG_ROWSPERSTRIP, strip_rows);
  std::uint32_t index = 0;
  for (std::int64_t top = 0; top < planes.shape.rows; top += rows) {
    for (std::int64_t y = 0; y < rows; y += strip_rows) {
      const std::int64_t size = std::min(strip_rows, rows - y) * row_bytes;
      if (next_sample_ + size <= samples_end_)
        file_.place_next(std::exchange(next_sample_, next_sample_ + size));
      check(TIFFWriteRawStrip(file_, index++, const_cast<void*>(crop_rows(planes, top + y, 1).data), size) ==
            size);
    }
  }
  check(TIFFWriteDirectory(file_) != 0);
}

void TiffWriter::append_mask(const ConstView& mask) {
  const auto [rows, columns, channels] = mask.shape;
  const std::int64_t row_bytes = ceil_div(columns, 8);
  std::vector<std::uint8_t> bits(rows * row_bytes);
  const auto* is_present = static_cast<const std::uint8_t*>(mask.data);
  for (std::int64_t y = 0; y < rows; ++y) {
    for (std::int64_t x = 0; x < columns; ++x)
      bits[y * row_bytes + x / 8] |= *is_present++ != 0 ? 128 >> (x % 8) : 0;
  }
  set(TIFFTAG_SUBFILETYPE, FILETYPE_MASK);
  set(TIFFTAG_IMAGEWIDTH, columns);
  set(TIFFTAG_IMAGELENGTH, rows);
  set(TIFFTAG_SAMPLESPERPIXEL, 1);
  set(TIFFTAG_BITSPERSAMPLE, 1);
  set(TIFFTAG_PHOTOMETRIC, PHOTOMETRIC_MASK);
  set(TIFFTAG_PLANARCONFIG, PLANARCONFIG_CONTIG);
  write_strips(view(bits.data(), {rows, row_bytes}), rows);
}

void TiffWriter::append(const ConstView& page, const Encoding& encoding) {
  Metadata& metadata = encoding.metadata;
  if (written_ == 0) describe_pages(page, metadata);
  if (keeps_description_) metadata.description.reset();
  const Shape shape = page.shape;
  const bool has_alpha = encoding.options.has_alpha;
  const bool rgb = shape.channels == 4 || (shape.channels == 3 && !has_alpha);
  errno = 0;
  set(TIFFTAG_IMAGEWIDTH, shape.columns);
  set(TIFFTAG_IMAGELENGTH, shape.rows);
  set(TIFFTAG_SAMPLESPERPIXEL, shape.channels);
  set(TIFFTAG_BITSPERSAMPLE, 8 * size_of(page.dtype));
  set(TIFFTAG_SAMPLEFORMAT, is_float(page.dtype)         ? SAMPLEFORMAT_IEEEFP
                            : page.dtype == DType::int16 ? SAMPLEFORMAT_INT
                                                         : SAMPLEFORMAT_UINT);
  set(TIFFTAG_PHOTOMETRIC, rgb ? PHOTOMETRIC_RGB : PHOTOMETRIC_MINISBLACK);
  set(TIFFTAG_PLANARCONFIG, is_planar_ ? PLANARCONFIG_SEPARATE : PLANARCONFIG_CONTIG);
  if (std::vector<std::uint16_t> extras(shape.channels - (rgb ? 3 : 1), EXTRASAMPLE_UNSPECIFIED);
      !extras.empty()) {
    if (has_alpha) extras.back() = EXTRASAMPLE_UNASSALPHA;
    check(TIFFSetField(file_, TIFFTAG_EXTRASAMPLES, static_cast<int>(extras.size()), extras.data()) != 0);
  }
  write_tags(file_, metadata, std::exchange(encoding.no_data, {}), has_own_unit_);
  if (written_++ % pages_of_series_ == 0 && !description_.empty())
    check(TIFFSetField(file_, TIFFTAG_IMAGEDESCRIPTION, description_.c_str()) != 0);

  Array planes;
  if (is_planar_)
    planes = gather(page.data, {stored_type_of(page.dtype),
                                {shape.channels, shape.rows, shape.columns},
                                {1, page.strides.row, page.strides.column}});
  const std::int64_t rows = shape.rows * (is_planar_ ? shape.channels : 1);
  write_strips(view(static_cast<const std::uint8_t*>(is_planar_ ? planes.data() : page.data),
                    {rows, bytes_of(page) / rows}),
               shape.rows);
  if (!encoding.options.mask) return;
  // Readers of a described stack would count a mask as a page.
  if (pages_ == 1 || description_.empty()) return append_mask(*encoding.options.mask);
  metadata.dropped.insert("mask");
}

}  // namespace halokit::io
