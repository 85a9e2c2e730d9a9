#pragma once

#include <nanobind/stl/array.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/string_view.h>
#include <nanobind/stl/variant.h>
#include <nanobind/stl/vector.h>

#include "core/axes.h"
#include "halokit/nd.h"
#include "operand.h"
#include "ops/options.h"
#include "unlocked.h"

namespace halokit::python {

/// One call from Python. It reads that call's options, and names the operation and the option if one is bad.
class Request {
 public:
  /// `arguments` has `device` and `threads`, and the operation's options. `axes` count from the last.
  Request(std::string operation, nb::dict arguments, std::uintptr_t stream, std::vector<int> axes,
          bool channels_last);

  [[nodiscard]] const std::string& operation() const { return operation_; }
  [[nodiscard]] const Execution& execution() const { return execution_; }
  [[nodiscard]] const nd::Axes& axes() const { return axes_; }

  /// The axes of one image of `input`. Throws unless `fewest` to `most` were named.
  [[nodiscard]] ItemAxes image_axes(const Operand& input, int fewest = 2, int most = 2) const;

  /// `other`, which is one item, repeated over the batch of `input`. `name` is for messages.
  [[nodiscard]] nd::ConstView repeated(const Operand& other, const char* name, const Operand& input,
                                       const ItemAxes& item) const;
  /// The same, unless `other` has an item for each of the batch already.
  [[nodiscard]] nd::ConstView paired(const Operand& other, const char* name, const Operand& input,
                                     const ItemAxes& item) const;
  /// The same for an optional array that goes with images or volumes.
  [[nodiscard]] std::optional<nd::ConstView> paired(const Operand* other, const char* name,
                                                    const Operand& input) const;

  void assign(const OptionList& options) const;

  template <class Options>
  [[nodiscard]] Options options() const {
    Options result;
    assign(options_of(result));
    return result;
  }

  /// `name` must last as long as the program, as a literal does.
  [[nodiscard]] nb::object given(const char* name) const;

  /// `kind` says what the argument should have been.
  template <class Value>
  Value read(const char* name, std::string_view kind) const {
    const nb::object object = given(name);
    Value value{};
    if (nb::try_cast(object, value)) return value;
    throw nb::type_error(
        fmt::format("{}: {} must be {}, not {}", operation_, name, kind, nb::repr(object).c_str()).c_str());
  }

 private:
  std::string operation_;
  nb::dict arguments_;
  Interruption interruption_;
  Execution execution_;
  nd::Axes axes_;
};

/// For each option: its name, its help, its default and the text of its annotation.
nb::list describe_options(const OptionList& options);

}  // namespace halokit::python
