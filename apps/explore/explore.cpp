#include "explore/explore.h"

#include <algorithm>

#include "explore/campaign.h"
#include "explore/candidate_file.h"
#include "explore/emit.h"
#include "explore/store.h"

namespace halokit::explore {
namespace {

constexpr double exploring_seconds = 60;
constexpr double specializing_seconds = 20;

/// The log's best three, and the shipped knobs.
constexpr int starts_with_log = 4;

void require_hardware(const Campaign& campaign, const Request& request) {
  if (campaign.can_measure()) return;
  fail("this machine cannot run {} kernels{}. Use --pack, and --run on one that can", name_of(request.target),
       request.target == Target::cuda ? ": " + cuda_info().problem : "");
}

Json best_with_knobs(const Trials& trials) {
  const std::vector<Json> ranked = trials.log().ranked();
  const auto best = std::find_if(ranked.begin(), ranked.end(), has_knobs);
  if (best == ranked.end())
    fail("no candidate worked: {}", trials.log().trials().back().value("message", "none is legal"));
  return *best;
}

}  // namespace

void explore(const Request& request) {
  Campaign campaign(request, false);
  if (!request.pack.empty()) return campaign.pack(request.candidates);
  require_hardware(campaign, request);
  campaign.measure(request.budget.value_or(exploring_seconds), 0);
}

void compile_default(const Request& request, const std::filesystem::path& file) {
  const auto problem = Problem::from(request.problem);
  Builder(*problem, request.target, request.threads, request.halide_target).build_default(file);
  const std::string bytes = read_candidate(file).encode();
  io::write_atomically(file, [&](std::ostream& out) { out << bytes; });
}

void specialize(const Request& request) {
  Campaign campaign(request, true);
  const bool guided = !request.log.empty();
  if (!request.pack.empty()) return campaign.pack(guided ? 0 : request.candidates);
  const double budget = request.budget.value_or(guided ? 0 : specializing_seconds);
  if (!request.emit.empty()) {
    check_emission(request, campaign.problem());
    if (campaign.can_measure()) {
      return emit(request, campaign, campaign.restored(best_with_knobs(campaign.measure(budget, 1))));
    }
    fmt::print(stderr, "halokit: warning: this machine cannot run {} kernels, so this one is not checked\n",
               name_of(request.target));
    const std::optional<Json> first = campaign.next();
    if (!first || first->contains("status")) fail("these knobs do not suit the problem");
    return emit(request, campaign, *first);
  }

  require_hardware(campaign, request);
  open_cache();
  Trials& trials = campaign.measure(budget, guided ? starts_with_log : 1);
  best_with_knobs(trials);
  const WorkFolder folder;
  store_winner(trials, request.coefficients, [&](const Json& winner) {
    // Other strides or borders than were measured go to the general function, which is checked here.
    std::string whole = folder / "whole";
    const std::string general = folder / "general";
    Json plain = winner;
    plain["kind"] = "knobs";
    for (const auto& [candidate, file] :
         {std::pair(campaign.restored(winner), whole), std::pair(plain, general)}) {
      const Json built = campaign.builder().build(candidate, true, file, 600);
      if (built.contains("message")) fail("{}", built.value("message", ""));
      trials.worker().require({{"measure", file}});
    }
    return whole;
  });
}

}  // namespace halokit::explore
