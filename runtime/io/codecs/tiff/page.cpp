#include "io/codecs/tiff/page.h"

#include <cmath>
#include <span>

#include "core/dtypes.h"
#include "io/codec.h"
#include "io/codecs/palette.h"
#include "io/codecs/stored_samples.h"
#include "io/codecs/tiff/damage.h"
#include "io/codecs/tiff/samples.h"

namespace halokit::io {
namespace {

Image through_palette(const Libtiff& file, const Array& indices, const ReadLimits& limits) {
  Shape shape = indices.shape();
  std::array<std::uint16_t*, 3> maps{};
  if (shape.channels != 1 || (indices.dtype() != DType::uint8 && indices.dtype() != DType::uint16) ||
      TIFFGetField(file, TIFFTAG_COLORMAP, maps.data(), &maps[1], &maps[2]) == 0) {
    fail("a TIFF palette needs a colour map and one channel of at most 16 bits");
  }
  std::vector<Palette::Colour> colours(std::size_t{1} << file.tag<std::uint16_t>(TIFFTAG_BITSPERSAMPLE));
  // Entries should have 16 bits, but some writers store 8.
  const auto is_deep = [&](const std::uint16_t* map) {
    return *std::max_element(map, map + colours.size()) > 255;
  };
  const int shift = std::any_of(maps.begin(), maps.end(), is_deep) ? 8 : 0;
  for (std::size_t i = 0; i < colours.size(); ++i) {
    for (std::size_t c = 0; c < maps.size(); ++c) colours[i][c] = maps[c][i] >> shift;
  }
  const Palette palette(std::move(colours), false);
  shape.channels = palette.channels();
  check_claimed_shape(shape, limits);
  Array pixels(shape, DType::uint8);
  const auto expand = [&](const auto* from) {
    palette.expand(from, shape.rows * shape.columns, static_cast<std::uint8_t*>(pixels.data()));
  };
  if (indices.dtype() == DType::uint8) {
    expand(static_cast<const std::uint8_t*>(indices.data()));
  } else {
    expand(static_cast<const std::uint16_t*>(indices.data()));
  }
  return {std::move(pixels)};
}

/// For the colour spaces that libtiff can turn into RGB: YCbCr, CMYK and L*a*b*.
Image through_rgb(Libtiff& file, Shape shape, const ReadLimits& limits) {
  std::array<char, 1024> reason{};
  if (TIFFRGBAImageOK(file, reason.data()) == 0)
    fail("its TIFF colours are not supported: {}", reason.data());
  shape.channels = 3;
  check_claimed_shape(shape, limits);
  Array packed({shape.rows, shape.columns, 4}, DType::uint8);
  // Asking for the file's own orientation keeps the stored order.
  file.check_decoded(TIFFReadRGBAImageOriented(file, shape.columns, shape.rows,
                                               static_cast<std::uint32_t*>(packed.data()),
                                               file.tag<std::uint16_t>(TIFFTAG_ORIENTATION), 1) != 0);
  for (std::uint32_t index = 0; index < count_blocks(file); ++index) check_block_is_whole(file, index);
  return {gather(packed.data(), {"u1", shape, packed.view().strides})};
}

/// What the last channel is, as an ExtraSamples value.
int last_extra_sample(const Libtiff& file, Shape shape) {
  std::uint16_t count = 0;
  std::uint16_t* kinds = nullptr;
  TIFFGetField(file, TIFFTAG_EXTRASAMPLES, &count, &kinds);
  return count > 0 && shape.channels > 1 ? kinds[count - 1] : EXTRASAMPLE_UNSPECIFIED;
}

template <class Sample>
void undo_premultiplying(std::span<Sample> samples, std::size_t channels, double opaque) {
  for (std::size_t first = 0; first < samples.size(); first += channels) {
    const double opacity = samples[first + channels - 1];
    for (Sample& sample : samples.subspan(first, opacity > 0 ? channels - 1 : 0)) {
      const double colour = sample * opaque / opacity;
      sample = static_cast<Sample>(std::is_integral_v<Sample> ? std::clamp(std::rint(colour), 0.0, opaque)
                                                              : colour);
    }
  }
}

/// Makes the samples rise from black, with straight opacity and at least 8 bits.
Image as_counts(const Libtiff& file, Array pixels, bool white_is_zero, std::optional<double> no_data) {
  const Shape shape = pixels.shape();
  const int bits = file.tag<std::uint16_t>(TIFFTAG_BITSPERSAMPLE);
  const int format = file.tag<std::uint16_t>(TIFFTAG_SAMPLEFORMAT);
  const int extra = last_extra_sample(file, shape);
  const bool has_alpha = extra == EXTRASAMPLE_ASSOCALPHA || extra == EXTRASAMPLE_UNASSALPHA;
  const bool is_signed = format == SAMPLEFORMAT_INT;
  const double top =
      format == SAMPLEFORMAT_IEEEFP ? 1 : std::ldexp(1, std::max(bits, 8) - (is_signed ? 1 : 0)) - 1;
  visit_dtype(pixels.dtype(), [&]<class Sample>(Sample) {
    const std::span samples(static_cast<Sample*>(pixels.data()), shape.samples());
    if (bits < 8) {
      for (Sample& sample : samples) sample = static_cast<Sample>(sample * 255 / ((1 << bits) - 1));
    }
    if (extra == EXTRASAMPLE_ASSOCALPHA) undo_premultiplying(samples, shape.channels, top);
    for (std::size_t i = 0; white_is_zero && i < samples.size(); i += shape.channels) {
      samples[i] = static_cast<Sample>((is_signed ? -1 : top) - samples[i]);
    }
  });
  if (no_data && bits < 8) *no_data *= 255.0 / ((1 << bits) - 1);
  return {.pixels = std::move(pixels), .has_alpha = has_alpha, .no_data = no_data};
}

}  // namespace

Image decode_tiff_page(Libtiff& file, const ReadLimits& limits, bool holds_counts,
                       std::optional<double> no_data) {
  const Shape shape = checked_tiff_shape(file, limits);
  int colours = file.tag<std::uint16_t>(TIFFTAG_PHOTOMETRIC, PHOTOMETRIC_MINISBLACK);
  if (colours == PHOTOMETRIC_YCBCR && file.tag<std::uint16_t>(TIFFTAG_COMPRESSION) == COMPRESSION_JPEG &&
      file.tag<std::uint16_t>(TIFFTAG_PLANARCONFIG) == PLANARCONFIG_CONTIG) {
    file.check(TIFFSetField(file, TIFFTAG_JPEGCOLORMODE, JPEGCOLORMODE_RGB) != 0);
    colours = PHOTOMETRIC_RGB;
  }
  const auto samples = [&] { return read_tiff_samples(file, shape, no_data.value_or(0)); };
  switch (colours) {
    case PHOTOMETRIC_MINISWHITE:
    case PHOTOMETRIC_MINISBLACK:
    case PHOTOMETRIC_RGB:
    case PHOTOMETRIC_CFA:
      return as_counts(file, samples(), colours == PHOTOMETRIC_MINISWHITE && !holds_counts, no_data);
    case PHOTOMETRIC_PALETTE:
      return holds_counts ? Image{.pixels = samples(), .no_data = no_data}
                          : through_palette(file, samples(), limits);
    default: return through_rgb(file, shape, limits);
  }
}

}  // namespace halokit::io
