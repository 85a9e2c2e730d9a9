#pragma once

#include "explore/log.h"

namespace halokit::explore {

/// How many times as fast as the shipped kernel a finalist was, and the range in which another race would put
/// that, 19 times in 20. The interval of the mean would be narrower, but a machine drifts by more than that
/// from one search to the next.
struct Gain {
  double ratio = 1;
  double low = 1;
  double high = 1;

  /// From the times of both in each race. Student's t applies to the logarithms of their ratios.
  static Gain of(const std::vector<double>& shipped, const std::vector<double>& own);

  /// A smaller lead is not worth a kernel of one's own.
  [[nodiscard]] bool is_clear() const { return low > 1 && ratio >= 1.02; }
  [[nodiscard]] std::string describe() const;
};

/// What an exploration found. Its log must have a final with races.
struct Verdict {
  explicit Verdict(const Log& log);

  std::optional<Json> best;  ///< The fastest finalist with knobs, if any worked.
  Gain gain;
};

/// The races of a final, each in a new process, where memory and code lie elsewhere.
constexpr int final_races = 8;

/// Prints the ranking and the verdict.
void print_results(const Log& log, const std::string& title);

/// Prints the command that follows from the verdict.
void print_next_step(const Log& log, const std::string& problem_words, const std::filesystem::path& log_path);

/// A trial's kind, and those of its knobs that differ among the log's.
std::string label_of(const Json& trial, const Log& log);

/// As one word of a shell's command.
std::string shell_word(const std::string& text);

}  // namespace halokit::explore
