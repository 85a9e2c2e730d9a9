#pragma once

#include <filesystem>
#include <string>

#include "piv/field_file.h"
#include "piv/pairs.h"

namespace halokit::app {

/// What the files of a run depend on, besides their frames.
struct RunSettings {
  PivOptions options;
  Pairing pairing = Pairing::disjoint;
  SequenceOptions sequence;
  std::filesystem::path mask, background;
  std::vector<io::FieldExtra> extras;
  FieldFormat format = FieldFormat::csv;

  // These follow from the frames.
  std::int64_t images = 0;
  Shape frame, grid;

  /// As the first line of a folder's record.
  [[nodiscard]] std::string line() const;
  /// Empty if that version could not make such a run.
  [[nodiscard]] std::string line_of_version_1() const;
};

}  // namespace halokit::app
