#include "io/metadata/exif.h"

#include <tiff.h>

#include "halokit/error.h"
#include "io/metadata/directory.h"
#include "io/metadata/orientation.h"

namespace halokit::io {

int add_exif(Metadata& metadata, std::string_view exif) {
  std::string edited(exif);
  const auto overwrite = [&](std::string_view part, std::string_view bytes) {
    if (!part.empty()) edited.replace(part.data() - exif.data(), part.size(), bytes);
  };
  const auto clear = [&](std::string_view part) { overwrite(part, std::string(part.size(), 0)); };
  int orientation = 0;
  try {
    const Directory main(exif, Directory::first_in(exif));
    const auto set = [&](const Directory::Entry& entry, std::uint64_t value) {
      const std::string_view first =
          entry.values.substr(0, entry.values.size() / std::max<std::size_t>(entry.count, 1));
      overwrite(first, unsigned_bytes(value, first.size(), main.is_big_endian()));
    };
    const auto exchange = [&](const Directory& directory, std::uint16_t x_tag, std::uint16_t y_tag) {
      const Directory::Entry x = directory.find(x_tag), y = directory.find(y_tag);
      if (x.values.size() != y.values.size()) return;
      overwrite(x.values, y.values);
      overwrite(y.values, x.values);
    };
    orientation = static_cast<int>(main.number(TIFFTAG_ORIENTATION) & 0xffff);
    set(main.find(TIFFTAG_ORIENTATION), ORIENTATION_TOPLEFT);
    if (transposes(orientation)) {
      exchange(main, TIFFTAG_IMAGEWIDTH, TIFFTAG_IMAGELENGTH);
      exchange(main, TIFFTAG_XRESOLUTION, TIFFTAG_YRESOLUTION);
      if (const std::uint64_t camera = main.number(TIFFTAG_EXIFIFD); camera != 0)
        exchange({exif, camera}, EXIFTAG_PIXELXDIMENSION, EXIFTAG_PIXELYDIMENSION);
    }
    if (main.next() != 0) {
      const Directory thumbnail(exif, main.next());
      clear(main.link());
      clear(exif.substr(std::min<std::uint64_t>(thumbnail.number(TIFFTAG_JPEGIFOFFSET), exif.size()),
                        thumbnail.number(TIFFTAG_JPEGIFBYTECOUNT)));
    }
    metadata.blocks.push_back({Block::Kind::exif, "Exif", std::move(edited), Block::Holds::on_same_grid});
  } catch (const Error&) {
    metadata.dropped.insert("Exif");  // The pixels are none the worse for a broken block.
  }
  return orientation;
}

void attach_upright(Image& image, Metadata metadata, int orientation) {
  if (moves_pixels(orientation)) {
    image.pixels = upright(std::move(image.pixels), orientation);
    if (image.mask.data() != nullptr) image.mask = upright(std::move(image.mask), orientation);
    if (metadata.resolution && transposes(orientation))
      std::swap(metadata.resolution->x, metadata.resolution->y);
    // They may state the orientation too.
    metadata.drop_if([](const Block& block) {
      return block.holds == Block::Holds::on_same_grid && block.kind != Block::Kind::exif;
    });
  }
  metadata.shape = image.pixels.shape();
  image.metadata = std::make_shared<Metadata>(std::move(metadata));
}

}  // namespace halokit::io
