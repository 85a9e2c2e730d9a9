#include "explore/explore.h"

#include <algorithm>

#include "explore/campaign.h"
#include "explore/candidate_file.h"
#include "explore/emit/emit.h"
#include "explore/store.h"
#include "explore/verdict.h"

namespace halokit::explore {
namespace {

constexpr double exploring_seconds = 60;
constexpr double specializing_seconds = 20;

/// An emitted kernel that takes this many times as long as the library has lost to it.
constexpr double least_loss = 1.08;
/// Below this, a transform is not worth the megabytes that it adds to an emitted library.
constexpr double least_gain_of_transform = 1.25;

/// The log's best three and the shipped knobs; or as many shipped variants.
constexpr int most_starts = 4;

void require_hardware(const Request& request) {
  if (request.runs_here()) return;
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

/// The user has said nothing of how the kernel is to be.
bool is_open(const Request& request) { return request.knobs.empty() && request.log.empty(); }

void search_and_emit(const Request& request, double budget) {
  Campaign campaign(request, true);
  const Problem& problem = campaign.problem();
  check_emission(request, problem, campaign.builder());
  if (!request.runs_here()) {
    fmt::print(
        stderr,
        "halokit: warning: this machine cannot run {} kernels, so this one is neither checked nor timed\n",
        request.is_for_arm() ? "Arm" : name_of(request.target));
    const std::optional<Json> first = campaign.next();
    if (!first || first->contains("status")) fail("these knobs do not suit the problem");
    return emit(request, problem, campaign.builder(), first);
  }

  const auto starts =
      static_cast<int>(std::min<std::size_t>(problem.shipped(request.target).size(), most_starts));
  const Trials& trials = campaign.measure(budget, is_open(request) ? starts : 1);
  const Json best = campaign.restored(best_with_knobs(trials));
  const Gain gain = Verdict(trials.log()).gain;
  const std::string method = trials.shipped().at("method");
  const bool has_lost = gain.ratio < 1 / least_loss;
  const bool may_change = has_lost && is_open(request) && request.problem.value("method", "auto") == "auto";
  if (may_change && method == "fft" && gain.ratio < 1 / least_gain_of_transform) {
    fmt::print("A transform is {:.1f}x as fast as any kernel, so the library holds that.{}\n", 1 / gain.ratio,
               problem.stands_alone(best.at("knobs"), request.target)
                   ? " With --method direct it would be much smaller."
                   : "");
    return emit(request, problem, campaign.builder(), std::nullopt);
  }
  if (may_change && method == "separable" && problem.algorithm() == "direct" &&
      !request.problem.contains("arguments")) {
    fmt::print("The separable method is faster, so its kernels are searched instead.\n");
    Request separable = request;
    separable.problem["method"] = method;
    separable.coefficients = false;
    return search_and_emit(separable, budget / 2);
  }
  if (has_lost)
    fmt::print(stderr,
               "halokit: warning: halokit's general library does this {:.2f}x as fast, by the method {}\n",
               1 / gain.ratio, method);
  emit(request, problem, campaign.builder(), best);
}

}  // namespace

void explore(const Request& request) {
  Campaign campaign(request, false);
  if (!request.pack.empty()) return campaign.pack(request.candidates);
  require_hardware(request);
  print_next_step(campaign.measure(request.budget.value_or(exploring_seconds), 0).log(),
                  request.problem_words, request.log);
}

void list_knobs(const std::string& operation, const std::string& method) {
  const std::map<std::string, std::string> algorithms{{"convolve", "direct"}, {"gaussian", "separable"},
                                                      {"rotate", "warp"},     {"reconstruct", "stencil"},
                                                      {"match", "corr2"},     {"track", "corr2"}};
  fmt::print("{:<16}{:>8}  {:<12}{}\n", "knob", "default", "range", "meaning");
  for (const auto& [name, knob] : knobs_of(method == "fft"                  ? "fused_fft"
                                           : algorithms.contains(operation) ? algorithms.at(operation)
                                                                            : operation))
    fmt::print("{:<16}{:>8}  {:<12}{}\n", name, knob.usual, fmt::format("{} to {}", knob.least, knob.most),
               knob.help);
}

void compile_default(const Request& request, const std::filesystem::path& file) {
  const auto problem = Problem::from(request.problem);
  Builder(*problem, request, request.halide_target).build_default(file);
  const std::string bytes = read_candidate(file).encode();
  io::write_atomically(file, [&](std::ostream& out) { out << bytes; });
}

void specialize(const Request& request) {
  const bool guided = !request.log.empty();
  const double budget = request.budget.value_or(guided ? 0 : specializing_seconds);
  if (!request.emit.empty()) return search_and_emit(request, budget);
  Campaign campaign(request, true);
  if (!request.pack.empty()) return campaign.pack(guided ? 0 : request.candidates);

  require_hardware(request);
  open_cache();
  Trials& trials = campaign.measure(budget, guided ? most_starts : 1);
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
