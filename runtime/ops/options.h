#pragma once

#include <optional>
#include <span>
#include <string>
#include <variant>
#include <vector>

#include "halokit/nd.h"
#include "ops/names.h"

/// Each operation's options, as the command, Python and the explorer offer them.
namespace halokit {

/// A field of any enum that has `names_of`.
class EnumField {
 public:
  template <class Enum>
  requires std::is_enum_v<Enum> EnumField(Enum* field) : names_(names_of<Enum>), field_(field) {
    static_assert(sizeof(Enum) == sizeof(int));
  }

  [[nodiscard]] std::span<const std::string_view> names() const { return names_; }
  [[nodiscard]] std::string_view get() const;
  /// Throws for a name that is none of `names`. `option` is for the message.
  void set(std::string_view name, std::string_view option) const;

 private:
  std::span<const std::string_view> names_;
  void* field_;
};

/// A distance along x and y that is written as one number if both are equal, and is (0, 0) if not given.
struct Spacing {
  Offset* field;
};

/// (x, y), or for a volume (x, y, z).
struct Origin {
  Offset* field;
  std::int64_t* z;
};

/// One size, or one for each axis. The command writes them WxH or WxHxD, with the last axis first.
struct AxisSizes {
  std::vector<std::int64_t>* field;
};

/// One number, or one for each channel.
struct Fills {
  double* field;
  std::vector<double>* each;

  void assign(std::vector<double> values) const {
    *field = values.size() == 1 ? values.front() : 0;
    *each = values.size() == 1 ? std::vector<double>() : std::move(values);
  }
};

/// What the field holds before anything is assigned is the option's default. A list of numbers has one, or
/// one for each axis; if it starts empty, the option is required.
struct Option {
  const char* name;  ///< As in C++ and Python.
  const char* help;
  std::variant<bool*, int*, std::int64_t*, std::uint64_t*, double*, std::optional<std::int64_t>*,
               std::optional<double>*, Origin, std::optional<Point>*, std::vector<Shape>*, Spacing, EnumField,
               std::vector<double>*, std::vector<int>*, AxisSizes, nd::Footprint*, Fills,
               std::optional<std::array<double, 4>>*>
      field;
};

using OptionList = std::vector<Option>;

/// A name as the command and the explorer's logs spell it: zero-phase for zero_phase.
std::string with_dashes(std::string name);

Option border_option(Border& border);
Option fill_option(double& fill);
Option nan_option(NanPolicy& nan);

// Arrays, such as a mask, are left out: each front end has its own way to take them.
OptionList options_of(Execution& execution);
OptionList options_of(ConvolveOptions& options);
OptionList options_of(nd::GaussianOptions& options);
OptionList options_of(nd::RankOptions& options);
OptionList options_of(nd::PeakOptions& options);
OptionList options_of(nd::DeconvolveOptions& options);
OptionList options_of(WarpOptions& options);
OptionList options_of(RotateOptions& options);
OptionList options_of(nd::ResizeOptions& options);
OptionList options_of(nd::RegisterOptions& options);
OptionList options_of(StencilOptions& options);
OptionList options_of(ReconstructOptions& options);
OptionList options_of(FirOptions& options);
OptionList options_of(ResampleOptions& options);
OptionList options_of(IirOptions& options);
OptionList options_of(MatchOptions& options);
OptionList options_of(TrackerOptions& options);
OptionList options_of(PivOptions& options);
OptionList options_of(NoiseOptions& options);

}  // namespace halokit
