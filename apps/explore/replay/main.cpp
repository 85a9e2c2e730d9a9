// halokit-replay LOG: how soon the search comes near the best, on an exploration that listed the whole space.

#include <algorithm>

#include "explore/log.h"
#include "explore/search.h"

namespace halokit::explore {
namespace {

constexpr int seeds = 200;
constexpr double near = 1.05;

using Times = std::map<Knobs, double>;

/// The trials until one is that fast.
int trials_until(double goal, const Times& times, Search search) {
  std::vector<Knobs> ranked;
  int trials = 0;
  while (const std::optional<Knobs> knobs = search.next(ranked)) {
    ++trials;
    // It failed, or it is a shipped variant that lies between the listed values.
    if (!times.contains(*knobs)) continue;
    if (times.at(*knobs) <= goal) break;
    ranked.insert(std::ranges::upper_bound(ranked, times.at(*knobs), {},
                                           [&](const Knobs& other) { return times.at(other); }),
                  *knobs);
  }
  return trials;
}

void replay(const Log& log) {
  const auto problem = Problem::from(log.header().at("problem"));
  const auto target = value_named<Target>(log.header().value("target", ""), "the target");
  const KnobRanges ranges = knobs_of(problem->algorithm());
  Times times;
  for (const Json& trial : log.ranked(false)) {
    if (has_knobs(trial)) times[with_newer_knobs(trial.at("knobs"), ranges)] = trial.at("seconds");
  }
  if (times.empty()) fail("the log has no times");
  const double goal = near * std::ranges::min_element(times, {}, &Times::value_type::second)->second;
  fmt::print("{} points, of which {} are within 5% of the best\n", times.size(),
             std::ranges::count_if(times, [&](const auto& point) { return point.second <= goal; }));
  const auto report = [&](const char* label, const Space& listed, bool starts_anywhere) {
    Request request;
    request.target = target;
    request.knobs = listed;
    std::vector<int> trials;
    for (; request.seed <= seeds; ++request.seed) {
      Search search(*problem, ranges, request);
      if (starts_anywhere) {
        while (search.has_starts()) search.next({});
        search.start_from(std::next(times.begin(), request.seed % std::ssize(times))->first);
      }
      trials.push_back(trials_until(goal, times, search));
    }
    std::ranges::sort(trials);
    fmt::print("{}: {} trials in the median of {} seeds, and {} at the 90th percentile\n", label,
               trials[seeds / 2], seeds, trials[seeds * 9 / 10]);
  };
  report("the search", {}, false);
  report("the search from any one point, without the shipped knobs", {}, true);
  // Listed knobs are tried in a random order.
  report("at random", problem->space(target), false);
}

}  // namespace
}  // namespace halokit::explore

int main(int argc, char** argv) try {
  if (argc != 2) halokit::fail("usage: halokit-replay LOG");
  halokit::explore::replay(halokit::explore::Log::read(argv[1]));
} catch (const std::exception& error) {
  std::fprintf(stderr, "halokit-replay: %s\n", error.what());
  return 1;
}
