#include <array>
#include <csetjmp>
#include <cstdio>
#include <ostream>
#include <vector>

// These need <cstdio> first.
#include <jerror.h>
#include <jpeglib.h>

#include "io/codec.h"
#include "io/codecs/orientation.h"

namespace halokit::io {
namespace {

using namespace std::string_view_literals;

/// Owns libjpeg's state and turns its errors into exceptions.
template <class State>
class Libjpeg {
 public:
  Libjpeg() {
    state.err = jpeg_std_error(&errors_);
    state.client_data = this;
    errors_.error_exit = on_error;
    errors_.emit_message = on_message;
  }
  Libjpeg(const Libjpeg&) = delete;
  Libjpeg& operator=(const Libjpeg&) = delete;
  ~Libjpeg() { jpeg_destroy(reinterpret_cast<j_common_ptr>(&state)); }

  /// Every libjpeg call that can fail goes in `calls`, which must hold no object with a destructor.
  template <class Calls>
  void run(const Calls& calls) {
    if (setjmp(way_out_) != 0) {
      if (errors_.msg_code == JERR_OUT_OF_MEMORY) throw std::bad_alloc();
      fail("broken or unsupported JPEG: {}", message_.data());
    }
    calls();
  }

  State state{};

 private:
  static void on_error(j_common_ptr common) {
    auto& self = *static_cast<Libjpeg*>(common->client_data);
    common->err->format_message(common, self.message_.data());
    std::longjmp(self.way_out_, 1);
  }

  /// libjpeg only warns when it fills in for missing or damaged data.
  static void on_message(j_common_ptr common, int level) {
    const int code = common->err->msg_code;
    const bool harmless = code == JWRN_EXTRANEOUS_DATA || code == JWRN_JFIF_MAJOR ||
                          code == JWRN_ADOBE_XFORM || code == JWRN_NOT_SEQUENTIAL;
    if (level < 0 && !harmless) on_error(common);
  }

  jpeg_error_mgr errors_{};
  std::jmp_buf way_out_{};
  std::array<char, JMSG_LENGTH_MAX> message_{};
};

/// The Orientation tag of an Exif block, or 0. The block is laid out as a TIFF file.
int orientation_in(std::string_view exif) {
  const auto number_at = [&](std::size_t offset, std::size_t size) {
    std::size_t value = 0;
    for (std::size_t i = 0; i < size && offset + size <= exif.size(); ++i) {
      value = value << 8 | static_cast<std::uint8_t>(exif[offset + (exif[0] == 'M' ? i : size - 1 - i)]);
    }
    return value;
  };
  constexpr std::size_t orientation_tag = 0x112;
  constexpr std::size_t entry_size = 12;
  const std::size_t directory = number_at(4, 4);
  for (std::size_t i = 0, count = number_at(directory, 2); i < count; ++i) {
    const std::size_t entry = directory + 2 + i * entry_size;
    if (number_at(entry, 2) == orientation_tag) return static_cast<int>(number_at(entry + 8, 2));
  }
  return 0;
}

int orientation_of(const jpeg_decompress_struct& file) {
  constexpr std::string_view signature = "Exif\0\0"sv;
  for (jpeg_saved_marker_ptr marker = file.marker_list; marker != nullptr; marker = marker->next) {
    const std::string_view content(reinterpret_cast<const char*>(marker->data), marker->data_length);
    if (content.starts_with(signature)) return orientation_in(content.substr(signature.size()));
  }
  return 0;
}

/// Adobe's programs store how much paper each ink leaves, and others how much it covers.
void inks_to_rgb(const std::vector<JSAMPLE>& inks, bool adobe, JSAMPLE* rgb) {
  const auto paper = [&](std::size_t i) { return adobe ? inks[i] : 255 - inks[i]; };
  for (std::size_t first = 0; first < inks.size(); first += 4) {
    for (std::size_t c = 0; c < 3; ++c) *rgb++ = (paper(first + c) * paper(first + 3) + 127) / 255;
  }
}

class StreamDestination : public jpeg_destination_mgr {
 public:
  explicit StreamDestination(std::ostream& out) : jpeg_destination_mgr{}, out_(out) {
    init_destination = [](j_compress_ptr file) { flush(file, 0); };
    term_destination = [](j_compress_ptr file) { flush(file, buffer_size - file->dest->free_in_buffer); };
    empty_output_buffer = [](j_compress_ptr file) -> boolean {
      flush(file, buffer_size);
      return TRUE;
    };
  }

