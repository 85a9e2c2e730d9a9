#pragma once

#include <span>
#include <string>
#include <string_view>

#include "halokit/view.h"
#include "schedules/common/knobs.h"

namespace halokit {

/// What an object was generated for. The CPU levels are in rising order.
enum class Target { baseline, avx2, avx512, cuda };

/// Machine code for GPUs of one major compute capability.
struct Cubin {
  int major;
  const void* image;
};

using schedules::Setting;
struct Specialized;

/// One generated object, as described by its entry in a tuned table.
struct VariantInfo {
  std::string_view name;
  Target target;
  DType dtype;
  std::span<const Setting> settings;
  std::span<const Cubin> cubins;
  bool needs_vnni = false;  ///< AVX-512's integer dot products, which the level does not include.
  const Specialized* specialized = nullptr;  ///< If the variant stands for one, that has the functions.

  template <class Knobs>
  [[nodiscard]] constexpr Knobs read_knobs() const {
    return {schedules::KnobSet(settings)};
  }
};

/// As in "avx2/general/float32".
std::string describe(const VariantInfo& variant);

template <class Function, class Knobs = schedules::KnobSet>
struct Variant : VariantInfo {
  using Facts = typename Knobs::Facts;
  using Condition = bool(const Facts&);

  constexpr Variant(const VariantInfo& info = {}, Function* generated = nullptr, Condition* test = nullptr)
      : VariantInfo(info), function(generated), knobs(read_knobs<Knobs>()), condition(test) {}

  /// Whether it gives the right result for such a problem, and its entry's `if` holds.
  [[nodiscard]] bool suits(const Facts& facts) const {
    return knobs.can_take(facts) && (condition == nullptr || condition(facts));
  }

  Function* function;
  Knobs knobs;
  Condition* condition;
};

}  // namespace halokit
