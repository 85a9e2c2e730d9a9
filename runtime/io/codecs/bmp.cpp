#include <array>
#include <cstring>
#include <vector>

#include "io/codec.h"
#include "io/codecs/packed_bits.h"
#include "io/codecs/palette.h"

// Not stb_image's reader, which refuses run-length coding and pads a truncated file with black.
namespace halokit::io {
namespace {

using namespace std::string_view_literals;

enum Compression : std::uint32_t { none = 0, runs8 = 1, runs4 = 2, bit_fields = 3, alpha_bit_fields = 6 };

constexpr std::size_t file_header_size = 14;
constexpr std::uint32_t os2_header_size = 12;

template <class Value>
Value value_at(std::string_view bytes, std::size_t offset) {
  if (bytes.size() < offset + sizeof(Value)) fail("it is truncated in its BMP header");
  Value value;
  std::memcpy(&value, bytes.data() + offset, sizeof value);
  return value;
}

struct Header {
  explicit Header(std::string_view bytes)
      : data_offset(value_at<std::uint32_t>(bytes, 10)), size(value_at<std::uint32_t>(bytes, 14)) {
    if (size == os2_header_size) {
      columns = value_at<std::uint16_t>(bytes, 18);
      rows = value_at<std::uint16_t>(bytes, 20);
      bits = value_at<std::uint16_t>(bytes, 24);
    } else {
      if (size < 40) fail("broken BMP: its header has {} bytes", size);
      columns = value_at<std::int32_t>(bytes, 18);
      rows = value_at<std::int32_t>(bytes, 22);
      bits = value_at<std::uint16_t>(bytes, 28);
      compression = value_at<std::uint32_t>(bytes, 30);
      resolution = Resolution::of(value_at<std::int32_t>(bytes, 38), value_at<std::int32_t>(bytes, 42), 1);
      colours = value_at<std::uint32_t>(bytes, 46);
    }
    top_down = rows < 0;
    rows = std::abs(rows);
    const bool known =
        (compression == none && (bits == 1 || bits == 2 || bits == 4 || bits == 8 || bits == 24)) ||
        (compression == runs8 && bits == 8) || (compression == runs4 && bits == 4) ||
        ((compression == none || has_masks()) && (bits == 16 || bits == 32));
    if (!known) fail("BMP of {} bits with compression {} is not supported", bits, compression);
    if (data_offset < file_header_size + size) fail("broken BMP: its pixels start inside its header");
  }

  [[nodiscard]] bool has_masks() const {
    return compression == bit_fields || compression == alpha_bit_fields;
  }
  [[nodiscard]] bool has_runs() const { return compression == runs8 || compression == runs4; }
  [[nodiscard]] std::int64_t row_bytes() const { return (columns * bits + 31) / 32 * 4; }
  /// Counted from the top.
  [[nodiscard]] std::int64_t place_of(std::int64_t stored_row) const {
    return top_down ? stored_row : rows - 1 - stored_row;
  }

