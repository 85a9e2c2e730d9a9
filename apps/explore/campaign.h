#pragma once

#include <deque>

#include "core/stopwatch.h"
#include "explore/search.h"
#include "explore/trials.h"

namespace halokit::explore {

/// Makes candidates of what a search proposes, and has them built and then measured or packed.
class Campaign {
 public:
  /// Candidates are of the kind "specialized" if `specializing`. The request's log then only gives starts.
  Campaign(const Request& request, bool specializing);

  /// Searches for `budget` seconds, but tries at least `least` candidates. Prints the results.
  Trials& measure(double budget, int least);

  /// Writes the baselines and up to `most` others, or with 0 only the starts.
  void pack(int most);

  /// The next candidate, unmeasured. Nothing when the space is spent.
  std::optional<Json> next();

  /// A trial with all that building it again takes.
  [[nodiscard]] Json restored(Json trial) const;

  [[nodiscard]] const Problem& problem() const { return *problem_; }
  [[nodiscard]] const Builder& builder() const { return builder_; }

 private:
  /// Puts the default kernel there, if that stands in for a shipped one.
  void prepare_folder(const std::filesystem::path& folder) const;
  void add_baselines();
  [[nodiscard]] Json arguments_of(const Json& candidate);
  /// Builds the candidates side by side, and adds what that gives to each.
  void build(std::vector<Json>& candidates, const std::filesystem::path& folder, bool with_general,
             double seconds) const;

  const Request& request_;
  bool specializing_;
  Stopwatch stopwatch_;
  std::unique_ptr<Problem> problem_;
  Builder builder_;
  Search search_;
  std::optional<Log> guide_;
  std::deque<Json> baselines_;
  std::deque<WorkerProcess> observers_;
  WorkFolder work_;
  std::optional<Trials> trials_;
};

/// Where a candidate's kernel is in a folder.
std::string file_name_of(const Json& candidate);

}  // namespace halokit::explore
