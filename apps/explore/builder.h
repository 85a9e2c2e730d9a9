#pragma once

#include <filesystem>

#include "explore/problem.h"
#include "specialized/child.h"
#include "specialized/work_folder.h"

namespace halokit::explore {

struct KnobRange {
  int usual;
  int least;
  int most;
};

/// Turns candidates into code, through halokit-compile and binutils.
///
/// A candidate has a `kind`: "knobs" for the shipped schedule, "specialized" for that with its `bindings` and
/// any `coefficients` compiled in, or a baseline's name. It has the `algorithm` and `knobs` too.
class Builder {
 public:
  /// `halide_target` may be empty for the target's usual one.
  Builder(const Problem& problem, Target target, int threads, std::string halide_target);

  [[nodiscard]] std::map<std::string, KnobRange> knob_ranges() const;

  struct Objects {
    std::vector<std::string> files;
    bool has_cubins = false;
    int registers = 0;

    void add(const Objects& more);
  };

  /// Leaves objects in `folder`. A specialized candidate gets its general function only `with_general`.
  Objects compile(const Json& candidate, bool with_general, const WorkFolder& folder,
                  Child::Deadline deadline) const;

  /// The same for a pipeline: a function for each pass, and `with_definitions` another for its definition.
  Objects compile_passes(const Json& candidate, bool with_definitions, const WorkFolder& folder,
                         Child::Deadline deadline) const;

  /// Writes the kernel of a pipeline with the default knobs. Throws if it does not compile.
  void build_default(const std::filesystem::path& file) const;

  /// Writes a kernel file. Returns the fields of its trial: the time and the registers, or why it failed.
  Json build(const Json& candidate, bool with_general, const std::filesystem::path& file,
             double seconds) const;

 private:
  /// Runs halokit-compile with those further words. `level` is the builder's target, or the baseline.
  [[nodiscard]] Objects compile_function(const Json& candidate, const std::string& function, Target level,
                                         std::vector<std::string> words, const WorkFolder& folder,
                                         Child::Deadline deadline) const;
  [[nodiscard]] std::vector<std::string> baseline_words(const std::string& kind) const;

  const Problem& problem_;
  Target target_;
  int threads_;
  std::string halide_target_;
};

}  // namespace halokit::explore
