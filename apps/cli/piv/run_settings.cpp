#include "piv/run_settings.h"

#include <fmt/ranges.h>

#include "core/views.h"

namespace halokit::app {
namespace {

std::string first_settings(const RunSettings& run) {
  const PivOptions& options = run.options;
  std::string windows;
  for (const Shape& window : options.windows) windows += (windows.empty() ? "" : ",") + describe(window);
  return fmt::format(
      "frames {}; pairs {}; windows {}; step {}x{}; mask {:?}; background {:?}{}; y {}; scale {}; dt {}",
      describe(run.frame), halokit::name_of(run.pairing), windows, options.step.x, options.step.y,
      run.mask.filename().string(), run.background.filename().string(),
      run.background == "min" ? fmt::format(" of {}", run.images) : "", options.y_up ? "up" : "down",
      options.scale, options.dt);
}

/// Those that version 1 did not have.
std::string later_settings(const RunSettings& run) {
  const PivOptions& options = run.options;
  const auto text = [](const auto& given) { return given ? fmt::format("{}", *given) : "-"; };
  std::string columns;
  for (const io::FieldExtra extra : run.extras) columns += fmt::format(" {}", halokit::name_of(extra));
  return fmt::format(
      "axes {:?}; channel {}; slice {}; taper {}; highpass {}; cap {}; quality {}; correlation {}; "
      "residual {}; limits {}; second peak {}; from first {}; dense {}; columns{}",
      run.sequence.axes.letters, text(run.sequence.channel), text(run.sequence.slice), text(options.taper),
      text(options.highpass), text(options.cap), options.min_quality, options.min_correlation,
      options.max_residual, text(options.limits), options.second_peak, options.from_first,
      text(options.dense ? std::optional(options.dense_sigma) : std::nullopt), columns);
}

}  // namespace

std::string RunSettings::line() const {
  const auto fingerprint = [](const auto& image) { return image ? fingerprint_of(*image) : "-"; };
  return fmt::format("version 2; {}; {}; mask samples {}; background samples {}", first_settings(*this),
                     later_settings(*this), fingerprint(options.mask), fingerprint(options.background));
}

std::string RunSettings::line_of_version_1() const {
  return later_settings(*this) == later_settings({}) ? "version 1; " + first_settings(*this) : "";
}

}  // namespace halokit::app
