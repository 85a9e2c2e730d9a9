#pragma once

#include <CLI/CLI.hpp>
#include <optional>
#include <string>

#include "halokit/io.h"

namespace halokit::app {

/// `--taps`, with the `--length` and the rate that a design takes.
struct TapsOption {
  std::string text;
  std::string length;  ///< Empty, "auto" or a number.
  std::optional<double> rate;

  /// All but the rate.
  void add_to(CLI::App& parser);

  /// A row of float64 taps for each filter. It warns of a design that is too short for its job.
  [[nodiscard]] Array load(const io::ReadLimits& limits) const;
};

}  // namespace halokit::app
