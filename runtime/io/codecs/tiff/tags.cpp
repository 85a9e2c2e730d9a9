#include "io/codecs/tiff/tags.h"

#include <algorithm>
#include <cmath>

#include "io/messages.h"
#include "io/metadata/geotiff.h"
#include "io/text/syntax.h"

namespace halokit::io {
namespace {

constexpr std::uint16_t first_private_tag = 32768, imagej_counts_tag = 50838, imagej_extras_tag = 50839;

/// Who made the image, when and with what.
constexpr std::array<std::uint16_t, 7> tags_of_origin{TIFFTAG_DOCUMENTNAME, TIFFTAG_MAKE,     TIFFTAG_MODEL,
                                                      TIFFTAG_PAGENAME,     TIFFTAG_DATETIME, TIFFTAG_ARTIST,
                                                      TIFFTAG_COPYRIGHT};

/// For a tag that is not carried. Empty for one that only says how the samples are stored.
std::string name_of_lost(std::uint16_t tag) {
  switch (tag) {
    case TIFFTAG_SUBIFD: return "smaller copies";
    case TIFFTAG_XPOSITION:
    case TIFFTAG_YPOSITION: return "origin";
    case TIFFTAG_WHITEPOINT:
    case TIFFTAG_PRIMARYCHROMATICITIES:
    case TIFFTAG_TRANSFERFUNCTION: return "colour space";
    case TIFFTAG_EXIFIFD:
    case TIFFTAG_GPSIFD: return "Exif";
    case imagej_counts_tag:
    case imagej_extras_tag: return "ImageJ's lookup tables, labels and overlays";
    case gdal_no_data_tag: return {};
    default: return tag >= first_private_tag ? fmt::format("TIFF tag {}", tag) : "";
  }
}

std::optional<Block> block_of(const Directory& directory, const Directory::Entry& entry) {
  if (entry.values.empty()) return std::nullopt;
  if (entry.tag == TIFFTAG_ICCPROFILE) return profile_block(entry.values);
  if (entry.tag == TIFFTAG_XMLPACKET) return xmp_block(entry.values);
  if (std::optional<Block> block = geotiff_block(directory, entry)) return block;
  const bool is_of_origin = std::ranges::count(tags_of_origin, entry.tag) > 0;
  const bool is_description = entry.tag == TIFFTAG_IMAGEDESCRIPTION;
  const bool is_private =
      entry.tag >= first_private_tag && entry.tag != gdal_no_data_tag && !is_geo_key(entry.tag);
  if (entry.type != TIFF_ASCII || !(is_of_origin || is_description || is_private)) return std::nullopt;
  // An instrument's text may hold the size of a pixel.
  return Block{Block::Kind::tiff_tag,
               is_of_origin     ? "author, date and camera"
               : is_description ? "description"
                                : name_of_lost(entry.tag),
               std::string(entry.values),
               is_of_origin ? Block::Holds::always : Block::Holds::on_same_grid,
               entry.tag,
               TIFF_ASCII};
}

/// Returns false if libtiff knows the tag, but as another type.
bool set_tag(Libtiff& file, const Block& block) {
  const auto type = static_cast<TIFFDataType>(block.type);
  const TIFFField* field = TIFFFindField(file, block.id, TIFF_ANY);
  if (field == nullptr) {
    const TIFFFieldInfo info{
        block.id, TIFF_VARIABLE2, TIFF_VARIABLE2, type, FIELD_CUSTOM, 1, 1, const_cast<char*>("carried")};
    file.check(TIFFMergeFieldInfo(file, &info, 1) == 0);
    field = TIFFFindField(file, block.id, TIFF_ANY);
  }
  if (field == nullptr || TIFFFieldDataType(field) != type) return false;
  const char* const values = block.bytes.c_str();
  if (TIFFFieldPassCount(field) == 0) return type == TIFF_ASCII && TIFFSetField(file, block.id, values) != 0;
  const bool lacks_nul = type == TIFF_ASCII && !block.bytes.ends_with('\0');
  const auto count =
      static_cast<std::uint32_t>(block.bytes.size() / TIFFDataWidth(type) + (lacks_nul ? 1 : 0));
  return TIFFSetField(file, block.id, count, values) != 0;
}

void write_resolution(Libtiff& file, Metadata& metadata, bool own_unit) {
  const auto [x, y, unit] = *metadata.resolution;
  const bool converts = !own_unit && unit != 0 && unit != inch;
  const double factor = converts ? centimetre / unit : 1;
  // The tags are fractions of 32-bit numbers.
  if (std::max(x, y) * factor > 4e9 || std::min(x, y) * factor < 1e-9) return;
  const int code = unit == inch                     ? RESUNIT_INCH
                   : converts || unit == centimetre ? RESUNIT_CENTIMETER
                                                    : RESUNIT_NONE;
  file.check(TIFFSetField(file, TIFFTAG_XRESOLUTION, x * factor) != 0 &&
             TIFFSetField(file, TIFFTAG_YRESOLUTION, y * factor) != 0 &&
             TIFFSetField(file, TIFFTAG_RESOLUTIONUNIT, code) != 0);
  metadata.resolution.reset();
}

}  // namespace

Metadata read_tags(const Libtiff& file, const Directory& directory, bool description_is_understood) {
  Metadata metadata;
  const int unit = file.tag<std::uint16_t>(TIFFTAG_RESOLUTIONUNIT);
  metadata.resolution =
      Resolution::of(file.tag<float>(TIFFTAG_XRESOLUTION), file.tag<float>(TIFFTAG_YRESOLUTION),
                     unit == RESUNIT_INCH         ? inch
                     : unit == RESUNIT_CENTIMETER ? centimetre
                                                  : 0);
  for (const Directory::Entry& entry : directory.entries()) {
    if (entry.tag == TIFFTAG_IMAGEDESCRIPTION && description_is_understood) continue;
    if (entry.values.data() != directory.find(entry.tag).values.data()) continue;  // A tag that is repeated.
    if (std::optional<Block> block = block_of(directory, entry)) {
      metadata.blocks.push_back(std::move(*block));
    } else if (std::string name = name_of_lost(entry.tag); !name.empty()) {
      metadata.dropped.insert(std::move(name));
    }
  }
  return metadata;
}

std::optional<double> read_no_data(const Directory& directory) {
  const std::string_view declared = text::trim(directory.text(gdal_no_data_tag));
  const std::optional<double> value = text::parse_number(declared);
  // Microsoft's C library once wrote NaN as 1.#QNAN or -1.#IND.
  if (!value && text::contains(declared, '#')) return NAN;
  if (!value && !declared.empty()) fail("its no-data value {} is not a number", excerpt(declared));
  return value;
}

void write_tags(Libtiff& file, Metadata& metadata, std::optional<double> no_data, bool own_unit) {
  if (metadata.resolution) write_resolution(file, metadata, own_unit);
  for (const auto& [kind, tag] :
       {std::pair{Block::Kind::colour_profile, TIFFTAG_ICCPROFILE}, {Block::Kind::xmp, TIFFTAG_XMLPACKET}}) {
    for (const Block& block : metadata.take(kind))
      file.check(
          TIFFSetField(file, tag, static_cast<std::uint32_t>(block.bytes.size()), block.bytes.data()) != 0);
  }
  std::vector<Block> tags = metadata.take(Block::Kind::tiff_tag);
  if (no_data)
    tags.push_back(
        {Block::Kind::tiff_tag, "no-data value", fmt::to_string(*no_data), {}, gdal_no_data_tag, TIFF_ASCII});
  for (const Block& block : tags) {
    if (!set_tag(file, block)) metadata.dropped.insert(block.name);
  }
}

}  // namespace halokit::io
