#pragma once

#include "explore/emit/library.h"
#include "generators/pipeline/abi.h"

namespace halokit::explore {

/// The function of a pipeline's pass.
Function pass_function(const abi::Pass& pass, const Knobs& knobs);

/// C++ for the arguments of a pass: views, and numbers of type double.
struct PassOperands {
  std::vector<std::string> inputs = {};
  std::vector<std::string> scalars = {};
  std::vector<std::string> outputs = {};
};

/// Statements that declare the `size` and the `tile` of a pass over images like that view.
std::string pass_tiling(const abi::Pass& pass, const std::string& image);

/// The statement that then launches it.
std::string pass_launch(const std::string& kernel, const abi::Pass& pass, const PassOperands& operands);

/// Statements that convert the samples of one view into another's, as `halokit::copy` does.
std::string conversion(Library& library, const std::string& from, DType from_type, const std::string& to,
                       DType to_type, bool for_baseline);

}  // namespace halokit::explore
