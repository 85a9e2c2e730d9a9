#pragma once

#include <map>

#include "core/fail.h"
#include "core/names.h"
#include "specialized/specialized.h"

namespace halokit::explore {

using Knobs = std::map<std::string, int>;

/// One function for halokit-compile to make.
struct Function {
  std::string name = {};
  std::string algorithm;
  DType dtype = DType::float32;
  Knobs knobs;
  std::vector<std::string> words = {};  ///< Further ones of that program's command line.
  std::string pass = {};                ///< Of a pipeline, as JSON.
  bool for_baseline = false;  ///< For every processor of the target's kind, whatever the target's level.
  /// A larger cubin is left empty, and the driver then compiles the PTX at the first call.
  std::uintmax_t max_cubin_bytes = UINTMAX_MAX;

  bool operator==(const Function&) const = default;

  /// Compiles in a scalar, or the extent and the stride of each axis of a buffer, where those are given.
  void bind(const std::string& argument, const Bindings& values);
};

std::vector<Setting> settings_of(const Knobs& knobs);
Knobs knobs_of(const VariantInfo& variant);

/// The entries of `table` with that type, at the best level for `target`, for which `suits` holds.
template <class Table, class Suits>
std::vector<VariantInfo> suiting(const Table& table, Target target, DType dtype, const Suits& suits) {
  std::vector<VariantInfo> found;
  for (const auto& variant : table) {
    const bool runs = target == Target::cuda ? variant.target == target : variant.target <= target;
    const bool is_best = found.empty() || variant.target == found.front().target;
    if (runs && is_best && variant.dtype == dtype && suits(variant)) found.push_back(variant);
  }
  if (found.empty())
    fail("this build has no {} kernel for {} that suits the problem", name_of(target), name_of(dtype));
  return found;
}

}  // namespace halokit::explore