  std::size_t data_offset;
  std::uint32_t size;
  std::int64_t columns = 0;
  std::int64_t rows = 0;
  int bits = 0;
  std::uint32_t compression = none;
  std::size_t colours = 0;
  bool top_down = false;
  std::optional<Resolution> resolution;
};

Palette read_palette(std::string_view bytes, const Header& header) {
  const std::size_t start = file_header_size + header.size;
  const std::size_t entry_size = header.size == os2_header_size ? 3 : 4;
  const std::size_t most = std::size_t{1} << header.bits;
  std::vector<Palette::Colour> colours(std::min(
      {header.colours == 0 ? most : header.colours, most, (header.data_offset - start) / entry_size}));
  for (std::size_t i = 0; i < colours.size(); ++i) {
    const auto [blue, green, red] = value_at<std::array<std::uint8_t, 3>>(bytes, start + i * entry_size);
    colours[i] = {red, green, blue};
  }
  return {std::move(colours), false};
}

/// Calls `put(stored_row, column, index)` for each pixel that the runs set.
template <class Put>
void follow_runs(std::string_view data, const Header& header, const Put& put) {
  const auto take = [&](std::size_t count) {
    if (data.size() < count) fail("it is truncated in its run-length data");
    const auto* taken = reinterpret_cast<const std::uint8_t*>(data.data());
    data.remove_prefix(count);
    return taken;
  };
  enum Escape { end_of_row, end_of_image, jump };
  for (std::int64_t x = 0, y = 0; y < header.rows && (y + 1 < header.rows || x < header.columns);) {
    const std::uint8_t* code = take(2);
    if (code[0] != 0 || code[1] > jump) {
      const bool repeats = code[0] != 0;
      const int count = repeats ? code[0] : code[1];
      const std::uint8_t* values =
          repeats ? code + 1 : take(static_cast<std::size_t>(count * header.bits + 15) / 16 * 2);
      // Some writers encode the padding of a row too.
      if (x + count > header.row_bytes() * 8 / header.bits)
        fail("broken BMP: a run passes the end of its row");
      for (int i = 0; i < count; ++i, ++x) {
        if (x < header.columns)
          put(y, x, packed_value(values, repeats ? i % (8 / header.bits) : i, header.bits));
      }
    } else if (code[1] == end_of_row) {
      x = 0;
      ++y;
    } else if (code[1] == jump) {
      const std::uint8_t* distance = take(2);
      x += distance[0];
      y += distance[1];
    } else {
      return;
    }
  }
}

Image decode_indexed(std::string_view data, const Header& header, const Palette& palette) {
  Array pixels({header.rows, header.columns, palette.channels()}, DType::uint8);
  auto* indices = static_cast<std::uint8_t*>(pixels.data());
  const auto put = [&](std::int64_t y, std::int64_t x, std::uint32_t index) {
    indices[header.place_of(y) * header.columns + x] = index;
  };
  if (header.has_runs()) {
    std::memset(indices, 0, header.rows * header.columns);
    follow_runs(data, header, put);
  } else {
    for (std::int64_t y = 0; y < header.rows; ++y) {
      const auto* row = reinterpret_cast<const std::uint8_t*>(data.data()) + y * header.row_bytes();
      if (header.bits == 8) {
        std::memcpy(indices + header.place_of(y) * header.columns, row, header.columns);
      } else {
        for (std::int64_t x = 0; x < header.columns; ++x) put(y, x, packed_value(row, x, header.bits));
      }
    }
  }
  palette.expand(indices, header.rows * header.columns, indices);
  return {std::move(pixels)};
}

/// The bits of red, green, blue and any opacity. Without a mask for it, a fourth byte is only padding.
std::vector<std::uint32_t> read_masks(std::string_view bytes, const Header& header) {
  if (!header.has_masks()) {
    if (header.bits == 16) return {0x7c00, 0x3e0, 0x1f};
    return {0xff0000, 0xff00, 0xff};
  }
  std::vector<std::uint32_t> masks(header.size >= 56 || header.compression == alpha_bit_fields ? 4 : 3);
  for (std::size_t i = 0; i < masks.size(); ++i) masks[i] = value_at<std::uint32_t>(bytes, 54 + 4 * i);
  if (masks.size() == 4 && masks.back() == 0) masks.pop_back();
  for (const std::uint32_t mask : masks) {
    const int width = std::popcount(mask);
    if (width == 0 || width > 16 || std::countr_one(mask >> std::countr_zero(mask)) != width) {
      fail("broken BMP: {:#x} is not a channel's mask", mask);
    }
  }
  return masks;
}

template <class Sample>
Image decode_direct(std::string_view data, const Header& header, const std::vector<std::uint32_t>& masks) {
  const std::int64_t channels = std::ssize(masks);
  const int pixel_bytes = header.bits / 8;
  Array pixels({header.rows, header.columns, channels}, dtype_of<Sample>());
  for (std::int64_t c = 0; c < channels; ++c) {
    const int shift = std::countr_zero(masks[c]);
    const std::uint32_t top = masks[c] >> shift;
    for (std::int64_t y = 0; y < header.rows; ++y) {
      const auto* from = reinterpret_cast<const std::uint8_t*>(data.data()) + y * header.row_bytes();
      Sample* to = static_cast<Sample*>(pixels.data()) + header.place_of(y) * header.columns * channels + c;
      for (std::int64_t x = 0; x < header.columns; ++x) {
        std::uint32_t pixel = 0;
        for (int byte = 0; byte < pixel_bytes; ++byte) pixel |= std::uint32_t{*from++} << 8 * byte;
        const std::uint32_t value = pixel >> shift & top;
        to[x * channels] = top < 255 ? value * 255 / top : value;
      }
    }
  }
  return {std::move(pixels), channels == 4};
}

Image decode_pixels(std::string_view bytes, const Header& header, const ReadLimits& limits) {
  const std::string_view data = bytes.substr(std::min(header.data_offset, bytes.size()));
  const auto check_claims = [&](std::int64_t channels) {
    check_claimed_shape({header.rows, header.columns, channels}, limits);
    if (header.has_runs()) {
      constexpr int longest_run = 255;
      check_bytes_present(data, header.rows * header.columns / longest_run);
    } else {
      check_bytes_present(data,
                          (header.rows - 1) * header.row_bytes() + (header.columns * header.bits + 7) / 8);
    }
  };
  if (header.bits <= 8) {
    const Palette palette = read_palette(bytes, header);
    check_claims(palette.channels());
    return decode_indexed(data, header, palette);
  }
  const std::vector<std::uint32_t> masks = read_masks(bytes, header);
  check_claims(std::ssize(masks));
  const bool deep =
      std::any_of(masks.begin(), masks.end(), [](std::uint32_t mask) { return std::popcount(mask) > 8; });
  return deep ? decode_direct<std::uint16_t>(data, header, masks)
              : decode_direct<std::uint8_t>(data, header, masks);
}

}  // namespace

// A title can start with "BM" too, but has no zero bytes where the header's size is.
bool is_bmp(std::string_view head) {
  return head.starts_with("BM") && head.size() >= 18 && head.substr(15, 3) == "\0\0\0"sv;
}

Image decode_bmp(std::string_view bytes, const ReadLimits& limits) {
  const Header header(bytes);
  Image image = decode_pixels(bytes, header, limits);
  image.metadata = std::make_shared<Metadata>(Metadata{image.pixels.shape(), header.resolution});
  return image;
}

}  // namespace halokit::io
