#include "explore/campaign.h"

#include <algorithm>

#include "core/cpu.h"
#include "core/thread_pool.h"
#include "explore/pack.h"
#include "specialized/kernel_file.h"

namespace halokit::explore {
namespace {

constexpr double max_compile_seconds = 600;
constexpr std::size_t starts_from_log = 3;

std::vector<Knobs> ranked_knobs(const Log& log, bool by_final) {
  std::vector<Knobs> ranked;
  for (const Json& trial : log.ranked(by_final)) {
    if (has_knobs(trial)) ranked.push_back(trial.at("knobs"));
  }
  return ranked;
}

std::string in_common(const std::string& first, const std::string& second) {
  Bindings common = decode_bindings(first);
  const Bindings other = decode_bindings(second);
  std::transform(common.begin(), common.end(), other.begin(), common.begin(),
                 [](auto a, auto b) { return a == b ? a : std::nullopt; });
  return encode_bindings(common);
}

/// What goes into this machine's cache may use instructions that no shipped level has.
std::string halide_target_of(const Request& request, const Problem& problem, bool specializing) {
  const bool stays_here =
      specializing && request.pack.empty() && request.emit.empty() && request.halide_target.empty();
  if (!stays_here || request.target != Target::avx512 || !problem.gains_from_dot_products() ||
      dot_product_feature().empty())
    return request.halide_target;
  return fmt::format("x86-64-linux-{}", dot_product_feature());
}

}  // namespace

std::string file_name_of(const Json& candidate) {
  const std::string kind = candidate.at("kind");
  return hash_of(kind + candidate.at("knobs").dump()) + ".candidate";
}

Campaign::Campaign(const Request& request, bool specializing)
    : request_(request),
      specializing_(specializing),
      problem_(Problem::from(request.problem, request.target)),
      builder_(*problem_, request, halide_target_of(request, *problem_, specializing)),
      search_(*problem_, knobs_of(problem_->algorithm()), request) {
  if (request.log.empty() || (!specializing && request.pack.empty())) return;
  const Json& header = guide_.emplace(Log::read(request.log)).header();
  if (header.at("algorithm") != problem_->algorithm() ||
      header.at("type") != name_of(problem_->kernel_dtype()) ||
      header.at("target") != name_of(request.target)) {
    fail("{:?} is a log of {} in {} for {}, but this is {} in {} for {}", request.log.string(),
         header.value("algorithm", ""), header.value("type", ""), header.value("target", ""),
         problem_->algorithm(), name_of(problem_->kernel_dtype()), name_of(request.target));
  }
  const std::vector<Knobs> ranked = ranked_knobs(*guide_, true);
  for (std::size_t i = std::min(ranked.size(), starts_from_log); i > 0; --i)
    search_.start_from(ranked[i - 1]);
  for (std::size_t i = starts_from_log; !specializing && i < ranked.size(); ++i) search_.exclude(ranked[i]);
}

// Without the GPU, the CPU's preparations stand in. Where they differ, only the general function will run.
Json Campaign::arguments_of(const Json& candidate) {
  const Json* const logged =
      guide_ && !request_.free_size && guide_->header().at("problem") == request_.problem
          ? guide_->find({{"kind", "knobs"}, {"knobs", candidate.at("knobs")}})
          : nullptr;
  // Another build's kernels may take other arguments.
  if (logged != nullptr && logged->value("/arguments/build"_json_pointer, "") == kernel_build())
    return logged->at("arguments");
  const Json question{{"observe", candidate}};
  if (observers_.empty()) {
    const Target target = request_.runs_here() ? request_.target : cpu_level();
    if (!trials_) observers_.emplace_back(*problem_, target, request_.threads);
    if (request_.free_size) {
      Json other = problem_->description();
      other["size"] = {other["size"][0].get<std::int64_t>() + 68, other["size"][1].get<std::int64_t>() + 37};
      observers_.emplace_back(*Problem::from(other), target, request_.threads);
    }
  }
  Json arguments = trials_ ? trials_->worker().require(question).at("arguments") : Json();
  for (WorkerProcess& observer : observers_) {
    const Json seen = observer.require(question).at("arguments");
    for (const char* field : {"sizes", "all"})
      arguments[field] = in_common(seen.at(field), (arguments.contains(field) ? arguments : seen).at(field));
  }
  return arguments;
}

void Campaign::prepare_folder(const std::filesystem::path& folder) const {
  if (!problem_->is_shipped()) builder_.build_default(default_kernel_in(folder));
}

void Campaign::add_baselines() {
  const VariantInfo usual = problem_->shipped(request_.target).front();
  for (const std::string& kind : problem_->baselines(request_.target)) {
    Knobs knobs = knobs_of(usual);
    const std::string algorithm = problem_->make_plain(knobs, kind != "unscheduled");
    if (algorithm.empty()) continue;
    const Json candidate{{"kind", kind}, {"algorithm", algorithm}, {"knobs", knobs}};
    if (!trials_ || trials_->log().find(candidate) == nullptr) baselines_.push_back(candidate);
  }
}

std::optional<Json> Campaign::next() {
  const bool binds = problem_->is_shipped();
  Json candidate;
  if (!baselines_.empty()) {
    candidate = baselines_.front();
    baselines_.pop_front();
  } else {
    const Log* const results = trials_ ? &trials_->log() : guide_ ? &*guide_ : nullptr;
    const std::optional<Knobs> knobs =
        search_.next(results != nullptr ? ranked_knobs(*results, false) : std::vector<Knobs>());
    if (!knobs) return std::nullopt;
    candidate = {{"kind", specializing_ && binds ? "specialized" : "knobs"},
                 {"algorithm", problem_->algorithm()},
                 {"knobs", *knobs}};
  }
  if (candidate["kind"] == "knobs" || !binds) return candidate;
  try {
    candidate["bindings"] =
        arguments_of(candidate).at(specializing_ && !request_.coefficients ? "sizes" : "all");
  } catch (const Error& error) {
    candidate.update({{"status", "unsuited"}, {"message", error.what()}});
  }
  return restored(candidate);
}

Json Campaign::restored(Json trial) const {
  Knobs knobs = trial.at("knobs");
  if (request_.coefficients) trial["coefficients"] = problem_->take_coefficients(knobs);
  if (!request_.emit.empty() && trial.value("coefficients", "").empty())
    trial["coefficients"] = problem_->plain_coefficients(knobs, request_.target);
  return trial;
}

void Campaign::build(std::vector<Json>& candidates, const std::filesystem::path& folder, bool with_general,
                     double seconds) const {
  parallel_for(std::ssize(candidates), request_.threads, [&](std::int64_t index) {
    Json& candidate = candidates[index];
    if (candidate.contains("status")) return;
    candidate.update(builder_.build(candidate, with_general, folder / file_name_of(candidate), seconds));
  });
}

Trials& Campaign::measure(double budget, int least) {
  const std::filesystem::path folder = work_ / "";
  prepare_folder(folder);
  Trials& trials = trials_.emplace(*problem_, request_.target, request_.threads,
                                   specializing_ ? "" : request_.log, folder);
  for (const Json& trial : trials.log().trials()) {
    if (has_knobs(trial)) search_.exclude(trial.at("knobs"));
  }
  if (request_.baselines && !specializing_) add_baselines();
  double left = budget - trials.final_seconds();
  double last_round = 0;
  while ((left -= stopwatch_.lap()) > last_round / 2 || least > 0) {
    Stopwatch round;
    const bool owed = least > 0;
    std::vector<Json> candidates;
    // Nothing compiles while anything is timed.
    while (std::ssize(candidates) < request_.threads && (least > 0 || left > 0)) {
      std::optional<Json> candidate = next();
      if (!candidate) break;
      if (has_knobs(*candidate)) --least;
      candidates.push_back(std::move(*candidate));
    }
    if (candidates.empty()) break;
    // An autoscheduler can take minutes, which would leave the knobs none.
    const bool has_baseline = !has_knobs(candidates.front());
    const double allowed = std::min(owed           ? max_compile_seconds
                                    : has_baseline ? std::min(left, budget / 4)
                                                   : left,
                                    max_compile_seconds);
    build(candidates, folder, false, allowed);
    const bool cut_short = round.lap() >= allowed && allowed < max_compile_seconds;
    for (const Json& candidate : candidates) {
      if (!cut_short || !candidate.contains("status")) {
        trials.run(candidate, folder / file_name_of(candidate), !request_.lists_knobs(),
                   left -= stopwatch_.lap());
      } else if (!has_knobs(candidate)) {
        fmt::print(stderr, "{} needs over {:.0f} s to compile; resume with a larger --budget\n",
                   candidate.value("kind", ""), allowed);
      }
    }
    last_round = round.lap();
  }
  trials.run_final([&](const Json& trial) {
    std::filesystem::path file = folder / file_name_of(trial);
    if (!std::filesystem::exists(file)) builder_.build(restored(trial), false, file, max_compile_seconds);
    return file;
  });
  return trials;
}

void Campaign::pack(int most) {
  start_pack(request_.pack);
  prepare_folder(request_.pack);
  if (request_.baselines && !specializing_) add_baselines();
  std::vector<Json> candidates;
  for (int count = 0; most > 0 ? count < most : search_.has_starts();) {
    std::optional<Json> candidate = next();
    if (!candidate) break;
    count += has_knobs(*candidate) ? 1 : 0;
    candidates.push_back(std::move(*candidate));
  }
  fmt::print(stderr, "compiling {} candidates\n", candidates.size());
  build(candidates, request_.pack, true, max_compile_seconds);
  finish_pack(request_, specializing_, candidates);
}

}  // namespace halokit::explore
