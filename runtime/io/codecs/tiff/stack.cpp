#include <mutex>
#include <utility>

#include "core/views.h"
#include "io/codecs/stored_samples.h"
#include "io/codecs/tiff/contents.h"
#include "io/codecs/tiff/page.h"
#include "io/codecs/tiff/samples.h"
#include "io/codecs/tiff/tags.h"
#include "io/metadata/exif.h"
#include "io/metadata/geotiff.h"

namespace halokit::io {
namespace {

using namespace std::string_view_literals;

/// One directory, with what its tags say.
class OpenPage {
 public:
  OpenPage(std::string_view bytes, std::uint64_t offset, const TiffContents& contents)
      : file_(bytes, offset) {
    const Directory directory(bytes, offset);
    // libtiff makes up what a table lacks, which would pass for the blocks that a sparse file leaves out.
    const std::uint64_t listed =
        std::max(directory.find(TIFFTAG_TILEOFFSETS).count, directory.find(TIFFTAG_STRIPOFFSETS).count);
    if (listed < count_blocks(file_) && TIFFGetStrileOffset(file_, listed) == 0)
      fail("broken or truncated TIFF: strip or tile {} is missing", listed);
    const Description* const description = contents.description.get();
    const bool is_map = is_geotiff(directory);
    holds_counts_ = is_map || (description != nullptr && description->holds_counts);
    // GDAL places the pixels as they are stored.
    orientation_ = is_map ? ORIENTATION_TOPLEFT : file_.tag<std::uint16_t>(TIFFTAG_ORIENTATION);
    no_data_ = read_no_data(directory);
    if (!no_data_) no_data_ = contents.no_data;
    metadata_ = read_tags(file_, directory, description != nullptr);
    metadata_.description = contents.description;
    metadata_.axes = contents.axes;
    if (description != nullptr && description->unit && metadata_.resolution)
      metadata_.resolution->unit = *description->unit;
    if (contents.has_smaller_copies) metadata_.dropped.insert("smaller copies");
    const bool is_inverted =
        file_.tag<std::uint16_t>(TIFFTAG_PHOTOMETRIC, PHOTOMETRIC_MINISBLACK) == PHOTOMETRIC_MINISWHITE;
    if (holds_counts_ && (is_inverted || directory.find(TIFFTAG_COLORMAP).count > 0))
      metadata_.dropped.insert("display colours");
  }

  /// `shift` is as for `Libtiff`.
  Image decode(const ReadLimits& limits, std::uint64_t shift) {
    file_.shift(shift);
    return decode_tiff_page(file_, limits, holds_counts_, no_data_);
  }

  void add_metadata(Image& image) const { attach_upright(image, metadata_, orientation_); }

 private:
  Libtiff file_;
  bool holds_counts_;
  int orientation_;
  std::optional<double> no_data_;
  Metadata metadata_;
};

/// Reading a directory takes longer than reading a small page, and one may have a label for each page of a
/// stack. So those of the latest offset stay open, one for each thread that needs it.
class IdlePages {
 public:
  /// Null if there is none.
  std::unique_ptr<OpenPage> take(std::uint64_t offset) {
    const std::lock_guard lock(mutex_);
    if (offset != offset_ || pages_.empty()) return nullptr;
    std::unique_ptr<OpenPage> page = std::move(pages_.back());
    pages_.pop_back();
    return page;
  }

  void add(std::uint64_t offset, std::unique_ptr<OpenPage> page) {
    const std::lock_guard lock(mutex_);
    if (std::exchange(offset_, offset) != offset) pages_.clear();
    pages_.push_back(std::move(page));
  }

 private:
  std::mutex mutex_;
  std::uint64_t offset_ = 0;
  std::vector<std::unique_ptr<OpenPage>> pages_;
};

Array read_mask(std::string_view bytes, std::uint64_t offset, Shape image, const ReadLimits& limits) {
  Libtiff file(bytes, offset);
  Array mask = read_tiff_samples(file, checked_tiff_shape(file, limits));
  if (mask.shape() != Shape{image.rows, image.columns} || mask.dtype() != DType::uint8)
    fail("its mask is {}, but must have a bit or a byte for each pixel", describe(mask.shape()));
  return mask;
}

void keep_channel(Image& image, std::int64_t channel) {
  if (channel >= image.pixels.shape().channels) fail("broken TIFF: its pages differ from its description");
  const ConstView plane = channel_of(image.pixels.view(), channel);
  image.pixels = gather(plane.data, {stored_type_of(plane.dtype), plane.shape, plane.strides});
  image.has_alpha = false;
}

}  // namespace

bool is_tiff(std::string_view head) {
  const std::string_view magic = head.substr(0, 4);
  return magic == "II*\0"sv || magic == "MM\0*"sv || magic == "II+\0"sv || magic == "MM\0+"sv;
}

Stack open_tiff(std::string_view bytes, const ReadLimits& limits, const Release& release) {
  const auto contents = std::make_shared<const TiffContents>(bytes, limits, release);
  const auto idle = std::make_shared<IdlePages>();
  const auto read = [=](std::int64_t page) {
    const std::int64_t stored = page / contents->pages_of_directory;
    auto [offset, mask, shift] = contents->directories[contents->page_bytes > 0 ? 0 : stored];
    shift += stored * contents->page_bytes;
    std::unique_ptr<OpenPage> open = idle->take(offset);
    if (!open) open = std::make_unique<OpenPage>(bytes, offset, *contents);
    Image image = open->decode(limits, shift);
    if (contents->pages_of_directory > 1) keep_channel(image, page % contents->pages_of_directory);
    if (mask != 0) image.mask = read_mask(bytes, mask, image.pixels.shape(), limits);
    open->add_metadata(image);
    if (shift > 0) idle->add(offset, std::move(open));
    return image;
  };
  return {contents->pages, read, contents->axes, contents->doubt};
}

Image decode_tiff(std::string_view bytes, const ReadLimits& limits) {
  const Stack stack = open_tiff(bytes, limits, [] {});
  if (stack.size > 1) fail("it has {} pages, but one image is needed here", stack.size);
  return stack.read(0);
}

}  // namespace halokit::io
