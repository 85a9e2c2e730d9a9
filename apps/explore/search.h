#pragma once

#include <optional>
#include <random>
#include <set>

#include "explore/builder.h"

namespace halokit::explore {

/// An older log lacks the newer knobs, which get their usual values.
template <class Ranges>
Knobs with_newer_knobs(Knobs knobs, const Ranges& ranges) {
  for (const auto& [name, range] : ranges) knobs.try_emplace(name, range.usual);
  return knobs;
}

/// Proposes knobs, each once: first the starts, then all of a small space in a seeded order, or else small
/// changes to the best so far.
class Search {
 public:
  /// If the request lists knobs, those lists are the space, and other knobs stay as they ship. Otherwise it
  /// only fixes knobs. If it has `coefficients`, knobs are such that those can be compiled in.
  Search(const Problem& problem, const KnobRanges& ranges, const Request& request);

  /// Makes these knobs the next proposal.
  void start_from(Knobs knobs);
  void exclude(const Knobs& knobs) { proposed_.insert(with_newer_knobs(knobs, ranges_)); }

  /// `ranked` holds the knobs that were measured, best first. Nothing when the space is spent.
  std::optional<Knobs> next(const std::vector<Knobs>& ranked);

  /// Whether proposals are still the starts.
  [[nodiscard]] bool has_starts() const { return !starts_.empty(); }

 private:
  /// Completes the knobs, and says whether they are legal and new.
  bool admit(Knobs& knobs);
  Knobs changed(Knobs knobs, int changes);

  const Problem& problem_;
  Target target_;
  bool coefficients_;
  std::map<std::string, KnobRange> ranges_;
  Knobs fixed_;
  Space space_;
  Knobs base_;
  std::vector<Knobs> starts_;  ///< Taken from the back, as are the next.
  std::optional<std::vector<Knobs>> grid_;
  std::set<Knobs> proposed_;
  std::mt19937 random_;
};

}  // namespace halokit::explore