 private:
  static constexpr std::size_t buffer_size = 16384;

  static void flush(j_compress_ptr file, std::size_t count) {
    auto& self = *static_cast<StreamDestination*>(file->dest);
    self.out_.write(reinterpret_cast<const char*>(self.buffer_.data()), static_cast<std::streamsize>(count));
    self.next_output_byte = self.buffer_.data();
    self.free_in_buffer = buffer_size;
  }

  std::ostream& out_;
  std::array<JOCTET, buffer_size> buffer_{};
};

}  // namespace

bool is_jpeg(std::string_view head) { return head.starts_with("\xff\xd8\xff"); }

Image decode_jpeg(std::string_view bytes, const ReadLimits& limits) {
  Libjpeg<jpeg_decompress_struct> library;
  jpeg_decompress_struct& file = library.state;
  library.run([&] {
    jpeg_create_decompress(&file);
    jpeg_mem_src(&file, reinterpret_cast<const unsigned char*>(bytes.data()), bytes.size());
    jpeg_save_markers(&file, JPEG_APP0 + 1, 0xffff);
    jpeg_read_header(&file, TRUE);
  });
  const bool inked = file.out_color_space == JCS_CMYK;
  const Shape shape{file.image_height, file.image_width, inked ? 3 : file.num_components};
  check_claimed_shape(shape, limits);
  // With Huffman codes, each block of 64 pixels takes a bit at least.
  if (file.arith_code == FALSE) check_bytes_present(bytes, shape.rows * shape.columns / 64 / 8);

  Array pixels(shape, DType::uint8);
  std::vector<JSAMPLE> inks(inked ? shape.columns * 4 : 0);
  library.run([&] {
    jpeg_start_decompress(&file);
    for (std::int64_t y = 0; y < shape.rows; ++y) {
      JSAMPLE* row = static_cast<JSAMPLE*>(pixels.data()) + y * shape.columns * shape.channels;
      JSAMPLE* decoded = inked ? inks.data() : row;
      jpeg_read_scanlines(&file, &decoded, 1);
      if (inked) inks_to_rgb(inks, file.saw_Adobe_marker != FALSE, row);
    }
  });
  return {upright(std::move(pixels), orientation_of(file))};
}

void encode_jpeg(std::ostream& out, ConstView image, const Encoding& /*encoding*/) {
  StreamDestination destination(out);
  Libjpeg<jpeg_compress_struct> library;
  jpeg_compress_struct& file = library.state;
  library.run([&] {
    jpeg_create_compress(&file);
    file.dest = &destination;
    file.image_width = image.shape.columns;
    file.image_height = image.shape.rows;
    file.input_components = static_cast<int>(image.shape.channels);
    file.in_color_space = image.shape.channels == 1 ? JCS_GRAYSCALE : JCS_RGB;
    jpeg_set_defaults(&file);
    jpeg_set_quality(&file, 95, TRUE);
    file.comp_info[0].h_samp_factor = file.comp_info[0].v_samp_factor = 1;  // Colour at full resolution.
    jpeg_start_compress(&file, TRUE);
    for (std::int64_t y = 0; y < image.shape.rows; ++y) {
      JSAMPLE* row = static_cast<JSAMPLE*>(const_cast<void*>(image.data)) + y * image.strides.row;
      jpeg_write_scanlines(&file, &row, 1);
    }
    jpeg_finish_compress(&file);
  });
}

}  // namespace halokit::io
