#include "explore/trials.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>

namespace halokit::explore {
namespace {

constexpr std::size_t finalists = 3;
constexpr int listed_knobs = 10;

Json header_of(const Problem& problem, Target target, int threads, const std::string& hardware) {
  return {{"problem", problem.description()},
          {"algorithm", problem.algorithm()},
          {"type", name_of(problem.kernel_dtype())},
          {"target", name_of(target)},
          {"hardware", hardware},
          {"threads", target == Target::cuda ? 0 : threads}};
}

/// The knobs that are not the same in all the trials.
std::set<std::string> differing_knobs(const std::vector<Json>& trials) {
  std::map<std::string, std::set<int>> values;
  for (const Json& trial : trials) {
    if (!has_knobs(trial)) continue;
    for (const auto& [name, value] : trial.at("knobs").get<Knobs>()) values[name].insert(value);
  }
  std::set<std::string> names;
  for (const auto& [name, seen] : values) {
    if (seen.size() > 1) names.insert(name);
  }
  return names;
}

std::string label_of(const Json& trial, const std::set<std::string>& shown) {
  std::string label = trial.at("kind") == "knobs" && !shown.empty() ? "" : trial.at("kind");
  if (trial.contains("variant"))
    label += fmt::format(": {} {}", trial.value("method", ""), trial.value("variant", ""));
  if (!has_knobs(trial)) return label;
  for (const std::string& name : shown)
    label += fmt::format("{}{}={}", label.empty() ? "" : " ", name, trial.at("knobs").value(name, 0));
  return label;
}

}  // namespace

Trials::Trials(const Problem& problem, Target target, int threads, const std::filesystem::path& log,
               const std::filesystem::path& folder)
    : default_kernel_(problem.as_pipeline() != nullptr ? default_kernel_in(folder) : ""),
      worker_(problem, target, threads, default_kernel_),
      log_(log, header_of(problem, target, threads, worker_.hardware())),
      shipped_(worker_.require({{"measure", ""}})),
      best_seconds_(shipped_.at("seconds")) {
  shipped_.update({{"kind", "shipped"}, {"knobs", Json::object()}});
  if (log_.find(shipped_) == nullptr) log_.add_trial(shipped_);
  if (log_.trials().size() > 1) fmt::print(stderr, "resuming after {} trials\n", log_.trials().size());
  best_seconds_ = log_.ranked(false).front().at("seconds");
}

void Trials::run(Json candidate, const std::filesystem::path& file) {
  // The time limit, as a multiple of the shipped time. Baselines are expected to be slow.
  const double patience = (has_knobs(candidate) ? 200 : 5000) * shipped_.at("seconds").get<double>();
  if (!candidate.contains("status")) {
    candidate.update(worker_.ask({{"measure", std::filesystem::absolute(file)}},
                                 std::max(has_knobs(candidate) ? 5.0 : 30.0, patience)));
  }
  candidate.erase("coefficients");
  log_.add_trial(candidate);
  std::string outcome = candidate.at("status");
  if (outcome == "ok") {
    best_seconds_ = std::min<double>(best_seconds_, candidate.at("seconds"));
    outcome = fmt::format("{:.4g} ms", candidate.at("seconds").get<double>() * 1e3);
  }
  fmt::print(stderr, "{:>4}  best {:<9.4g} {:<12} {}\n", log_.trials().size() - 1, best_seconds_ * 1e3,
             outcome, label_of(candidate, differing_knobs(log_.trials())));
}

double Trials::final_seconds() const {
  return 5 * (finalists + 1) * std::max(0.1, 5 * shipped_.at("seconds").get<double>());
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
  const Json times = worker_.require({{"retime", files}}).at("seconds");
  for (std::size_t i = 0; i < files.size(); ++i) results[i]["seconds"] = times.at(i);
  log_.add_final(results);
}

void Trials::print_table() const {
  const std::set<std::string> shown = differing_knobs(log_.trials());
  const double shipped = log_.shipped_seconds();
  fmt::print("{}: {}\n{:>4} {:>11} {:>7} {:>9} {:>9}  (* timed again by turns)\n", worker_.hardware(),
             shipped_.value("key", ""), "rank", "ms", "speed", "compile s", "registers");
  int rank = 0;
  for (const Json& trial : log_.ranked()) {
    if (++rank > listed_knobs && has_knobs(trial)) continue;
    const double seconds = trial.at("seconds");
    const auto field = [&](const char* name) {
      return trial.contains(name) ? fmt::format("{:.3g}", trial[name].get<double>()) : "-";
    };
    fmt::print("{:>4} {:>10.4g}{} {:>6.2f}x {:>9} {:>9}  {}\n", rank, seconds * 1e3,
               trial.contains("finalist") ? '*' : ' ', shipped / seconds, field("compile_seconds"),
               field("registers"), label_of(trial, shown));
  }
  std::map<std::string, int> counts;
  for (const Json& trial : log_.trials()) ++counts[trial.at("status")];
  std::vector<std::string> parts;
  parts.reserve(counts.size());
  for (const auto& [status, count] : counts) parts.push_back(fmt::format("{} {}", count, status));
  fmt::print("{} trials: {}\n", log_.trials().size(), fmt::join(parts, ", "));
}

}  // namespace halokit::explore
