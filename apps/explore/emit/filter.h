#pragma once

#include "explore/emit/library.h"
#include "ops/pipeline/filters.h"

namespace halokit::explore {

/// A filter from the view `in` to the view `out`.
struct FilterCall {
  pipelines::WholeFilter filter;
  Border border;
  double fill;
  DType in_dtype;
  DType out_dtype;
  std::int64_t channels;
  /// C++ for the fill, if it is known only when the library runs. `in` may then be a channel of an image too.
  std::string fill_value = {};
  /// The taps are instead those at `taps`. `filter` has the index of each among them, plus 1.
  bool takes_taps = false;
};

/// A direct or a separable kernel, with its knobs and its output's type, that suits any such call on the
/// `level`.
Function general_filter(const FilterCall& call, Target level);

/// Statements that run the filter with that kernel. It may be compiled for dense images of these `shapes`
/// alone.
std::string filter_launches(Library& library, const FilterCall& call, Function kernel,
                            const std::optional<std::pair<Shape, Shape>>& shapes = {});

}  // namespace halokit::explore
