#pragma once

#include <functional>
#include <map>
#include <memory>
#include <nlohmann/json.hpp>
#include <string>
#include <vector>

#include "core/dtypes.h"
#include "explore/emit/emission.h"
#include "explore/function.h"
#include "ops/options.h"

namespace halokit::explore {

using Json = nlohmann::json;
/// The values to try for each knob, rising.
using Space = std::map<std::string, std::vector<int>>;

/// A problem's seeded data, and the call on it.
struct Workload {
  std::function<void(const Execution&)> run;
  /// Computes afresh, and returns the whole output on the host.
  std::function<Array(const Execution&)> result = {};
  /// Drops what was prepared for the last kernel.
  std::function<void()> restart = [] {};
  /// For a problem that checks its own kernels, in place of `result`: describes a wrong output, if there is
  /// one.
  std::function<std::string(const Execution&)> check = {};
};

class Library;

/// What `explore` and `specialize` work on. Its description is what logs and packs store.
class Problem {
 public:
  static std::unique_ptr<Problem> from(const Json& description);
  /// Where no kernel of the target stores the integers that are asked for, the problem `converts` sums to
  /// them.
  static std::unique_ptr<Problem> from(Json description, Target target);

  explicit Problem(Json description);
  virtual ~Problem() = default;

  [[nodiscard]] const Json& description() const { return description_; }
  [[nodiscard]] DType dtype() const { return dtype_; }
  [[nodiscard]] std::int64_t channels() const { return shape_.channels; }

  /// If not, the kernel with the default knobs stands in for a shipped one, and no argument is compiled in.
  [[nodiscard]] virtual bool is_shipped() const { return true; }

  /// The generator whose knobs are searched, and the type that it is run for.
  [[nodiscard]] virtual std::string algorithm() const = 0;
  [[nodiscard]] virtual DType kernel_dtype() const { return sum_type(dtype_, out_dtype()); }
  [[nodiscard]] DType out_dtype() const { return asked_dtype_.value_or(usual_out_dtype()); }
  /// How the library's keys for that kernel begin.
  [[nodiscard]] virtual std::string key_prefix() const = 0;

  /// The shipped variants that could do the job on `target`, the default first.
  [[nodiscard]] virtual std::vector<VariantInfo> shipped(Target target) const = 0;
  [[nodiscard]] virtual Space space(Target target) const = 0;
  /// Sets the knobs that follow from the others. Returns false for those that cannot work or cannot win.
  virtual bool complete(Knobs& knobs, Target target) const = 0;
  /// Changes knobs so that one launch takes all the coefficients. Returns them for the generator, if it can
  /// compile them in; those that are scalar arguments need no more than binding.
  virtual std::string take_coefficients(Knobs& /*knobs*/) const { return {}; }
  /// Those that an emitted kernel with these knobs has compiled in unasked, since no result changes by it.
  [[nodiscard]] virtual std::string plain_coefficients(const Knobs& /*knobs*/, Target /*target*/) const {
    return {};
  }
  /// Whether a kernel for this machine alone should be compiled for its `dot_product_feature`.
  [[nodiscard]] virtual bool gains_from_dot_products() const { return false; }
  /// The schedules of the textbook form that are timed beside the knobs.
  [[nodiscard]] virtual std::vector<std::string> baselines(Target target) const {
    if (target == Target::cuda) return {"unscheduled", "Anderson2021"};
    return {"unscheduled", "Mullapudi2016", "Adams2019"};
  }
  /// Changes shipped knobs so that the library lays its data out for the textbook form. Returns its
  /// generator, or nothing if the problem has no such form.
  virtual std::string make_plain(Knobs& /*knobs*/, bool /*autoscheduled*/) const { return {}; }

  /// With `in_float64`, the same values are given as that type: this is the reference.
  [[nodiscard]] virtual Workload prepare(Memory memory, bool in_float64) const;
  /// The error allowed, as a share of the largest output.
  [[nodiscard]] virtual double tolerance() const { return is_wide() ? 1e-12 : 2e-5; }

  /// What a candidate is compiled to. A specialized one gets its general function only `with_general`.
  [[nodiscard]] virtual std::vector<Function> functions(const Json& candidate, Target target,
                                                        bool with_general) const;

  [[nodiscard]] virtual Emission emission() const = 0;
  /// Whether an emitted library with those knobs can do without halokit's own code. `launches` then gives its
  /// statements.
  [[nodiscard]] virtual bool stands_alone(const Knobs& /*knobs*/, Target /*target*/) const { return false; }
  virtual std::string launches(Library& /*library*/, const Json& /*candidate*/) const { return {}; }

 protected:
  [[nodiscard]] virtual Shape out_shape() const { return shape_; }
  [[nodiscard]] virtual DType usual_out_dtype() const { return sum_type(dtype_); }
  /// Whether the kernel has the argument `sample_type`.
  [[nodiscard]] virtual bool reads_any_type() const { return false; }
  [[nodiscard]] virtual bool is_column_major() const { return false; }
  /// A pipeline has none: it has any number of arrays.
  virtual void run(const ConstView& /*in*/, const View& /*out*/, const Execution& /*execution*/) const {}

  /// Whether the outputs keep the precision of float64.
  [[nodiscard]] bool is_wide() const {
    return kernel_dtype() == DType::float64 && out_dtype() != DType::float32;
  }
  /// Whether the taps, the weights or the angle are only an example of an emitted function's.
  [[nodiscard]] bool takes_arguments() const { return description_.value("arguments", false); }
  /// Of a function from the view `input` to the view `output`. `out_shape` is C++ in terms of the input's
  /// `shape`.
  [[nodiscard]] Emission image_emission(const std::string& formula, const std::string& out_shape,
                                        std::string call) const;
  /// Makes `name` the numbers of that field, for its `call`: fixed, or an argument.
  void add_coefficients(Emission& emission, const char* name, const Array& values) const;
  /// The kernel of a candidate, for any size.
  [[nodiscard]] Function emitted_kernel(const Json& candidate) const {
    return {"",
            algorithm(),
            kernel_dtype(),
            candidate.at("knobs"),
            {"coefficients=" + candidate.value("coefficients", "")}};
  }
  /// Adds one after the input's.
  static void add_parameter(Emission& emission, const Emission::Parameter& parameter);

  /// Sets the choices, numbers and flags that the description names.
  void assign(const OptionList& options) const;
  /// A field that holds rows of numbers.
  [[nodiscard]] Array matrix(const char* field) const;

  Json description_;
  Shape shape_;
  DType dtype_;
  std::optional<DType> asked_dtype_;  ///< Of the output.
};

using ProblemMaker = std::unique_ptr<Problem>(const Json&);
ProblemMaker convolve_problem, gaussian_problem, rotate_problem, stencil_problem, fir_problem, match_problem,
    pipeline_problem;

}  // namespace halokit::explore
