#pragma once

#include <string>
#include <vector>

namespace halokit::explore {

/// An emitted function. Its C++ is in terms of runtime/emitted.
struct Emission {
  struct Parameter {
    std::string type, name;
  };

  std::string comment;
  std::vector<Parameter> parameters;
  /// If there is a function for the output's size: its parameters, and statements that declare `out_shape`.
  std::vector<Parameter> size_parameters = {};
  std::string shapes = {};
  std::string setup = {};    ///< Statements that then check the arguments, and declare their views.
  std::string call = {};     ///< Of halokit's own function, with `execution`.
  std::string example = {};  ///< Declares the problem's own taps or angle, under their parameter's name.
};

}  // namespace halokit::explore
