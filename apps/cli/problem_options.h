#pragma once

#include <CLI/CLI.hpp>
#include <array>
#include <map>
#include <optional>

#include "explore/problem.h"
#include "halokit/pipeline.h"
#include "ops/options.h"
#include "taps_option.h"

namespace halokit::app {

/// ALGORITHM and PROBLEM, as `explore` and `specialize` take them.
class ProblemOptions {
 public:
  explicit ProblemOptions(CLI::App& parser);

  /// Whether a size was given, or follows from the other options, or is needed only for timing.
  [[nodiscard]] bool has_size() const {
    return given_.contains("size") || given_.contains("search") || operation_ == "pipeline";
  }

  [[nodiscard]] const std::string& operation() const { return operation_; }
  [[nodiscard]] std::string method() const { return given_.value("method", "auto"); }

  /// With files read, so that it stands alone.
  [[nodiscard]] explore::Json describe(const io::ReadLimits& limits) const;

 private:
  template <class Value>
  CLI::Option* add(const std::string& name, const std::string& operations, const std::string& help);
  /// Those of an operation's own options that bear on its kernel.
  template <class Options>
  void add_declared(const std::string& operation, std::initializer_list<std::string_view> names);
  void add_flag(const std::string& name, const std::string& operations, const std::string& help);
  void add_size(const std::string& name, const std::string& operations, const std::string& help);
  void describe_templates(explore::Json& problem, const io::ReadLimits& limits) const;

  CLI::App& parser_;
  std::string operation_;
  std::filesystem::path pipeline_;
  Pipeline::Parameters parameters_;
  explore::Json given_ = explore::Json::object();
  std::map<std::string, std::string> operations_;  ///< That take each option; empty for all.
};

}  // namespace halokit::app
