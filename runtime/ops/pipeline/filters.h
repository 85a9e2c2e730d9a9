#pragma once

#include <functional>

#include "halokit/nd_view.h"
#include "ops/filter/taps.h"
#include "ops/pipeline/text/graph.h"

namespace halokit::pipelines {

/// out(x, y) = sum over (i, j) of tap (i, j) * image(x - anchor.x + i, y - anchor.y + j)
struct WholeFilter {
  std::vector<std::vector<double>> taps;  ///< Row by row, unless it has factors.
  std::optional<Factors> factors;
  Offset anchor;
};

/// The arrays are (items, rows, columns, channels).
struct UnfusedCall {
  nd::ConstView in;
  nd::View out;
  double fill;
  const Execution& execution;
  std::vector<nd::ConstView> maps = {};
};

/// A filter of a pipeline, in the ways that it can run.
struct FilterStage {
  /// One, or a row and then a column. There is none for a filter that is too large to fuse.
  std::vector<abi::Correlation> factors;
  Border border;
  Offset reach;                                     ///< The most pixels that it reads to either side.
  std::function<void(const UnfusedCall&)> unfused;  ///< By the library.
  /// For an emitted library, which has a kernel of its own in place of that. A rank filter or a warp has
  /// none.
  std::function<WholeFilter()> whole = {};
};

/// One for each of the graph's filters. Throws for arguments that the library would refuse, with their place.
std::vector<FilterStage> filter_stages(const Graph& graph);

}  // namespace halokit::pipelines
