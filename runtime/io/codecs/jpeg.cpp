#include <array>
#include <csetjmp>
#include <cstdio>
#include <cstdlib>
#include <ostream>
#include <vector>

// These need <cstdio> first.
#include <jerror.h>
#include <jpeglib.h>

#include "io/codec.h"
#include "io/metadata/exif.h"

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
  std::string_view scans;  ///< The file from its first scan on, once the header is read.

 private:
  static void on_error(j_common_ptr common) {
    auto& self = *static_cast<Libjpeg*>(common->client_data);
    common->err->format_message(common, self.message_.data());
    std::longjmp(self.way_out_, 1);
  }

  /// Zeros in place of data decode as blocks, which leaves other bytes over. Padding leaves only itself.
  [[nodiscard]] bool has_decoded_zeros() const {
    if constexpr (std::is_same_v<State, jpeg_decompress_struct>) {
      constexpr std::array<char, 32> zeros{};
      const std::ptrdiff_t used =
          std::ssize(scans) - static_cast<std::ptrdiff_t>(state.src->bytes_in_buffer) - errors_.msg_parm.i[0];
      return scans.substr(0, std::max<std::ptrdiff_t>(used, 0)).find({zeros.data(), zeros.size()}) !=
             std::string_view::npos;
    }
    return false;
  }

  /// libjpeg only warns when it fills in for missing or damaged data.
  static void on_message(j_common_ptr common, int level) {
    const int code = common->err->msg_code;
    const bool harmless =
        (code == JWRN_EXTRANEOUS_DATA && !static_cast<Libjpeg*>(common->client_data)->has_decoded_zeros()) ||
        code == JWRN_JFIF_MAJOR || code == JWRN_BOGUS_ICC || code == JWRN_ADOBE_XFORM ||
        code == JWRN_NOT_SEQUENTIAL;
    if (level < 0 && !harmless) on_error(common);
  }

  jpeg_error_mgr errors_{};
  std::jmp_buf way_out_{};
  std::array<char, JMSG_LENGTH_MAX> message_{};
};

constexpr int app1 = JPEG_APP0 + 1, app13 = JPEG_APP0 + 13;
constexpr std::string_view exif_start = "Exif\0\0"sv, xmp_start = "http://ns.adobe.com/xap/1.0/\0"sv;
constexpr std::size_t longest_marker = 65533;

/// Returns the orientation.
int read_markers(Libjpeg<jpeg_decompress_struct>& library, Metadata& metadata) {
  jpeg_decompress_struct& file = library.state;
  metadata.resolution = Resolution::of(file.X_density, file.Y_density,
                                       file.density_unit == 1   ? inch
                                       : file.density_unit == 2 ? centimetre
                                                                : 0);
  JOCTET* profile = nullptr;
  unsigned size = 0;
  library.run([&] { jpeg_read_icc_profile(&file, &profile, &size); });
  const std::unique_ptr<JOCTET, decltype(&std::free)> owner(profile, std::free);
  if (profile != nullptr)
    metadata.blocks.push_back(profile_block({reinterpret_cast<const char*>(profile), size}));
  std::optional<int> orientation;
  for (jpeg_saved_marker_ptr marker = file.marker_list; marker != nullptr; marker = marker->next) {
    const std::string_view content(reinterpret_cast<const char*>(marker->data), marker->data_length);
    if (content.starts_with(exif_start) && !orientation) {
      orientation = add_exif(metadata, content.substr(exif_start.size()));
    } else if (content.starts_with(xmp_start)) {
      metadata.blocks.push_back(xmp_block(content.substr(xmp_start.size())));
    } else if (marker->marker == JPEG_COM) {
      metadata.blocks.push_back({Block::Kind::jpeg_marker, "text", std::string(content), {}, JPEG_COM});
    } else if (!content.starts_with("ICC_PROFILE")) {
      // Those of Photoshop and of cameras hold previews, or point to them.
      metadata.dropped.insert(
          marker->marker == app13 ? "IPTC" : fmt::format("JPEG marker APP{}", marker->marker - JPEG_APP0));
    }
  }
  return orientation.value_or(0);
}

void set_density(jpeg_compress_struct& file, Metadata& metadata) {
  for (const int code : {1, 2}) {
    const auto whole = metadata.resolution
                           ? metadata.resolution->rounded(code == 1 ? inch : centimetre, 65535)
                           : std::nullopt;
    if (!whole) continue;
    file.density_unit = metadata.resolution->unit > 0 ? code : 0;
    file.X_density = (*whole)[0];
    file.Y_density = (*whole)[1];
    metadata.resolution.reset();
  }
}

std::vector<Block> take_markers(Metadata& metadata) {
  for (Block& block : metadata.blocks) {
    if (block.kind != Block::Kind::exif && block.kind != Block::Kind::xmp) continue;
    block.bytes.insert(0, block.kind == Block::Kind::exif ? exif_start : xmp_start);
    block.kind = Block::Kind::jpeg_marker;
    block.id = app1;
  }
  constexpr std::size_t longest_profile = 255 * (longest_marker - 14);
  metadata.drop_if([](const Block& block) {
    return block.bytes.size() >
           (block.kind == Block::Kind::colour_profile ? longest_profile : longest_marker);
  });
  return metadata.take(Block::Kind::jpeg_marker);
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
    for (int marker = app1; marker <= app13; ++marker) jpeg_save_markers(&file, marker, longest_marker);
    jpeg_save_markers(&file, JPEG_COM, longest_marker);
    jpeg_read_header(&file, TRUE);
  });
  library.scans = bytes.substr(bytes.size() - file.src->bytes_in_buffer);
  Metadata metadata;
  const int orientation = read_markers(library, metadata);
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
    jpeg_finish_decompress(&file);  // Only there does it show whether the data ends as it should.
  });
  Image image{std::move(pixels)};
  attach_upright(image, std::move(metadata), orientation);
  return image;
}

void encode_jpeg(std::ostream& out, ConstView image, const Encoding& encoding) {
  const std::vector<Block> markers = take_markers(encoding.metadata);
  const std::vector<Block> profiles = encoding.metadata.take(Block::Kind::colour_profile);
  const auto data_of = [](const Block& block) { return reinterpret_cast<const JOCTET*>(block.bytes.data()); };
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
    set_density(file, encoding.metadata);
    jpeg_start_compress(&file, TRUE);
    for (const Block& marker : markers)
      jpeg_write_marker(&file, static_cast<int>(marker.id), data_of(marker), marker.bytes.size());
    for (const Block& profile : profiles)
      jpeg_write_icc_profile(&file, data_of(profile), profile.bytes.size());
    for (std::int64_t y = 0; y < image.shape.rows; ++y) {
      JSAMPLE* row = static_cast<JSAMPLE*>(const_cast<void*>(image.data)) + y * image.strides.row;
      jpeg_write_scanlines(&file, &row, 1);
    }
    jpeg_finish_compress(&file);
  });
}

}  // namespace halokit::io
