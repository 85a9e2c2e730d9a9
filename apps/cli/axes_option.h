#pragma once

#include <CLI/CLI.hpp>
#include <string>

#include "halokit/io.h"

namespace halokit::app {

/// `--axes` for files of images.
struct AxesOption {
  std::string letters;  ///< Empty if it was not given.

  void add_to(CLI::App& parser);

  /// For an operation whose options have up to so many `values` for the axes.
  [[nodiscard]] bool means_volumes(std::size_t values = 1) const {
    return values == 3 || (values == 1 && letters.find('z') != std::string::npos);
  }

  /// Throws if the letters contradict the file `name`, which `image` came from. Without letters, it warns if
  /// the file's axes were guessed and the guess is doubtful, or throws unless `may_guess`.
  void check(const io::Image& image, const std::string& name, bool may_guess = true) const;

  /// The first frame of a sequence, checked. In a sequence of files, the batch need not be an axis of each.
  [[nodiscard]] io::Image first_frame(const io::Frames& frames) const;
};

}  // namespace halokit::app
