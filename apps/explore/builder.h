#pragma once

#include <set>

#include "explore/request.h"
#include "specialized/child.h"
#include "specialized/work_folder.h"

namespace halokit::explore {

struct KnobRange {
  int usual;
  int least;
  int most;
  std::string help;
};

/// In the order of their declarations.
using KnobRanges = std::vector<std::pair<std::string, KnobRange>>;

KnobRanges knobs_of(const std::string& algorithm);

/// As in "x86-64-linux-avx2". Empty if Halide does not know it, or it is for a GPU without CUDA.
std::string whole_halide_target(const std::string& text);

/// Turns candidates into code, through halokit-compile and binutils.
///
/// A candidate has a `kind`: "knobs" for the shipped schedule, "specialized" for that with its `bindings` and
/// any `coefficients` compiled in, or a baseline's name. It has the `algorithm` and `knobs` too.
class Builder {
 public:
  /// `halide_target` may be empty for the target's usual one.
  Builder(const Problem& problem, const Request& request, std::string halide_target);

  /// The program of binutils or GCC that works for the target.
  [[nodiscard]] std::string tool(const std::string& name) const { return tool_prefix_ + name; }
  /// Whether CUDA functions come with machine code, as FUNCTION_sm80 and FUNCTION_sm90.
  [[nodiscard]] bool has_cubins() const;

  struct Objects {
    std::vector<std::string> files;
    int registers = 0;
  };

  /// Side by side, into `folder`.
  Objects compile(const std::vector<Function>& functions, const WorkFolder& folder,
                  Child::Deadline deadline) const;

  /// Writes the kernel of a pipeline with the default knobs. Throws if it does not compile.
  void build_default(const std::filesystem::path& file) const;

  /// Writes a kernel file. Returns the fields of its trial: the time and the registers, or why it failed.
  Json build(const Json& candidate, bool with_general, const std::filesystem::path& file,
             double seconds) const;

  /// Returns the object that it makes of the assembly text.
  std::string assemble(const std::string& stem, const std::string& source, Child::Deadline deadline) const;
  /// The symbols that objects or libraries need from elsewhere.
  [[nodiscard]] std::set<std::string> undefined_symbols(const std::vector<std::string>& files) const;

 private:
  [[nodiscard]] Objects compile_one(const Function& function, const WorkFolder& folder,
                                    Child::Deadline deadline) const;
  [[nodiscard]] Objects embed_cubins(const Function& function, const std::string& stem,
                                     Child::Deadline deadline) const;
  [[nodiscard]] std::vector<std::string> baseline_words(const std::string& kind) const;

  const Problem& problem_;
  Target target_;
  int threads_;
  std::string halide_target_;
  std::string baseline_target_;
  std::string tool_prefix_;
};

}  // namespace halokit::explore
