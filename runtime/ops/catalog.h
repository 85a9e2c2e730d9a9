#pragma once

#include <memory>
#include <span>

#include "halokit/nd_view.h"
#include "ops/options.h"

/// The neighbourhood operations. The command, Python and Dask offer each entry without knowing of it.
namespace halokit {

/// Makes an image of the input's shape, in which a pixel depends only on the input near it. An object holds
/// the options of one call.
class NeighbourhoodOperation {
 public:
  virtual ~NeighbourhoodOperation() = default;

  /// In Python's positional order. Dask needs a border to be declared by `border_option`.
  virtual OptionList options() { return {}; }
  /// How far, at most, a pixel of the result looks to either side along one of so many axes.
  [[nodiscard]] virtual std::int64_t halo(int axis, int axes) const = 0;
  /// The most values that an option has for the axes: 1 if it serves any number of them.
  [[nodiscard]] virtual std::size_t values_for_axes() const { return 1; }
  /// The result's type, unless the caller asks for another.
  [[nodiscard]] virtual DType result_type(DType input) const = 0;
  /// Whether the result is in the input's units, as a mean is but a derivative is not.
  [[nodiscard]] virtual bool keeps_units() const { return false; }
  /// `axes` names as many as the entry allows. `out` may have any type, and may overlap
  /// `images`.
  virtual void run(const nd::ConstView& images, const nd::View& out, const nd::Axes& axes,
                   const Execution& execution) const = 0;
};

template <class Derived>
std::unique_ptr<NeighbourhoodOperation> make_operation() {
  return std::make_unique<Derived>();
}

struct CatalogEntry {
  const char* name;           ///< Of the Python function, and with dashes of the subcommand.
  const char* summary;        ///< One line, without a full stop.
  const char* documentation;  ///< The formula, the result's type and the error bound.
  std::unique_ptr<NeighbourhoodOperation> (*make)();
  const char* python_example = "";                       ///< A doctest.
  const char* command_example = "photo.png result.npy";  ///< What follows the subcommand.
  int fewest_axes = 2;                                   ///< That it can work along.
  int most_axes = 2;
  bool keeps_alpha = false;  ///< The command leaves a picture's opacity as it is, unless told to filter it.
  /// Warns, instead of refusing, when the last axis is too long to be channels and no axes were named. Only
  /// for an operation that was released before that rule.
  bool guesses_channels = false;
};

std::span<const CatalogEntry> catalog();

/// The arithmetic of a stencil: float64 also for 16 bits, which float32 would not bring back exactly.
constexpr DType stencil_type(DType input) {
  return input == DType::uint8 || input == DType::float32 ? DType::float32 : DType::float64;
}

}  // namespace halokit
