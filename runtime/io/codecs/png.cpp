#include <png.h>
#include <zlib.h>

#include <array>
#include <csetjmp>
#include <cstdio>
#include <ostream>
#include <span>
#include <utility>

#include "io/codec.h"
#include "io/codecs/palette.h"
#include "io/metadata/exif.h"

namespace halokit::io {
namespace {

/// Owns libpng's state and turns its long jumps into exceptions.
class Libpng {
 public:
  enum class Direction { read, write };

  explicit Libpng(Direction direction) : direction_(direction) {
    const auto create = direction == Direction::read ? png_create_read_struct : png_create_write_struct;
    png = create(PNG_LIBPNG_VER_STRING, this, on_error, [](png_structp, png_const_charp) {});
    if (png == nullptr) fail("libpng could not start");
    info = png_create_info_struct(png);
    png_set_user_limits(png, PNG_UINT_31_MAX, PNG_UINT_31_MAX);
    png_set_option(png, PNG_SKIP_sRGB_CHECK_PROFILE, PNG_OPTION_ON);
  }
  Libpng(const Libpng&) = delete;
  Libpng& operator=(const Libpng&) = delete;
  ~Libpng() {
    if (direction_ == Direction::read) {
      png_destroy_read_struct(&png, &info, nullptr);
    } else {
      png_destroy_write_struct(&png, &info);
    }
  }

  /// Every libpng call that can fail goes in `calls`, which must hold no object with a destructor.
  template <class Calls>
  void run(const Calls& calls) {
    if (info == nullptr) throw std::bad_alloc();
    if (setjmp(png_jmpbuf(png)) != 0) fail("broken PNG: {}", message_.data());
    calls();
  }

  png_structp png = nullptr;
  png_infop info = nullptr;

 private:
  static void on_error(png_structp png, png_const_charp message) {
    auto& kept = static_cast<Libpng*>(png_get_error_ptr(png))->message_;
    std::snprintf(kept.data(), kept.size(), "%s", message);
    png_longjmp(png, 1);
  }

