#include <cstdlib>
#include <cstring>
#include <vector>

#include "io/codec.h"
#include "io/codecs/tiff/page.h"
#include "io/codecs/tiff/samples.h"

namespace halokit::io {
namespace {

using namespace std::string_view_literals;

/// Where each page's directory is. Thumbnails and the levels of a pyramid only repeat a page.
std::vector<std::uint64_t> find_pages(Libtiff& file, const Release& release) {
  const std::uint64_t first = TIFFCurrentDirOffset(file);
  std::vector<std::uint64_t> pages;
  while (true) {
    if ((file.tag<std::uint32_t>(TIFFTAG_SUBFILETYPE) & FILETYPE_REDUCEDIMAGE) == 0)
      pages.push_back(TIFFCurrentDirOffset(file));
    if (TIFFLastDirectory(file) != 0) break;
    file.check(TIFFReadDirectory(file) != 0);
    release();
  }
  if (!pages.empty()) return pages;
  // A camera's raw file starts with a preview, and keeps the picture out of the chain of pages.
  std::uint16_t count = 0;
  std::uint64_t* offsets = nullptr;
  if (TIFFGetField(file, TIFFTAG_SUBIFD, &count, &offsets) != 0)
    fail("its pages are only previews; export the image itself");
  return {first};
}

/// Past 4 GB, ImageJ writes one directory only, and the number of pages in its description.
std::int64_t imagej_page_count(const Libtiff& file) {
  constexpr std::string_view key = "\nimages=";
  const char* description = nullptr;
  if (TIFFGetField(file, TIFFTAG_IMAGEDESCRIPTION, &description) == 0 ||
      !std::string_view(description).starts_with("ImageJ="))
    return 1;
  const char* entry = std::strstr(description, key.data());
  const bool plain =
      file.tag<std::uint16_t>(TIFFTAG_COMPRESSION) == COMPRESSION_NONE && TIFFIsTiled(file) == 0;
  return plain && entry != nullptr ? std::strtoll(entry + key.size(), nullptr, 10) : 1;
}

}  // namespace

bool is_tiff(std::string_view head) {
  const std::string_view magic = head.substr(0, 4);
  return magic == "II*\0"sv || magic == "MM\0*"sv || magic == "II+\0"sv || magic == "MM\0+"sv;
}

Stack open_tiff(std::string_view bytes, const ReadLimits& limits, const Release& release) {
  Libtiff chain(bytes, "r");
  const bool one_directory = TIFFLastDirectory(chain) != 0;
  const std::vector<std::uint64_t> pages = find_pages(chain, release);
  std::int64_t count = std::ssize(pages);
  std::int64_t page_bytes = 0;
  if (one_directory && imagej_page_count(chain) > 1) {
    const std::int64_t size = checked_tiff_shape(chain, bytes, limits).samples() *
                              chain.tag<std::uint16_t>(TIFFTAG_BITSPERSAMPLE) / 8;
    // Programs that save one page of a stack often keep its description.
    const auto first_strip = std::min<std::uint64_t>(TIFFGetStrileOffset(chain, 0), bytes.size());
    const std::int64_t present = size > 0 ? std::ssize(bytes.substr(first_strip)) / size : 0;
    if (present > 1) {
      count = imagej_page_count(chain);
      page_bytes = size;
      if (present < count) fail("it is truncated: {} of its {} pages are there", present, count);
    }
  }
  return {count, [=](std::int64_t page) {
            Libtiff file(bytes, "r");
            if (page_bytes > 0) {
              file.shift(page * page_bytes);
            } else if (pages[page] != TIFFCurrentDirOffset(file)) {
              file.check(TIFFSetSubDirectory(file, pages[page]) != 0);
            }
            return decode_tiff_page(file, bytes, limits);
          }};
}

Image decode_tiff(std::string_view bytes, const ReadLimits& limits) {
  const Stack stack = open_tiff(bytes, limits, [] {});
  if (stack.size > 1) fail("it has {} pages, but one image is needed here", stack.size);
  return stack.read(0);
}

}  // namespace halokit::io
