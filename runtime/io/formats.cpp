#include "io/formats.h"

#include <strings.h>

#include <array>
#include <cstring>

namespace halokit::io {
namespace {

bool is_wav(std::string_view head) {
  return head.size() >= 12 && (head.starts_with("RIF") || head.starts_with("RF64")) &&
         head.substr(8, 4) == "WAVE";
}

bool is_zip(std::string_view head) { return head.starts_with("PK\3\4"); }

constexpr std::array input_formats{
    InputFormat{"PNG", is_png, decode_png, ".png "},
    InputFormat{"PNM", is_pnm, decode_pnm, ".pbm .pgm .ppm .pnm "},
    InputFormat{"NPY", is_npy, decode_npy, ".npy ", open_npy},
    InputFormat{"TIFF", is_tiff, decode_tiff, ".tif .tiff ", open_tiff},
    InputFormat{"JPEG", is_jpeg, decode_jpeg, ".jpg .jpeg "},
    InputFormat{"BMP", is_bmp, decode_bmp, ".bmp "},
    InputFormat{"WAV", is_wav, nullptr},
    InputFormat{"ZIP (NPZ, XLSX)", is_zip, nullptr},
};

constexpr int longest_jpeg_side = 65500;

constexpr std::array output_formats{
    OutputFormat{".png", encode_png, Samples::full_depth, "1234", std::numeric_limits<std::int32_t>::max()},
    OutputFormat{".pgm", encode_pnm, Samples::up_to_maxval, "1"},
    OutputFormat{".ppm", encode_ppm, Samples::up_to_maxval, "13"},
    OutputFormat{".pnm", encode_pnm, Samples::up_to_maxval, "13"},
    OutputFormat{".jpg", encode_jpeg, Samples::eight_bits, "13", longest_jpeg_side},
    OutputFormat{".jpeg", encode_jpeg, Samples::eight_bits, "13", longest_jpeg_side},
    OutputFormat{".tif", nullptr, Samples::as_they_are, "", std::numeric_limits<std::uint32_t>::max()},
    OutputFormat{".tiff", nullptr, Samples::as_they_are, "", std::numeric_limits<std::uint32_t>::max()},
    OutputFormat{".npy", encode_npy, Samples::as_they_are, ""},
    OutputFormat{".csv", encode_csv, Samples::as_they_are, "1"},
    OutputFormat{".txt", encode_txt, Samples::as_they_are, "1"},
};

}  // namespace

const InputFormat* find_input_format(std::string_view head) {
  for (const InputFormat& format : input_formats) {
    if (format.recognises(head)) return &format;
  }
  return nullptr;
}

bool has_extension(const std::filesystem::path& path, std::string_view extension) {
  return strcasecmp(path.extension().c_str(), std::string(extension).c_str()) == 0;
}

bool has_image_extension(const std::filesystem::path& path) {
  const std::string wanted = path.extension().string() + ' ';
  return path.has_extension() &&
         std::any_of(input_formats.begin(), input_formats.end(), [&](const InputFormat& format) {
           return format.decode != nullptr && strcasestr(format.extensions.data(), wanted.c_str()) != nullptr;
         });
}

const OutputFormat* find_output_format(const std::filesystem::path& path) {
  for (const OutputFormat& format : output_formats) {
    if (has_extension(path, format.extension)) return &format;
  }
  return nullptr;
}

std::string list_output_extensions() {
  std::string list;
  for (const OutputFormat& format : output_formats)
    list.append(list.empty() ? "" : ", ").append(format.extension);
  return list;
}

}  // namespace halokit::io
