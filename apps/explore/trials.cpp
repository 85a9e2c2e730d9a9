#include "explore/trials.h"

#include <cmath>

#include "explore/verdict.h"

namespace halokit::explore {
namespace {

constexpr std::size_t finalists = 3;
/// A candidate that takes this many times as long as the last finalist so far is neither checked nor timed
/// well.
constexpr double hopeless_ratio = 1.3;

Json header_of(const Problem& problem, Target target, int threads, const std::string& hardware) {
  return {{"problem", problem.description()},
          {"algorithm", problem.algorithm()},
          {"type", name_of(problem.kernel_dtype())},
          {"target", name_of(target)},
          {"hardware", hardware},
          {"threads", target == Target::cuda ? 0 : threads}};
}

}  // namespace

Trials::Trials(const Problem& problem, Target target, int threads, const std::filesystem::path& log,
               const std::filesystem::path& folder)
    : default_kernel_(problem.is_shipped() ? "" : default_kernel_in(folder)),
      worker_(problem, target, threads, default_kernel_),
      log_(log, header_of(problem, target, threads, worker_.hardware())),
      shipped_(worker_.require({{"measure", ""}})) {
  shipped_.update({{"kind", "shipped"}, {"knobs", Json::object()}});
  if (log_.find(shipped_) == nullptr) log_.add_trial(shipped_);
  if (log_.trials().size() > 1) fmt::print(stderr, "resuming after {} trials\n", log_.trials().size());
}

void Trials::run(Json candidate, const std::filesystem::path& file, bool may_drop, double seconds_left) {
  // Times are logged as if the machine were as fast as when the shipped kernel's was.
  const double shipped = log_.find(shipped_)->at("seconds");
  if (!candidate.contains("status")) {
    Json request{{"measure", std::filesystem::absolute(file)}};
    std::vector<Json> rivals = log_.ranked(false);
    std::erase_if(rivals, std::not_fn(has_knobs));
    if (has_knobs(candidate)) {
      const double cut =
          rivals.size() >= finalists ? rivals[finalists - 1].at("seconds").get<double>() / shipped : 0;
      request["promising"] = cut > 0 ? cut : 1;
      if (may_drop && cut > 0) request["hopeless"] = hopeless_ratio * cut;
    }
    // The time limit, as a multiple of the shipped time. Baselines are expected to be slow.
    const double patience = (has_knobs(candidate) ? 200 : 5000) * shipped_.at("seconds").get<double>();
    candidate.update(worker_.ask(request, std::max(has_knobs(candidate) ? 5.0 : 30.0, patience)));
  }
  if (candidate.contains("relative")) candidate["seconds"] = candidate["relative"].get<double>() * shipped;
  for (const char* const field : {"relative", "coefficients"}) candidate.erase(field);
  log_.add_trial(candidate);
  const std::string status = candidate.at("status");
  fmt::print(stderr, "{:>4} {:>4.0f} s left  best {:<9.4g} {:<12} {}\n", log_.trials().size() - 1,
             std::max(seconds_left, 0.0) + final_seconds(),
             log_.ranked(false).front().at("seconds").get<double>() * 1e3,
             status == "ok" ? fmt::format("{:.4g} ms", candidate.at("seconds").get<double>() * 1e3) : status,
             label_of(candidate, log_));
}

double Trials::final_seconds() const {
  return final_races *
         (worker_.start_seconds() +
          (finalists + 1) * Turns(shipped_.at("seconds"), log_.header().at("target") == "cuda").total);
}

void Trials::run_final(const std::function<std::filesystem::path(const Json& trial)>& file_of) {
  Json results{{{"kind", "shipped"}, {"knobs", Json::object()}}};
  std::vector<std::string> files{""};
  for (const Json& trial : log_.ranked(false)) {
    if (!has_knobs(trial) || files.size() > finalists) continue;
    const std::filesystem::path file = file_of(trial);
    if (!std::filesystem::exists(file)) continue;
    files.push_back(std::filesystem::absolute(file));
    results.push_back({{"kind", trial.at("kind")}, {"knobs", trial.at("knobs")}});
  }
  std::vector<double> logarithms(files.size());
  for (int race = 0; race < final_races; ++race) {
    worker_.restart();
    const std::vector<double> times = worker_.require({{"race", files}}).at("seconds");
    for (std::size_t i = 0; i < files.size(); ++i) {
      results[i]["races"].push_back(times.at(i));
      logarithms[i] += std::log(times.at(i));
    }
  }
  for (std::size_t i = 0; i < files.size(); ++i)
    results[i]["seconds"] = std::exp(logarithms[i] / final_races);
  log_.add_final(results);
  print_results(log_, fmt::format("{}: {}", worker_.hardware(), shipped_.value("key", "")));
}

}  // namespace halokit::explore
