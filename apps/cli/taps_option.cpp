#include "taps_option.h"

#include "core/fail.h"
#include "core/views.h"
#include "files/notes.h"
#include "flags.h"
#include "halokit/copy.h"
#include "halokit/fir.h"
#include "ops/signal/design.h"
#include "signal_input.h"

namespace halokit::app {
namespace {

Array design_taps(const TapsOption& option) {
  FirDesign design = parse_band(option.text, {}, option.rate.value_or(0));
  if (!option.rate) fail("taps '{}' need the signal's rate: give --rate", option.text);
  if (option.length == "auto") return fir_taps(option.text, *option.rate);
  if (!option.length.empty()) design.length = std::stoll(option.length, nullptr, 0);
  Array taps = fir_taps(design);
  const double reached = attenuation_reached(design, taps);
  if (reached >= wanted_attenuation - 3) return taps;
  std::string advice;
  try {
    advice =
        fmt::format("{} dB needs --length auto, which is {}", wanted_attenuation, sufficient_length(design));
  } catch (const Error& error) {
    advice = error.what();
  }
  warn(fmt::format("with {} taps, {} takes its stop band down by only {:.1f} dB; {}", design.length,
                   option.text, std::max(reached, 0.0), advice));
  return taps;
}

Array read_taps(const TapsOption& option, const io::ReadLimits& limits) {
  if (!option.length.empty())
    fail("--length is for designed taps, but these come from the file '{}'", option.text);
  SignalInput file(option.text, limits, {}, {}, SignalInput::Text::numbers);
  if (const io::WavFormat* const wav = file.wav();
      wav != nullptr && option.rate && static_cast<double>(wav->rate) != *option.rate) {
    fail("the taps in '{}' are at {} Hz, but the signal is at {} Hz", option.text, wav->rate, *option.rate);
  }
  ConstView rows = file.wav() != nullptr ? file.hold_whole() : file.array().pixels.view();
  if (rows.shape.columns == 1) rows = transposed(rows);
  Array taps(rows.shape, DType::float64);
  copy(rows, taps.view());
  return taps;
}

}  // namespace

void TapsOption::add_to(CLI::App& parser) {
  parser
      .add_option("--taps", text,
                  "A text, NPY or WAV file, or: lowpass:HZ, highpass:HZ, bandpass:LO,HI, bandstop:LO,HI")
      ->required();
  parser
      .add_option("--length", length,
                  "The number of designed taps, or auto for enough to reach 50 dB (default: 129)")
      ->check(CLI::IsMember({"auto"}) | CLI::TypeValidator<std::int64_t>())
      ->type_name("N|auto");
}

Array TapsOption::load(const io::ReadLimits& limits) const {
  if (names_band(text)) return design_taps(*this);
  if (text.find('/') == std::string::npos && !std::filesystem::exists(text)) {
    fail("taps '{}' are neither a file nor lowpass:HZ, highpass:HZ, bandpass:LO,HI or bandstop:LO,HI", text);
  }
  return read_taps(*this, limits);
}

}  // namespace halokit::app
