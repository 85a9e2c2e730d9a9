#include "io/codecs/tiff/contents.h"

#include <unordered_set>
#include <utility>

#include "io/codecs/tiff/samples.h"
#include "io/codecs/tiff/tags.h"

namespace halokit::io {
namespace {

/// MetaMorph's tag with a value for each plane.
constexpr std::uint16_t stk_planes_tag = 33629;

/// How much further on the uncompressed strips of `page` lie, if that is all that differs.
std::optional<std::uint64_t> shift_from(const Directory& model, const Directory& page) {
  const auto is_same = [](const Directory::Entry& a, const Directory::Entry& b) {
    return a.tag == b.tag && a.type == b.type && a.count == b.count &&
           (a.tag == TIFFTAG_STRIPOFFSETS || a.values == b.values);
  };
  if (page.number(TIFFTAG_COMPRESSION) > COMPRESSION_NONE ||
      !std::ranges::equal(model.entries(), page.entries(), is_same))
    return std::nullopt;
  const std::vector<std::uint64_t> from = model.numbers(TIFFTAG_STRIPOFFSETS),
                                   to = page.numbers(TIFFTAG_STRIPOFFSETS);
  if (from.empty() || to.empty() || to.front() < from.front()) return std::nullopt;
  const std::uint64_t shift = to.front() - from.front();
  const bool all_shift = std::ranges::equal(
      from, to, [&](std::uint64_t a, std::uint64_t b) { return a != 0 && a + shift == b; });
  return all_shift ? std::optional(shift) : std::nullopt;
}

/// Thumbnails and the levels of a pyramid only repeat a page. Returns the pages that have a description.
std::vector<std::int64_t> find_pages(std::string_view bytes, TiffContents& contents, const Release& release) {
  constexpr std::size_t directories_in_memory = 16;
  std::vector<std::int64_t> described;
  std::unordered_set<std::uint64_t> seen;
  const std::uint64_t first = Directory::first_in(bytes);
  std::uint64_t offset = first;
  bool has_hidden_pages = false;
  std::optional<Directory> model;
  std::array<std::uint64_t, 4> last_size{};
  do {
    if (!seen.insert(offset).second) fail("broken TIFF: its directories form a loop");
    const Directory directory(bytes, offset);
    const std::uint64_t kind = directory.number(TIFFTAG_SUBFILETYPE);
    if ((kind & FILETYPE_REDUCEDIMAGE) != 0) {
      contents.has_smaller_copies = true;
      has_hidden_pages |= directory.find(TIFFTAG_SUBIFD).count > 0;
    } else if ((kind & FILETYPE_MASK) != 0 && !contents.directories.empty()) {
      contents.directories.back().mask = offset;
    } else {
      if (directory.find(TIFFTAG_IMAGEDESCRIPTION).values.starts_with('{'))
        described.push_back(std::ssize(contents.directories));
      const std::array size{directory.number(TIFFTAG_IMAGEWIDTH), directory.number(TIFFTAG_IMAGELENGTH),
                            directory.number(TIFFTAG_BITSPERSAMPLE),
                            directory.number(TIFFTAG_SAMPLESPERPIXEL)};
      contents.pages_differ |= std::exchange(last_size, size) != size && !contents.directories.empty();
      const std::optional<std::uint64_t> shift = model ? shift_from(*model, directory) : std::nullopt;
      contents.directories.push_back(
          {shift ? contents.directories.back().image : offset, 0, shift.value_or(0)});
      if (!shift) model = directory;
    }
    offset = directory.next();
    if (seen.size() % directories_in_memory == 0) release();
  } while (offset != 0);
  // A camera's raw file starts with a preview, and keeps the picture out of the chain of pages.
  if (contents.directories.empty() && has_hidden_pages)
    fail("its pages are only previews; export the image itself");
  if (contents.directories.empty()) contents.directories.push_back({first});
  return described;
}

std::optional<Description> description_of(std::string_view text, const Pages& pages) {
  for (const auto parse : {imagej_description, shaped_description, ome_description}) {
    if (std::optional<Description> description = parse(text, pages)) return description;
  }
  return std::nullopt;
}

/// ImageJ past 4 GB, MetaMorph and tifffile may write one directory for all pages.
void find_pages_behind(const Libtiff& file, Shape shape, std::int64_t claimed, bool must_hold,
                       TiffContents& contents) {
  const bool plain =
      file.tag<std::uint16_t>(TIFFTAG_COMPRESSION) == COMPRESSION_NONE && TIFFIsTiled(file) == 0;
  if (!plain && must_hold)
    fail("its {} planes are compressed behind one directory; save them as pages", claimed);
  const std::int64_t size = shape.samples() * file.tag<std::uint16_t>(TIFFTAG_BITSPERSAMPLE) / 8;
  const auto first_strip = std::min<std::uint64_t>(TIFFGetStrileOffset(file, 0), file.bytes().size());
  const std::int64_t present = plain && size > 0 ? std::ssize(file.bytes().substr(first_strip)) / size : 0;
  // Programs that save one page of a stack often keep its description.
  if (present <= 1 && !must_hold) return;
  if (present < claimed) fail("it is truncated: {} of its {} pages are there", present, claimed);
  contents.pages = claimed;
  contents.page_bytes = size;
}

/// tifffile starts a series, with a description, at each array that it is given.
void add_series(std::string_view bytes, const std::vector<std::int64_t>& described,
                const TiffContents& contents, Description& description) {
  const std::int64_t series = std::ssize(described), length = std::ssize(contents.directories) / series;
  const auto text_at = [&](std::int64_t page) {
    return Directory(bytes, contents.directories[page].image).text(TIFFTAG_IMAGEDESCRIPTION);
  };
  bool are_alike = pages_along(description.axes) * series == contents.pages;
  for (std::int64_t index = 1; index < series && are_alike; ++index)
    are_alike = described[index] == index * length && text_at(described[index]) == text_at(0);
  const bool has_names =
      std::ranges::any_of(description.axes, [](PageAxis axis) { return axis.letter != '?'; });
  if (are_alike && (has_names || description.axes.size() > 1)) {
    description.series = series;
    description.axes.insert(description.axes.begin(), {'?', series});
    return;
  }
  // Single pages are how a film is written frame by frame.
  if (series < std::ssize(contents.directories))
    description.doubt = fmt::format("it holds {} series", series);
  description = {.name = description.name, .doubt = description.doubt};
}

}  // namespace

TiffContents::TiffContents(std::string_view bytes, const ReadLimits& limits, const Release& release) {
  const std::vector<std::int64_t> described = find_pages(bytes, *this, release);
  pages = std::ssize(directories);
  const Directory first(bytes, directories.front().image);
  const Libtiff file(bytes, directories.front().image);
  const Shape shape = checked_tiff_shape(file, limits);
  std::optional<Description> own =
      description_of(first.text(TIFFTAG_IMAGEDESCRIPTION),
                     {pages, shape, file.tag<std::uint16_t>(TIFFTAG_PLANARCONFIG) == PLANARCONFIG_SEPARATE});

  const auto planes =
      static_cast<std::int64_t>(std::min<std::uint64_t>(first.find(stk_planes_tag).count, bytes.size()));
  const std::int64_t claimed = own ? own->claimed_pages : planes;
  if (pages == 1 && claimed > 1) find_pages_behind(file, shape, claimed, !own || !own->holds_counts, *this);
  if (own) {
    if (own->splits_samples) pages *= shape.channels;
    if (described.size() > 1) add_series(bytes, described, *this, *own);
    if (pages_along(own->axes) != pages || pages_differ) {
      if (pages > 1 && !own->axes.empty())
        own->doubt =
            fmt::format("it has {} pages, but its description has {}", pages, describe_extents(own->axes));
      // ImageJ's is written anew for any number of pages.
      if (!own->holds_counts) *own = {.name = own->name, .doubt = own->doubt};
      if (pages_differ) own->rewrite = nullptr;
      own->axes.clear();
    }
    pages_of_directory = own->splits_samples ? shape.channels : 1;
    if (page_bytes == 0) pages = std::ssize(directories) * pages_of_directory;
    axes = own->axes;
    doubt = own->doubt;
    no_data = read_no_data(first);
    description = std::make_shared<Description>(std::move(*own));
  } else if (planes > 0) {
    description =
        std::make_shared<Description>(Description{.name = "MetaMorph description", .holds_counts = true});
  }
  if (axes.empty() && pages > 1) axes = {{'?', pages}};
}

}  // namespace halokit::io
