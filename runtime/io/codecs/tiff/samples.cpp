#include "io/codecs/tiff/samples.h"

#include <cstring>

#include "core/dtypes.h"
#include "io/codec.h"
#include "io/codecs/packed_bits.h"
#include "io/codecs/stored_samples.h"
#include "io/codecs/tiff/damage.h"

namespace halokit::io {
namespace {

/// The most that a compression can shrink data, or 0 if it has no bound.
int best_ratio(int compression) {
  switch (compression) {
    case COMPRESSION_NONE: return 1;
    case COMPRESSION_PACKBITS: return 64;
    case COMPRESSION_DEFLATE:
    case COMPRESSION_ADOBE_DEFLATE: return best_deflate_ratio;
    case COMPRESSION_LZW: return 4096;
    case COMPRESSION_JPEG:
    case COMPRESSION_LZMA:
    case COMPRESSION_ZSTD: return 65536;
    default: return 0;
  }
}

/// The shape of a tile or a whole strip.
Shape block_shape(const Libtiff& file, Shape image) {
  const bool planar = file.tag<std::uint16_t>(TIFFTAG_PLANARCONFIG) == PLANARCONFIG_SEPARATE;
  const std::int64_t channels = planar ? 1 : image.channels;
  if (TIFFIsTiled(file) != 0) {
    return {file.tag<std::uint32_t>(TIFFTAG_TILELENGTH), file.tag<std::uint32_t>(TIFFTAG_TILEWIDTH),
            channels};
  }
  return {std::min<std::int64_t>(file.tag<std::uint32_t>(TIFFTAG_ROWSPERSTRIP), image.rows), image.columns,
          channels};
}

/// NumPy's code for the narrowest type that holds a sample.
std::string stored_type(int format, int bits) {
  const unsigned bytes = std::bit_ceil(static_cast<unsigned>(bits + 7) / 8);
  const bool whole = bits == 8 || bits == 16 || bits == 32 || bits == 64;
  if ((format == SAMPLEFORMAT_UINT || format == SAMPLEFORMAT_VOID) && (whole || bits < 32))
    return fmt::format("u{}", bytes);
  if (format == SAMPLEFORMAT_INT && whole) return fmt::format("i{}", bytes);
  if (format == SAMPLEFORMAT_IEEEFP && whole && bits > 8) return fmt::format("f{}", bytes);
  if (format > SAMPLEFORMAT_VOID) fail("its samples are complex; save real ones");
  fail("TIFF samples of {} bits in format {} are not supported", bits, format);
}

/// Copies `count` samples of `bits` each to every `step`th slot of `slot_bytes`.
void unpack(const std::uint8_t* from, std::int64_t count, int bits, std::uint8_t* to, std::int64_t slot_bytes,
            std::int64_t step) {
  if (bits == slot_bytes * 8 && step == 1) {
    std::memcpy(to, from, count * slot_bytes);
    return;
  }
  for (std::int64_t i = 0; i < count; ++i, to += step * slot_bytes) {
    std::uint64_t value = 0;
    if (bits % 8 == 0) {
      std::memcpy(&value, from + i * (bits / 8),
                  bits / 8);  // libtiff has put whole bytes in the host's order.
    } else {
      value = packed_value(from, i, bits);
    }
    std::memcpy(to, &value, slot_bytes);
  }
}

bool is_left_out(const Libtiff& file, std::uint32_t index) {
  return TIFFGetStrileOffset(file, index) == 0 && TIFFGetStrileByteCount(file, index) == 0;
}

/// A strip or a tile, within its image.
struct Region {
  std::int64_t top, left, channel;
  Shape shape;
};

void fill_region(const View& image, const Region& region, double value) {
  visit_dtype(image.dtype, [&]<class Sample>(Sample) {
    const auto sample = static_cast<Sample>(as_sample(value, image.dtype));
    for (std::int64_t y = region.top; y < region.top + region.shape.rows; ++y) {
      for (std::int64_t x = region.left; x < region.left + region.shape.columns; ++x) {
        std::fill_n(static_cast<Sample*>(image.data) + y * image.strides.row + x * image.strides.column +
                        region.channel,
                    region.shape.channels, sample);
      }
    }
  });
}

/// Decodes every strip or tile into `slots`, which is dense and interleaved. Returns those that are left out.
std::vector<Region> read_blocks(Libtiff& file, Shape shape, int bits, std::uint8_t* slots,
                                std::int64_t slot_bytes) {
  const Shape block = block_shape(file, shape);
  const bool tiled = TIFFIsTiled(file) != 0;
  const bool in_place = !tiled && block.channels == shape.channels && bits == slot_bytes * 8;
  const std::int64_t row_bytes = (block.columns * block.channels * bits + 7) / 8;
  Array buffer({in_place ? 0 : block.rows, row_bytes}, DType::uint8);
  std::vector<Region> left_out;
  std::uint32_t index = 0;
  for (std::int64_t c = 0; c < shape.channels; c += block.channels) {
    for (std::int64_t y = 0; y < shape.rows; y += block.rows) {
      for (std::int64_t x = 0; x < shape.columns; x += block.columns, ++index) {
        const auto slot = [&](std::int64_t row) {
          return slots + (((y + row) * shape.columns + x) * shape.channels + c) * slot_bytes;
        };
        const std::int64_t rows = std::min(block.rows, shape.rows - y);
        const std::int64_t columns = std::min(block.columns, shape.columns - x);
        if (is_left_out(file, index)) {
          left_out.push_back({y, x, c, {rows, columns, block.channels}});
          continue;
        }
        const std::int64_t size = (tiled ? block.rows : rows) * row_bytes;
        auto* decoded = in_place ? slot(0) : static_cast<std::uint8_t*>(buffer.data());
        // libtiff would take the file's header for an absent block of plain samples.
        if (TIFFGetStrileOffset(file, index) == 0) fail("broken TIFF: strip or tile {} is missing", index);
        file.check_decoded((tiled ? TIFFReadEncodedTile : TIFFReadEncodedStrip)(file, index, decoded, size) ==
                           size);
        check_block_is_whole(file, index, {decoded, decoded + size});
        for (std::int64_t row = 0; !in_place && row < rows; ++row) {
          unpack(decoded + row * row_bytes, columns * block.channels, bits, slot(row), slot_bytes,
                 shape.channels / block.channels);
        }
      }
    }
  }
  return left_out;
}

}  // namespace

Shape checked_tiff_shape(const Libtiff& file, const ReadLimits& limits) {
  const Shape shape{file.tag<std::uint32_t>(TIFFTAG_IMAGELENGTH), file.tag<std::uint32_t>(TIFFTAG_IMAGEWIDTH),
                    file.tag<std::uint16_t>(TIFFTAG_SAMPLESPERPIXEL)};
  const Shape block = block_shape(file, shape);
  check_claimed_shape(shape, limits);
  check_claimed_shape(block, limits);
  if (file.tag<std::uint32_t>(TIFFTAG_IMAGEDEPTH) > 1) fail("it is a volume; save its slices as pages");
  const int bits = file.tag<std::uint16_t>(TIFFTAG_BITSPERSAMPLE);
  if (bits < 1 || bits > 64) fail("TIFF samples of {} bits are not supported", bits);
  const auto compression = file.tag<std::uint16_t>(TIFFTAG_COMPRESSION);
  if (TIFFIsCODECConfigured(compression) == 0) fail("TIFF compression {} is not supported", compression);
  if (const int ratio = best_ratio(compression); ratio > 0) {
    // Subsampling can leave little more than the luma.
    const bool subsampled = file.tag<std::uint16_t>(TIFFTAG_PHOTOMETRIC) == PHOTOMETRIC_YCBCR;
    std::int64_t samples = std::max(shape.samples(), block.samples());
    for (std::uint32_t index = 0, blocks = count_blocks(file); index < blocks && samples > 0; ++index)
      samples -= is_left_out(file, index) ? block.samples() : 0;
    check_bytes_present(file.bytes(), samples / (subsampled ? 3 : 1) * bits / 8 / ratio);
  }
  return shape;
}

Array read_tiff_samples(Libtiff& file, Shape shape, double absent) {
  const int bits = file.tag<std::uint16_t>(TIFFTAG_BITSPERSAMPLE);
  const std::string type = stored_type(file.tag<std::uint16_t>(TIFFTAG_SAMPLEFORMAT), bits);
  const std::int64_t slot_bytes = size_of_stored(type);
  constexpr std::array dtypes{DType::uint8, DType::uint16, DType::int16, DType::float32, DType::float64};
  const auto* const own = std::ranges::find(dtypes, type, stored_type_of);
  Array samples = own != dtypes.end()
                      ? Array(shape, *own)
                      : Array({shape.rows, shape.columns, shape.channels * slot_bytes}, DType::uint8);
  const std::vector<Region> left_out =
      read_blocks(file, shape, bits, static_cast<std::uint8_t*>(samples.data()), slot_bytes);
  if (own == dtypes.end()) samples = gather(samples.data(), {type, shape, dense_strides(shape)});
  for (const Region& region : left_out) fill_region(samples.view(), region, absent);
  return samples;
}

}  // namespace halokit::io
