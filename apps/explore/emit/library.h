#pragma once

#include "explore/builder.h"

namespace halokit::explore {

/// Gathers the kernels and the constants of an emitted library, for C++ that uses runtime/emitted.
class Library {
 public:
  Library(const Request& asked, const Builder& builder) : request(asked), builder_(builder) {}

  /// Names the function, if it is new. Returns the name of its `emitted::Kernel`.
  std::string add_kernel(Function function);
  /// For a function that halokit's own code launches. Returns its `Variant`, as C++.
  std::string add_variant(const Function& function);
  /// Returns the name of their `emitted::Constants`. The values are dense.
  std::string add_constants(const ConstView& values);
  /// Returns the name of an array of `Setting`.
  std::string add_settings(const Knobs& knobs);
  /// Puts `before` NAME `after` ahead of the entry, and returns the new name.
  std::string declare(const std::string& before, const std::string& after);

  /// Statements that run `best` on a processor with the target's instructions, and else what `plain()` gives.
  /// That also serves where the `condition` fails.
  std::string by_level(const std::string& best, const std::function<std::string()>& plain,
                       std::string condition = "") const;
  /// C++ that says whether the processor has them; empty if every one does.
  [[nodiscard]] std::string level_test() const;

  [[nodiscard]] const std::vector<Function>& functions() const { return functions_; }
  [[nodiscard]] const std::string& declarations() const { return declarations_; }

  const Request& request;

 private:
  /// Returns the names of its cubins, if it has any.
  std::vector<std::string> add_function(const Function& function);

  const Builder& builder_;
  std::vector<Function> functions_;
  std::vector<std::pair<Function, std::string>> kernels_;  ///< As they were asked for, and their names.
  std::string declarations_;
  int names_ = 0;
};

// C++ for values.
std::string literal(double value);
std::string literal(Shape shape);
std::string literal(DType dtype);
std::string c_type(DType dtype);

}  // namespace halokit::explore
