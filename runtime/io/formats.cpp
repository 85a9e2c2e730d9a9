#include "io/formats.h"

#include <strings.h>

#include <array>

namespace halokit::io {
namespace {

using namespace std::string_view_literals;

bool is_tiff(std::string_view head) {
  const std::string_view magic = head.substr(0, 4);
  return magic == "II*\0"sv || magic == "MM\0*"sv || magic == "II+\0"sv || magic == "MM\0+"sv;
}

bool is_jpeg(std::string_view head) { return head.starts_with("\xff\xd8\xff"); }

// A title can start with "BM" too, but has no zero bytes where the header's size is.
bool is_bmp(std::string_view head) {
  return head.starts_with("BM") && head.size() >= 18 && head.substr(15, 3) == "\0\0\0"sv;
}

bool is_wav(std::string_view head) {
  return head.size() >= 12 && head[0] == 'R' && head.substr(8, 4) == "WAVE";
}

bool is_zip(std::string_view head) { return head.starts_with("PK\3\4"); }

constexpr std::array input_formats{
    InputFormat{"PNG", is_png, decode_png}, InputFormat{"PNM", is_pnm, decode_pnm},
    InputFormat{"NPY", is_npy, decode_npy}, InputFormat{"TIFF", is_tiff, nullptr},
    InputFormat{"JPEG", is_jpeg, nullptr},  InputFormat{"BMP", is_bmp, nullptr},
    InputFormat{"WAV", is_wav, nullptr},    InputFormat{"ZIP (NPZ, XLSX)", is_zip, nullptr},
};

constexpr std::array output_formats{
    OutputFormat{".png", encode_png, Samples::full_depth, "1234", std::numeric_limits<std::int32_t>::max()},
    OutputFormat{".pgm", encode_pnm, Samples::up_to_maxval, "1"},
    OutputFormat{".ppm", encode_ppm, Samples::up_to_maxval, "13"},
    OutputFormat{".pnm", encode_pnm, Samples::up_to_maxval, "13"},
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

const OutputFormat* find_output_format(const std::filesystem::path& path) {
  for (const OutputFormat& format : output_formats) {
    if (strcasecmp(path.extension().c_str(), format.extension.data()) == 0) return &format;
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
