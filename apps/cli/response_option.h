#pragma once

#include <CLI/CLI.hpp>
#include <complex>
#include <filesystem>
#include <functional>
#include <optional>

#include "halokit/view.h"

namespace halokit::app {

/// `--response`, which writes a filter's gain and phase at each frequency: as a table, or as a chart.
class ResponseOption {
 public:
  void add_to(CLI::App& parser);

  /// Throws now if the file could not be written, or is one of the others.
  void check(const std::vector<std::filesystem::path>& inputs, const std::filesystem::path& output) const;

  // Both take float64. Without a rate, frequencies are in cycles a sample.
  void write_of_taps(const ConstView& taps, std::optional<double> rate) const;
  void write_of_sections(const ConstView& sections, bool zero_phase, std::optional<double> rate) const;

 private:
  /// `response(filter, frequency)` takes a fraction of the Nyquist frequency. Complex taps have negative ones
  /// too.
  void write(std::int64_t filters, bool has_negatives, std::optional<double> rate,
             const std::function<std::complex<double>(std::int64_t, double)>& response) const;

  std::filesystem::path path_;
};

}  // namespace halokit::app
