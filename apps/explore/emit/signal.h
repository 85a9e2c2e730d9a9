#pragma once

#include "explore/emit/library.h"

namespace halokit::explore {

/// A FIR filter from the view `input` to the view `output`.
struct FirCall {
  ConstView taps;   ///< Dense float64.
  bool takes_taps;  ///< Those are only an example of the argument `taps`.
  FirOptions options;
  DType in_dtype;
  DType out_dtype;
};

/// Statements that run it with that kernel.
std::string fir_launches(Library& library, const FirCall& call, const Function& kernel);

}  // namespace halokit::explore
