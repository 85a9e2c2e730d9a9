#pragma once

#include <filesystem>
#include <optional>

#include "halokit/io.h"

namespace halokit::app {

/// The output file of a subcommand that makes an image, with its `--dtype` and `--normalize`.
struct ImageOutput {
  std::filesystem::path path;
  std::optional<DType> dtype;
  bool normalize = false;

  /// The array for a result whose own type is `natural`. Throws now if the file could not be written later.
  [[nodiscard]] Array allocate(Shape shape, DType natural, const io::Image& input) const;

  /// Writes the file, and reports clipped samples on standard error.
  void write(const Array& result, const io::Image& input) const;
};

}  // namespace halokit::app
