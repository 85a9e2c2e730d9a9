// What the manual's C++ takes for granted.

#include <halokit/halokit.h>
#include <halokit/io.h>

#include <fstream>
#include <sstream>
#include <vector>

namespace nd = halokit::nd;

inline float* noise(std::int64_t samples) {
  auto* const values = new float[samples];
  halokit::noise(halokit::view(values, {1, samples}), {.kind = halokit::NoiseKind::uniform});
  return values;
}

inline std::string read_text(const char* path) {
  std::ostringstream content;
  content << std::ifstream(path).rdbuf();
  return content.str();
}

constexpr std::int64_t most_samples = 200 * 512 * 512, length = 100, pair_count = 2;
inline float *const pixels = noise(most_samples), *const result = new float[most_samples];
inline float *const frames = pixels, *const x = pixels, *const y = result;
inline const std::vector<std::uint8_t> photo_samples(192 * 192, 7);
inline const std::uint8_t* const photo = photo_samples.data();
inline std::uint8_t* const sharp = new std::uint8_t[photo_samples.size()];

#if defined(PAGE_smoothing) || defined(PAGE_ranks)
inline const nd::Extents shape{192, 192};
#else
inline const halokit::Shape shape{192, 192};
#endif
inline const halokit::ConstView image = halokit::view(pixels, {192, 192});
inline const halokit::ConstView a = image, b = image, c = image, d = image, frame = image;
inline const halokit::ConstView pattern = halokit::crop_view(image, 80, 80, 31, 31), kernel = pattern;
inline const std::vector<halokit::ConstView> templates{pattern};
inline const std::vector<halokit::Point> targets{{15, 15}};
inline const halokit::Array taps = halokit::fir_taps({.cutoff = 40, .rate = 1000});
inline halokit::Array larger({384, 384}, halokit::DType::float32);
inline const halokit::PivOptions options;
inline const std::string text = read_text("unsharp.hkp");

#ifdef PAGE_fir
inline float *const block = pixels, *const out = result;
#else
inline const halokit::View out = halokit::view(result, {192, 192});
#endif
