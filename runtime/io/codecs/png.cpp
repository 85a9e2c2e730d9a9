#include <png.h>
#include <zlib.h>

#include <array>
#include <csetjmp>
#include <cstdio>
#include <ostream>

#include "io/codec.h"
#include "io/codecs/palette.h"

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

}  // namespace

bool is_png(std::string_view head) { return head.starts_with("\x89PNG"); }

Image decode_png(std::string_view bytes, const ReadLimits& limits) {
  Libpng file(Libpng::Direction::read);
  png_structp png = file.png;
  png_infop info = file.info;
  file.run([&] {
    png_set_read_fn(png, &bytes, take_bytes);
    // Skips gamma, profiles and text: of the optional chunks only tRNS bears on raw counts.
    png_set_keep_unknown_chunks(png, PNG_HANDLE_CHUNK_NEVER, nullptr, -1);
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
  return {std::move(pixels), shape.channels % 2 == 0};
}

void encode_png(std::ostream& out, ConstView image, const Encoding& /*encoding*/) {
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
    png_write_info(png, file.info);
    png_set_swap(png);
    for (std::int64_t y = 0; y < image.shape.rows; ++y) {
      png_write_row(png,
                    static_cast<png_const_bytep>(image.data) + y * image.strides.row * size_of(image.dtype));
    }
    png_write_end(png, nullptr);
  });
}

}  // namespace halokit::io
