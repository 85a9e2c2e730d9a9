#pragma once

#include "explore/emit/library.h"

namespace halokit::explore {

/// A rotation from the view `input` to the view `output`.
struct WarpCall {
  std::optional<double> degrees;  ///< Without them, the argument `angle`.
  RotateOptions options;
  Shape shape;  ///< Of the input, unless the request's size is free.
  DType in_dtype;
  DType out_dtype;
};

/// C++ for its `emitted::Rotation`.
std::string rotation_of(const WarpCall& call);

/// Statements that run it with that kernel.
std::string warp_launches(Library& library, const WarpCall& call, const Function& kernel);

}  // namespace halokit::explore
