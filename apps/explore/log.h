#pragma once

#include <filesystem>
#include <optional>

#include "explore/problem.h"
#include "halokit/io.h"

namespace halokit::explore {

/// An exploration as JSON Lines: a header, and then a record for each trial and each final.
class Log {
 public:
  /// Throws unless the file is a log. A last line that was cut short is left out.
  static Log read(const std::filesystem::path& path);

  /// Takes up the file's records if it has the same header, and refuses another. An empty path keeps no file.
  Log(const std::filesystem::path& path, Json header);

  [[nodiscard]] const Json& header() const { return header_; }
  [[nodiscard]] const std::vector<Json>& trials() const { return trials_; }

  void add_trial(Json trial);
  /// Each result has the `kind` and `knobs` of a trial, its times in the `races`, and their geometric mean in
  /// `seconds`.
  void add_final(const Json& results);

  /// The trial of the same kind and knobs, or null.
  [[nodiscard]] const Json* find(const Json& candidate) const;

  /// The trials that were right, best first: the last final's with their new times, and then the others.
  [[nodiscard]] std::vector<Json> ranked(bool by_final = true) const;

  /// The time of the shipped variants, as `ranked` gives it.
  [[nodiscard]] double shipped_seconds() const;

 private:
  Log() = default;
  void write(const Json& record);

  Json header_;
  std::vector<Json> trials_;
  Json final_ = Json::array();
  std::unique_ptr<io::RowWriter> file_;
};

/// One line of ASCII, with no line feed. Bytes of a message that are not UTF-8 are replaced.
std::string line_of(const Json& record);

/// Whether a trial ran the shipped schedule with knobs of its own.
inline bool has_knobs(const Json& trial) {
  return trial.at("kind") == "knobs" || trial.at("kind") == "specialized";
}

}  // namespace halokit::explore
