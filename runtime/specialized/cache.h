#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "cuda/gpu.h"
#include "halokit/execution.h"
#include "specialized/kernel_file.h"

/// The user's specialized kernels: a file for each problem and hardware. Problems are warnings on standard
/// error, once each, and the shipped variants then run.
namespace halokit::cache {

/// HALOKIT_CACHE, or else halokit in the user's cache folder. Nothing if it is switched off.
std::optional<std::filesystem::path> folder();

/// Throws unless only this user can write to `path`. Whoever can would choose the code that we run.
void check_private(const std::filesystem::path& path);

/// The files in the folder that are named like entries, in order.
std::vector<std::filesystem::path> entries();

KernelFile read_entry(const std::filesystem::path& path);

/// The processor and its level, or the GPU.
std::string hardware_of(Target target, const cuda::Gpu* gpu);

std::string problem_text(const ProblemKey& key, bool with_coefficients);
std::string file_name(const std::string& hardware, const std::string& problem);

/// The folder is listed once in a process, and again after `forget`.
bool is_empty();
void forget();

/// One with the coefficients comes first.
const Specialized* find(Target target, const cuda::Gpu* gpu, const ProblemKey& key);

/// The right to make an entry, which one thread of all processes has at a time. Where there is no cache that
/// can be written, it is not held and stores nothing.
class Claim {
 public:
  /// Waits for whoever has it.
  Claim(const std::string& hardware, const std::string& problem, const CancelToken* cancel);
  ~Claim();
  Claim(const Claim&) = delete;
  Claim& operator=(const Claim&) = delete;

  [[nodiscard]] bool is_held() const { return lock_ >= 0; }
  /// Whether someone else has made the entry since this process listed the folder. `find` then knows of it.
  [[nodiscard]] bool was_contested() const { return contested_; }
  void store(const KernelFile& entry) const;

 private:
  [[nodiscard]] std::filesystem::path lock_path() const {
    return std::filesystem::path(entry_).replace_extension(".lock");
  }

  std::filesystem::path entry_;
  int lock_ = -1;
  bool contested_ = false;
};

}  // namespace halokit::cache
