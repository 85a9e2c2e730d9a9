#pragma once

#include <filesystem>
#include <map>
#include <optional>
#include <string>

#include "halokit/io.h"

namespace halokit::app {

/// A folder's settings.txt: a line of settings, and then lines of a fingerprint and a file's quoted name, of
/// which the last for a file counts. It keeps other runs out of the folder while it lives.
class RunRecord {
 public:
  /// Reads what is there. Throws if another run has the folder.
  explicit RunRecord(const std::filesystem::path& folder);
  RunRecord(const RunRecord&) = delete;
  RunRecord& operator=(const RunRecord&) = delete;
  ~RunRecord();

  [[nodiscard]] const std::filesystem::path& path() const { return path_; }

  /// Replaces the file with those settings and `fingerprints`.
  void begin(const std::string& settings);
  /// Adds a line, and leaves `fingerprints` as they are.
  void add(const std::string& file, const std::string& fingerprint);

  std::string earlier_settings;                     ///< Empty if there was no record.
  std::map<std::string, std::string> fingerprints;  ///< Of the frames that each file was made from.

 private:
  std::filesystem::path path_;
  int lock_;
  std::optional<io::RowWriter> lines_;
};

}  // namespace halokit::app
