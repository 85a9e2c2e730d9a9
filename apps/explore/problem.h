#pragma once

#include <functional>
#include <map>
#include <memory>
#include <nlohmann/json.hpp>
#include <string>
#include <vector>

#include "ops/options.h"

namespace halokit::explore {

using Json = nlohmann::json;
using Knobs = std::map<std::string, int>;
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

/// What an emitted function does. The texts are C++ in terms of `in`, `out` and `execution`.
struct Emission {
  std::string formula;
  std::string out_shape;
  std::string call;
  std::string extra_parameter = {};
};

class PipelineProblem;

/// What `explore` and `specialize` work on. Its description is what logs and packs store.
class Problem {
 public:
  static std::unique_ptr<Problem> from(const Json& description);

  explicit Problem(Json description);
  virtual ~Problem() = default;

  [[nodiscard]] const Json& description() const { return description_; }
  [[nodiscard]] DType dtype() const { return dtype_; }
  [[nodiscard]] std::int64_t channels() const { return shape_.channels; }

  /// Null for an operation of the library.
  [[nodiscard]] virtual const PipelineProblem* as_pipeline() const { return nullptr; }

  /// The generator whose knobs are searched, and the type that it is run for.
  [[nodiscard]] virtual std::string algorithm() const = 0;
  [[nodiscard]] virtual DType kernel_dtype() const {
    return dtype_ == DType::float64 ? dtype_ : DType::float32;
  }
  [[nodiscard]] virtual DType out_dtype() const { return kernel_dtype(); }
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
  /// Whether a kernel for this machine alone should be compiled for its `dot_product_feature`.
  [[nodiscard]] virtual bool gains_from_dot_products() const { return false; }
  /// Changes shipped knobs so that the library lays its data out for the textbook form. Returns its
  /// generator, or nothing if the problem has no such form.
  virtual std::string make_plain(Knobs& /*knobs*/, bool /*autoscheduled*/) const { return {}; }

  /// With `in_float64`, the same values are given as that type: this is the reference.
  [[nodiscard]] virtual Workload prepare(Memory memory, bool in_float64) const;
  /// The error allowed, as a share of the largest output.
  [[nodiscard]] virtual double tolerance() const { return kernel_dtype() == DType::float64 ? 1e-12 : 2e-5; }

  /// A pipeline has none, nor the next `run`: it has any number of arrays.
  [[nodiscard]] virtual Emission emission() const { return {}; }

 protected:
  [[nodiscard]] virtual Shape out_shape() const { return shape_; }
  [[nodiscard]] virtual bool is_column_major() const { return false; }
  virtual void run(const ConstView& /*in*/, const View& /*out*/, const Execution& /*execution*/) const {}

  /// Sets the choices, numbers and flags that the description names.
  void assign(const OptionList& options) const;
  /// A field that holds rows of numbers.
  [[nodiscard]] Array matrix(const char* field) const;
  /// C++ that declares `name` as a view of such an array.
  static std::string declare(const char* name, const Array& values);

  /// The entries of `table` for the kernel's type, at the best level for `target`, for which `suits` holds.
  template <class Table, class Suits>
  [[nodiscard]] std::vector<VariantInfo> suiting(const Table& table, Target target,
                                                 const Suits& suits) const {
    std::vector<VariantInfo> found;
    for (const auto& variant : table) {
      const bool runs = target == Target::cuda ? variant.target == target : variant.target <= target;
      const bool is_best = found.empty() || variant.target == found.front().target;
      if (runs && is_best && variant.dtype == kernel_dtype() && suits(variant)) found.push_back(variant);
    }
    if (found.empty()) fail("this build has no {} kernels", name_of(target));
    return found;
  }

  Json description_;
  Shape shape_;
  DType dtype_;
};

using ProblemMaker = std::unique_ptr<Problem>(const Json&);
ProblemMaker convolve_problem, gaussian_problem, rotate_problem, stencil_problem, fir_problem, match_problem,
    pipeline_problem;

}  // namespace halokit::explore
