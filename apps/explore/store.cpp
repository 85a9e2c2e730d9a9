#include "explore/store.h"

#include <sys/stat.h>

#include <cmath>

#include "explore/candidate_file.h"
#include "explore/verdict.h"

namespace halokit::explore {

std::filesystem::path open_cache() {
  const auto folder = cache::folder();
  if (!folder) fail("the cache is off: set HALOKIT_CACHE to a folder, or use --emit");
  // What is made from here on is private, whatever the user's mask.
  umask(077);
  std::filesystem::create_directories(*folder);
  as_operation(fmt::format("the cache {:?}", folder->string()), [&] { cache::check_private(*folder); });
  return *folder;
}

void store_winner(const Trials& trials, bool with_coefficients,
                  const std::function<std::filesystem::path(const Json& trial)>& file_of) {
  const Verdict verdict(trials.log());
  const bool gains = verdict.best && verdict.gain.is_clear();
  const Json winner = verdict.best.value_or(trials.shipped());
  const double shipped = trials.log().shipped_seconds(), seconds = winner.at("seconds");

  const std::filesystem::path file = gains ? file_of(winner) : trials.default_kernel();
  KernelFile entry = file.empty() ? KernelFile{kernel_build(), "", "", "", "shipped"} : read_candidate(file);
  entry.hardware = trials.log().header().at("hardware");
  entry.problem = trials.shipped().at("key");
  if (with_coefficients) entry.problem = trials.shipped().value("key_with_coefficients", entry.problem);
  const auto path = open_cache() / cache::file_name(entry.hardware, entry.problem);
  io::write_atomically(path, [&](std::ostream& out) { out << entry.encode(); });
  chmod(path.c_str(), 0600);
  if (!gains && !file.empty())
    return fmt::print("Nothing beat the default knobs. Their kernel is in {}\n", path.string());
  if (!gains) return fmt::print("Nothing beat the shipped kernel, which stays in use.\n");
  fmt::print("{:.2f}x the shipped speed, which repays its compilation after {} runs. It is in {}\n",
             shipped / seconds, std::ceil(winner.value("compile_seconds", 0.0) / (shipped - seconds)),
             path.string());
}

}  // namespace halokit::explore
