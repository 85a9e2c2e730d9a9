#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "core/variant.h"

/// Kernels that were compiled after the library: the explorer's candidates, the cache's, and emitted ones.
namespace halokit {

/// A scalar argument of a launch, or one extent or stride of a buffer.
struct Word {
  std::int64_t bits;
  bool is_coefficient;  ///< A weight or a position, as opposed to a size or a choice.
};

/// For each word of a launch, the value that was compiled in, if any.
using Bindings = std::vector<std::optional<std::int64_t>>;

/// Stands in for the shipped variants of one algorithm, and has their signature.
struct Specialized {
  using Function = void();

  std::string algorithm;
  Variant<Function> general{};  ///< Takes any arguments. With no function, launches are only observed.
  Variant<Function> exact{};    ///< The same knobs, but only for `bindings`. It may have no function.
  Bindings bindings = {};
  std::function<void(std::span<const Word>)> observer = {};
  /// A pipeline has these instead: a function for each of its passes, and for the CPU their definitions.
  std::vector<Variant<Function>> passes = {};
  std::vector<Variant<Function>> definitions = {};

  /// Which of the two takes these words. Null if none has a function.
  [[nodiscard]] const Variant<Function>* kernel_for(std::span<const Word> words) const;

  template <class TableVariant>
  [[nodiscard]] TableVariant as() const {
    TableVariant variant(general);
    variant.specialized = this;
    return variant;
  }
};

/// What a kernel is kept under. `coefficients` is empty where none can be compiled in.
struct ProblemKey {
  std::string sizes;
  std::string coefficients = {};
};

/// The values of a small host array of floats, exactly, as text.
std::string coefficients_of(const ConstView& values);

}  // namespace halokit
