#include "explore/pack.h"

#include <fstream>

#include "core/cpu.h"
#include "explore/campaign.h"
#include "explore/explore.h"
#include "explore/store.h"
#include "explore/verdict.h"

namespace halokit::explore {
namespace {

namespace fs = std::filesystem;

constexpr int pack_version = 1;

Json read_manifest(const fs::path& folder) {
  Json manifest = Json::parse(std::ifstream(folder / "pack.json"), nullptr, false);
  if (!manifest.is_object()) fail("{:?} is no pack: it has no readable pack.json", folder.string());
  if (manifest.value("version", 0) != pack_version) {
    fail("the pack has format version {}, but only {} is known", manifest.value("version", 0), pack_version);
  }
  if (manifest.at("build") != kernel_build()) {
    fail("halokit {} made the pack, but this is {}; pack it again", manifest.value("build", ""),
         kernel_build());
  }
  return manifest;
}

}  // namespace

void start_pack(const fs::path& folder) {
  if (fs::exists(folder) && !fs::is_empty(folder))
    fail("{:?} is not empty; a pack needs a folder of its own", folder.string());
  fs::create_directories(folder);
}

void finish_pack(const Request& request, bool to_cache, const std::vector<Json>& candidates) {
  const Json manifest{{"version", pack_version},
                      {"build", kernel_build()},
                      {"problem", request.problem},
                      {"target", name_of(request.target)},
                      {"to_cache", to_cache},
                      {"coefficients", request.coefficients},
                      {"candidates", candidates},
                      {"lists_knobs", request.lists_knobs()},
                      {"problem_words", request.problem_words}};
  io::write_atomically(request.pack / "pack.json",
                       [&](std::ostream& out) { out << line_of(manifest) << '\n'; });
  std::uintmax_t bytes = 0;
  int compiled = 0;
  for (const auto& entry : fs::directory_iterator(request.pack)) {
    bytes += entry.file_size();
    compiled += entry.path().extension() == ".candidate" ? 1 : 0;
  }
  fmt::print("{} of {} candidates compiled, in {:.1f} MB. `halokit explore --run` measures them.\n", compiled,
             candidates.size(), static_cast<double>(bytes) * 1e-6);
}

void run_pack(const fs::path& folder, const fs::path& log, int threads) {
  const Json manifest = read_manifest(folder);
  const Target target = value_named<Target>(manifest.value("target", ""), "the target");
  if (target != Target::cuda && target > cpu_level()) {
    fail("the pack is for {}, but this processor stops at {}", name_of(target), name_of(cpu_level()));
  }
  const auto problem = Problem::from(manifest.at("problem"), target);
  const auto file_of = [&](const Json& candidate) { return folder / file_name_of(candidate); };
  const fs::path log_path = log.empty() ? folder / "log.jsonl" : log;
  Trials trials(*problem, target, threads, log_path, folder);
  std::vector<Json> waiting = manifest.at("candidates");
  std::erase_if(waiting, [&](const Json& candidate) { return trials.log().find(candidate) != nullptr; });
  Stopwatch stopwatch;
  double spent = 0;
  for (std::size_t done = 0; done < waiting.size(); ++done) {
    spent += stopwatch.lap();
    const double each = done > 0 ? spent / static_cast<double>(done) : trials.final_seconds() / final_races;
    trials.run(waiting[done], file_of(waiting[done]), !manifest.at("lists_knobs"),
               each * static_cast<double>(waiting.size() - done - 1));
  }
  trials.run_final(file_of);
  if (!manifest.at("to_cache")) return print_next_step(trials.log(), manifest.at("problem_words"), log_path);
  if (cache::folder()) store_winner(trials, manifest.at("coefficients"), file_of);
}

}  // namespace halokit::explore
