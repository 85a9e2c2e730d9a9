#pragma once

#include <filesystem>
#include <future>
#include <string>
#include <vector>

#include "piv/run_record.h"
#include "piv/run_settings.h"
#include "piv/statistics.h"

namespace halokit::app {

/// A folder with a file for each pair, their mean and RMS, and the record of what made them. A run resumes
/// from CSV files, so another format is written beside them.
class ResultFolder {
 public:
  /// `names` has one for each pair. With `resume`, pairs that a run with these settings finished are kept.
  /// Throws if two files would have one name, if the run to resume had other settings, if the folder holds
  /// results that this run would not replace, or if it is in use.
  ResultFolder(const std::filesystem::path& folder, std::vector<std::string> names, RunSettings settings,
               bool resume);

  /// Whether it resumes a run that version 1 began.
  [[nodiscard]] bool continues_version_1() const { return continues_version_1_; }

  /// The earlier result, if it is of frames with that fingerprint. It then counts as added.
  std::optional<PivField> take_finished(std::size_t pair, const std::string& fingerprint);

  /// Writes on another thread. A failure is thrown by the next call.
  void add(std::size_t pair, const std::string& fingerprint, PivField field);

  /// Writes the mean and the RMS, and says what resuming found.
  void finish();

 private:
  [[nodiscard]] std::vector<FieldFormat> formats() const;
  void refuse_leftovers() const;
  void adopt_version_1();
  void write(const std::string& name, const io::FieldTable& table, const std::string& fingerprint);

  std::filesystem::path folder_;
  std::vector<std::string> names_;
  RunSettings settings_;
  bool resume_;
  bool continues_version_1_ = false;
  RunRecord record_;
  std::int64_t kept_ = 0, unchecked_ = 0, changed_ = 0;
  FieldStatistics statistics_;
  std::future<void> writing_;
};

}  // namespace halokit::app
