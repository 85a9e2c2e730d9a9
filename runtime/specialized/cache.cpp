#include "specialized/cache.h"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <cstdio>
#include <cstdlib>
#include <fstream>
#include <sstream>
#include <thread>

#include "core/cpu.h"
#include "core/names.h"
#include "core/process_wide.h"
#include "core/thread_pool.h"
#include "halokit/machine.h"

namespace halokit::cache {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view extension = ".kernel";

/// Runs `work`, and turns its failure into a warning.
template <class Work>
void passing_over(const fs::path& path, Work&& work) {
  try {
    work();
  } catch (const std::runtime_error& error) {
    std::fprintf(stderr, "halokit: warning: passing over %s: %s\n", path.c_str(), error.what());
  }
}

struct Listing {
  std::atomic<bool> enabled = true;
  fs::path folder;
  /// By file name: nothing until it is asked for, and null if it was passed over.
  std::map<std::string, std::optional<const Specialized*>> kernels;
  enum State { unknown, empty, filled };
  std::atomic<State> state = unknown;
};

Listing& listing() {
  return process_wide([] { return Listing(); });
}

const Specialized* find_one(const std::string& hardware, const std::string& problem) {
  const auto found = listing().kernels.find(file_name(hardware, problem));
  if (found == listing().kernels.end()) return nullptr;
  if (!found->second) {
    found->second = nullptr;
    const fs::path path = listing().folder / found->first;
    passing_over(path, [&] {
      const KernelFile file = read_entry(path);
      if (file.hardware != hardware || file.problem != problem) fail("it is for another problem or hardware");
      found->second = &file.load();
    });
  }
  return *found->second;
}

}  // namespace

std::optional<fs::path> folder() {
  if (!listing().enabled) return std::nullopt;
  const auto variable = [](const char* name) {
    const char* const value = secure_getenv(name);
    return fs::path(value != nullptr ? value : "");
  };
  if (const fs::path named = variable("HALOKIT_CACHE"); !named.empty()) {
    return named == "off" ? std::nullopt : std::optional(fs::absolute(named));
  }
  if (const fs::path base = variable("XDG_CACHE_HOME"); base.is_absolute()) return base / "halokit";
  const fs::path home = variable("HOME");
  return home.is_absolute() ? std::optional(home / ".cache" / "halokit") : std::nullopt;
}

void check_private(const fs::path& path) {
  struct stat status {};
  if (stat(path.c_str(), &status) != 0) fail("{}", std::generic_category().message(errno));
  if (status.st_uid != geteuid()) fail("it belongs to another user");
  if ((status.st_mode & (S_IWGRP | S_IWOTH)) != 0) fail("others can write to it; `chmod go-w` mends that");
}

std::vector<fs::path> entries() {
  std::vector<fs::path> paths;
  std::error_code absent;
  for (const auto& entry : fs::directory_iterator(folder().value_or(""), absent)) {
    if (entry.path().extension() == extension && entry.path().stem().native().size() == hash_of("").size()) {
      paths.push_back(entry.path());
    }
  }
  std::sort(paths.begin(), paths.end());
  return paths;
}

KernelFile read_entry(const fs::path& path) {
  check_private(path);
  std::ostringstream bytes;
  if (fs::file_size(path) <= KernelFile::max_bytes) bytes << std::ifstream(path, std::ios::binary).rdbuf();
  return KernelFile::decode(bytes.view());
}

std::string hardware_of(Target target, const cuda::Gpu* gpu) {
  return gpu != nullptr ? gpu->info.name : fmt::format("{} ({})", processor_name(), name_of(target));
}

std::string problem_text(const ProblemKey& key, bool with_coefficients) {
  return with_coefficients && !key.coefficients.empty() ? key.sizes + " = " + key.coefficients : key.sizes;
}

std::string file_name(const std::string& hardware, const std::string& problem) {
  return hash_of(hardware + '\n' + problem) + std::string(extension);
}

bool is_empty() {
  Listing& known = listing();
  if (const auto state = known.state.load(); state != Listing::unknown) return state == Listing::empty;
  const auto lock = lock_process_wide();
  if (known.state == Listing::unknown) {
    known.kernels.clear();
    passing_over("the cache", [&] { known.folder = folder().value_or(""); });
    passing_over(known.folder, [&] {
      const std::vector<fs::path> paths = entries();
      if (!paths.empty()) check_private(known.folder);
      for (const fs::path& path : paths) known.kernels[path.filename()];
    });
    known.state = known.kernels.empty() ? Listing::empty : Listing::filled;
  }
  return known.state == Listing::empty;
}

void forget() {
  const auto lock = lock_process_wide();
  listing().state = Listing::unknown;
}

const Specialized* find(Target target, const cuda::Gpu* gpu, const ProblemKey& key) {
  if (is_empty()) return nullptr;
  const std::string hardware = hardware_of(target, gpu);
  const auto lock = lock_process_wide();
  const Specialized* const fullest = find_one(hardware, problem_text(key, true));
  const bool has_code = fullest != nullptr && !fullest->algorithm.empty();
  return has_code || key.coefficients.empty() ? fullest : find_one(hardware, key.sizes);
}

Claim::Claim(const std::string& hardware, const std::string& problem, const CancelToken* cancel) {
  const std::optional<fs::path> place = folder();
  if (!place) return;
  const std::string name = file_name(hardware, problem);
  entry_ = *place / name;
  passing_over(*place, [&] {
    if (fs::create_directories(*place)) fs::permissions(*place, fs::perms::owner_all);
    check_private(*place);
    lock_ = open(lock_path().c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0600);
    if (lock_ < 0) fail("{}", std::generic_category().message(errno));
  });
  while (is_held() && flock(lock_, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK) {
    try {
      check_cancelled(cancel);
    } catch (const Error&) {
      close(lock_);
      throw;
    }
    std::this_thread::sleep_for(std::chrono::milliseconds(20));
  }
  std::error_code absent;
  const auto lock = lock_process_wide();
  // An entry that was listed, and not found, has been passed over.
  const auto listed = listing().kernels.find(name);
  contested_ = fs::exists(entry_, absent) && (listed == listing().kernels.end() || listed->second != nullptr);
  if (contested_) forget();
}

Claim::~Claim() {
  if (!is_held()) return;
  std::error_code ignored;
  fs::remove(lock_path(), ignored);
  // Closing alone would leave it locked by the copy that a forked child has.
  flock(lock_, LOCK_UN);
  close(lock_);
}

void Claim::store(const KernelFile& entry) const {
  if (!is_held()) return;
  const fs::path draft = fs::path(entry_).replace_extension(fmt::format(".{}", gettid()));
  passing_over(entry_, [&] {
    const std::string bytes = entry.encode();
    const int file = open(draft.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0600);
    const bool written = write(file, bytes.data(), bytes.size()) == std::ssize(bytes);
    close(file);
    if (written) return fs::rename(draft, entry_);
    fs::remove(draft);
    fail("it cannot be written");
  });
  forget();
}

}  // namespace halokit::cache

void halokit::use_cached_kernels(bool enabled) {
  cache::listing().enabled = enabled;
  cache::forget();
}