  Direction direction_;
  std::array<char, 256> message_{};
};

void take_bytes(png_structp png, png_bytep data, std::size_t count) {
  auto& rest = *static_cast<std::string_view*>(png_get_io_ptr(png));
  if (rest.size() < count) png_error(png, "it is truncated");
  rest.remove_prefix(rest.copy(reinterpret_cast<char*>(data), count));
}

void put_bytes(png_structp png, png_bytep data, std::size_t count) {
  static_cast<std::ostream*>(png_get_io_ptr(png))
      ->write(reinterpret_cast<const char*>(data), static_cast<std::streamsize>(count));
}

/// Expanded by halokit, since libpng makes RGB of a grey palette and black of an index past its end.
Palette palette_of(const Libpng& file) {
  png_colorp colours = nullptr;
  png_bytep alphas = nullptr;
  int size = 0;
  int alpha_count = 0;
  png_get_PLTE(file.png, file.info, &colours, &size);
  png_get_tRNS(file.png, file.info, &alphas, &alpha_count, nullptr);
  std::vector<Palette::Colour> entries(size);
  for (int i = 0; i < size; ++i) {
    entries[i] = {colours[i].red, colours[i].green, colours[i].blue,
                  i < alpha_count ? alphas[i] : png_byte{255}};
  }
  return {std::move(entries), alpha_count > 0};
}

using namespace std::string_view_literals;

/// An iTXt chunk's name, keyword, and fields for no compression and no language.
constexpr std::string_view xmp_chunk = "iTXtXML:com.adobe.xmp\0\0\0\0\0"sv;

/// `chunk` starts with its name.
void add_chunk(Metadata& metadata, std::string chunk) {
  const std::string name = chunk.substr(0, 4);
  const auto is_among = [&](std::string_view names) { return names.find(name) != std::string_view::npos; };
  if (chunk.starts_with(xmp_chunk)) {
    metadata.blocks.push_back(xmp_block(std::string_view(chunk).substr(xmp_chunk.size())));
  } else if (is_among("gAMA cHRM sRGB cICP")) {
    metadata.blocks.push_back({Block::Kind::png_chunk, "colour space", std::move(chunk)});
  } else if (is_among("tEXt zTXt iTXt")) {
    // ImageMagick keeps Exif under keywords such as exif:Orientation and "Raw profile type exif".
    const std::string_view keyword = chunk.c_str() + 4;
    const bool is_exif = keyword.starts_with("Raw profile") || keyword.find(':') != std::string_view::npos;
    metadata.blocks.push_back({Block::Kind::png_chunk, "text", std::move(chunk),
                               is_exif ? Block::Holds::on_same_grid : Block::Holds::always});
  } else if (is_among("sCAL oFFs")) {
    metadata.blocks.push_back({Block::Kind::png_chunk, name == "sCAL" ? "pixel size" : "origin",
                               std::move(chunk), Block::Holds::on_same_grid});
  } else if (!is_among("tIME bKGD sBIT hIST sPLT")) {
    metadata.dropped.insert(is_among("acTL fcTL fdAT") ? "animation" : "PNG chunk " + name);
  }
}

void add_png_metadata(const Libpng& file, Image& image) {
  Metadata metadata;
  png_uint_32 across = 0, down = 0, size = 0;
  int code = 0;
  if (png_get_pHYs(file.png, file.info, &across, &down, &code) != 0)
    metadata.resolution = Resolution::of(across, down, code == PNG_RESOLUTION_METER ? 1 : 0);
  png_charp name = nullptr;
  png_bytep profile = nullptr;
  if (png_get_iCCP(file.png, file.info, &name, &code, &profile, &size) != 0)
    metadata.blocks.push_back(profile_block({reinterpret_cast<const char*>(profile), size}));
  png_unknown_chunkp chunks = nullptr;
  const int count = png_get_unknown_chunks(file.png, file.info, &chunks);
  int orientation = 0;
  for (const png_unknown_chunk& chunk : std::span(chunks, count)) {
    const std::string kind(chunk.name, chunk.name + 4), content(chunk.data, chunk.data + chunk.size);
    if (kind == "eXIf") {
      orientation = add_exif(metadata, content);
    } else {
      add_chunk(metadata, kind + content);
    }
  }
  attach_upright(image, std::move(metadata), orientation);
}

/// What libpng has calls for.
void set_png_metadata(Libpng& file, Shape shape, const Encoding& encoding) {
  Metadata& metadata = encoding.metadata;
  if (const auto whole =
          metadata.resolution ? metadata.resolution->rounded(1, PNG_UINT_31_MAX) : std::nullopt) {
    png_set_pHYs(file.png, file.info, (*whole)[0], (*whole)[1],
                 metadata.resolution->unit > 0 ? PNG_RESOLUTION_METER : PNG_RESOLUTION_UNKNOWN);
    metadata.resolution.reset();
  }
  for (const Block& profile : metadata.take(Block::Kind::colour_profile)) {
    file.run([&] {
      png_set_benign_errors(file.png, 1);
      png_set_iCCP(file.png, file.info, "ICC profile", PNG_COMPRESSION_TYPE_BASE,
                   reinterpret_cast<png_const_bytep>(profile.bytes.data()), profile.bytes.size());
    });
    if (png_get_valid(file.png, file.info, PNG_INFO_iCCP) == 0) metadata.dropped.insert(profile.name);
  }
  if (!encoding.no_data || shape.channels > 2) return;
  const png_color_16 key{0, 0, 0, 0, static_cast<png_uint_16>(*std::exchange(encoding.no_data, {}))};
  if (shape.channels == 1) png_set_tRNS(file.png, file.info, nullptr, 0, &key);
}

/// Each starts with its name.
std::vector<std::string> take_chunks(Metadata& metadata) {
  std::vector<std::string> chunks;
  for (const auto& [kind, start] : {std::pair{Block::Kind::png_chunk, ""sv},
                                    {Block::Kind::exif, "eXIf"sv},
                                    {Block::Kind::xmp, xmp_chunk}}) {
    for (const Block& block : metadata.take(kind)) chunks.push_back(std::string(start) + block.bytes);
  }
  return chunks;
}

}  // namespace

bool is_png(std::string_view head) { return head.starts_with("\x89PNG"); }

Image decode_png(std::string_view bytes, const ReadLimits& limits) {
  Libpng file(Libpng::Direction::read);
  png_structp png = file.png;
  png_infop info = file.info;
  file.run([&] {
    png_set_read_fn(png, &bytes, take_bytes);
    // Of the optional chunks only tRNS bears on raw counts. Most others are kept as they are.
    png_set_keep_unknown_chunks(png, PNG_HANDLE_CHUNK_IF_SAFE, nullptr, -1);
    png_set_keep_unknown_chunks(png, PNG_HANDLE_CHUNK_AS_DEFAULT,
                                reinterpret_cast<png_const_bytep>("iCCP\0pHYs"), 2);
    png_read_info(png, info);
  });

  std::optional<Palette> palette;
  if (png_get_color_type(png, info) == PNG_COLOR_TYPE_PALETTE) palette = palette_of(file);
  const int stored_channels = png_get_channels(png, info);
  const bool has_colour_key = stored_channels % 2 == 1 && png_get_valid(png, info, PNG_INFO_tRNS) != 0;
  const Shape shape{png_get_image_height(png, info), png_get_image_width(png, info),
                    palette ? palette->channels() : stored_channels + (has_colour_key ? 1 : 0)};
  const int depth = png_get_bit_depth(png, info);
  check_claimed_shape(shape, limits);
  check_bytes_present(bytes, shape.rows * shape.columns * stored_channels * depth / 8 / best_deflate_ratio);

  png_color_16p key = nullptr;
  png_get_tRNS(png, info, nullptr, nullptr, &key);
  // That is how GDAL declares no-data in a PNG file.
  const auto no_data = has_colour_key && !palette && stored_channels == 1 && depth >= 8
                           ? std::optional<double>(key->gray)
                           : std::nullopt;

  Array pixels(shape, depth == 16 ? DType::uint16 : DType::uint8);
  const std::int64_t row_bytes = shape.columns * shape.channels * size_of(pixels.dtype());
  const auto row = [&](std::int64_t y) { return static_cast<png_bytep>(pixels.data()) + y * row_bytes; };
  file.run([&] {
    (palette ? png_set_packing : png_set_expand)(png);
    png_set_swap(png);
    const int passes = png_set_interlace_handling(png);
    png_read_update_info(png, info);
    if (png_get_rowbytes(png, info) > static_cast<std::size_t>(row_bytes))
      png_error(png, "unexpected row size");
    for (int pass = 0; pass < passes; ++pass) {
      for (std::int64_t y = 0; y < shape.rows; ++y) png_read_row(png, row(y), nullptr);
    }
  });
  for (std::int64_t y = 0; palette && y < shape.rows; ++y) palette->expand(row(y), shape.columns, row(y));
  Image image{.pixels = std::move(pixels), .has_alpha = shape.channels % 2 == 0, .no_data = no_data};
  try {
    file.run([&] { png_read_end(png, info); });
  } catch (const Error&) {
    // The pixels are whole, and only metadata can follow them.
  }
  add_png_metadata(file, image);
  return image;
}

void encode_png(std::ostream& out, ConstView image, const Encoding& encoding) {
  constexpr std::array colour_types{PNG_COLOR_TYPE_GRAY, PNG_COLOR_TYPE_GRAY_ALPHA, PNG_COLOR_TYPE_RGB,
                                    PNG_COLOR_TYPE_RGB_ALPHA};
  Libpng file(Libpng::Direction::write);
  png_structp png = file.png;
  file.run([&] {
    png_set_write_fn(png, &out, put_bytes, [](png_structp) {});
    png_set_IHDR(png, file.info, image.shape.columns, image.shape.rows, image.dtype == DType::uint16 ? 16 : 8,
                 colour_types[image.shape.channels - 1], PNG_INTERLACE_NONE, PNG_COMPRESSION_TYPE_DEFAULT,
                 PNG_FILTER_TYPE_DEFAULT);
    // With libpng's defaults, compressing takes longer than all the rest of a typical job.
    png_set_filter(png, PNG_FILTER_TYPE_BASE, PNG_FILTER_SUB);
    png_set_compression_level(png, Z_BEST_SPEED);
    png_set_compression_strategy(png, Z_RLE);
  });
  set_png_metadata(file, image.shape, encoding);
  const std::vector<std::string> chunks = take_chunks(encoding.metadata);
  file.run([&] {
    png_write_info(png, file.info);
    for (const std::string& chunk : chunks) {
      const auto* const bytes = reinterpret_cast<png_const_bytep>(chunk.data());
      png_write_chunk(png, bytes, bytes + 4, chunk.size() - 4);
    }
    png_set_swap(png);
    for (std::int64_t y = 0; y < image.shape.rows; ++y) {
      png_write_row(png,
                    static_cast<png_const_bytep>(image.data) + y * image.strides.row * size_of(image.dtype));
    }
    png_write_end(png, nullptr);
  });
}

}  // namespace halokit::io
