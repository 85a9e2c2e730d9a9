#pragma once

#include <string>

#include "halokit/io.h"

namespace CLI {
class App;
}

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

  /// Those of the file's pages, under the letters before yx if they are as many. Axes of one page need none.
  [[nodiscard]] std::vector<io::PageAxis> axes_of(const io::FrameFile& file) const;

  /// For work across the pages of a file: throws if there are letters, and they do not name its axes. Warns
  /// if its pages may not belong together.
  void check_pages(const io::FrameFile& file) const;

  /// For a file whose one axis is to be taken as `letter`, which is z or t. Warns if it has another name, and
  /// throws if that is likely right.
  static void check_lone_axis(const io::FrameFile& file, io::PageAxis axis, char letter);
};

/// The places of those of more than one page.
std::vector<std::size_t> long_axes(const std::vector<io::PageAxis>& axes);

/// For --axes: the letters of those axes, with a guess for any that has none, and then yx.
std::string letters_for(const std::vector<io::PageAxis>& axes);

}  // namespace halokit::app
