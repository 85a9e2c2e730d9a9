#include "explore/verdict.h"

#include <cmath>
#include <numeric>

namespace halokit::explore {
namespace {

constexpr int listed_trials = 7;

Gain gain_of(const Json& finalist, const Log& log) {
  const std::vector<Json> ranked = log.ranked();
  const Json& shipped =
      *std::ranges::find(ranked, "shipped", [](const Json& trial) { return trial.value("kind", ""); });
  return Gain::of(shipped.at("races"), finalist.at("races"));
}

void print_verdict(const Log& log) {
  const Verdict verdict(log);
  if (std::ranges::none_of(log.trials(), has_knobs))
    return fmt::print("Verdict: no candidate was tried. A larger --budget would leave time for one.\n");
  if (!verdict.best) return fmt::print("Verdict: no candidate worked.\n");
  const Gain& gain = verdict.gain;
  fmt::print("Verdict: {}. The best knobs run at {} the shipped speed.\n",
             gain.is_clear() ? "a gain"
             : gain.high < 1 ? "the shipped kernel is faster"
                             : "within noise",
             gain.describe());
}

}  // namespace

Gain Gain::of(const std::vector<double>& shipped, const std::vector<double>& own) {
  constexpr double students_t = 2.365;
  static_assert(final_races == 8, "that has 7 degrees of freedom");
  std::vector<double> leads(own.size());
  std::ranges::transform(shipped, own, leads.begin(),
                         [](double slow, double fast) { return std::log(slow / fast); });
  const auto count = static_cast<double>(leads.size());
  const double mean = std::reduce(leads.begin(), leads.end()) / count;
  double squares = 0;
  for (const double lead : leads) squares += (lead - mean) * (lead - mean);
  const double margin = students_t * std::sqrt(squares / (count - 1) * (1 + 1 / count));
  return {std::exp(mean), std::exp(mean - margin), std::exp(mean + margin)};
}

std::string Gain::describe() const { return fmt::format("{:.3f}x ({:.3f} to {:.3f})", ratio, low, high); }

Verdict::Verdict(const Log& log) {
  const std::vector<Json> ranked = log.ranked();
  const auto found = std::ranges::find_if(
      ranked, [](const Json& trial) { return has_knobs(trial) && trial.contains("races"); });
  if (found == ranked.end()) return;
  best = *found;
  gain = gain_of(*found, log);
}

void print_results(const Log& log, const std::string& title) {
  const double shipped = log.shipped_seconds();
  fmt::print("{}\n{:>10} {:<24} {:>9} {:>9}\nThe final, by turns in {} processes, with 95% intervals:\n",
             title, "ms", " speed", "compile s", "registers", final_races);
  int others = 0;
  for (const Json& trial : log.ranked()) {
    const bool raced = trial.contains("races");
    if (!raced && others++ == 0)
      fmt::print("The best of the others, each by turns with the shipped kernel:\n");
    if (others > listed_trials && has_knobs(trial)) continue;
    const double seconds = trial.at("seconds");
    const auto field = [&](const char* name) {
      return trial.contains(name) ? fmt::format("{:.3g}", trial[name].get<double>()) : "-";
    };
    fmt::print("{:>10.4g}  {:<23} {:>9} {:>9}  {}\n", seconds * 1e3,
               raced && has_knobs(trial) ? gain_of(trial, log).describe()
                                         : fmt::format("{:.2f}x", shipped / seconds),
               field("compile_seconds"), field("registers"), label_of(trial, log));
  }
  std::map<std::string, int> counts;
  for (const Json& trial : log.trials()) ++counts[trial.at("status")];
  std::string parts;
  for (const auto& [status, count] : counts)
    parts += fmt::format("{}{} {}", parts.empty() ? "" : ", ", count, status);
  fmt::print("{} trials: {}\n", log.trials().size(), parts);
  print_verdict(log);
}

void print_next_step(const Log& log, const std::string& problem_words,
                     const std::filesystem::path& log_path) {
  const Verdict verdict(log);
  const std::string logged = log_path.empty() ? "" : " --log " + shell_word(log_path);
  if (!verdict.best || !verdict.gain.is_clear())
    return fmt::print(
        "The library needs no change. To search further:\n  halokit explore {}{} --budget 600\n",
        problem_words, logged);
  std::string knobs;
  for (const auto& [name, value] : verdict.best->at("knobs").get<Knobs>())
    knobs += fmt::format(" --knob {}={}", name, value);
  fmt::print(
      "To have the library use them, or with `--emit DIR` to get a library of your own:\n  halokit "
      "specialize {}{}\n",
      problem_words, logged.empty() ? knobs : logged);
}

std::string label_of(const Json& trial, const Log& log) {
  if (trial.contains("variant"))
    return fmt::format("shipped: {} {}", trial.value("method", ""), trial.value("variant", ""));
  std::string label = trial.at("kind") == "knobs" ? "" : trial.at("kind");
  if (!has_knobs(trial)) return label;
  for (const auto& knob : trial.at("knobs").get<Knobs>()) {
    const auto differs = [&](const Json& other) {
      return has_knobs(other) && other.at("knobs").value(knob.first, 0) != knob.second;
    };
    if (std::ranges::any_of(log.trials(), differs))
      label += fmt::format("{}{}={}", label.empty() ? "" : " ", knob.first, knob.second);
  }
  return label.empty() ? "knobs" : label;
}

std::string shell_word(const std::string& text) {
  const auto is_plain = [](unsigned char c) {
    return std::isalnum(c) != 0 ||
           std::string_view("_-+=.,:/").find(static_cast<char>(c)) != std::string_view::npos;
  };
  if (!text.empty() && std::ranges::all_of(text, is_plain)) return text;
  std::string word = "'";
  for (const char c : text) word += c == '\'' ? "'\\''" : std::string(1, c);
  return word + "'";
}

}  // namespace halokit::explore
