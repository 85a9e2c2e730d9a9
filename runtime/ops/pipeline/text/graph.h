#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/fail.h"
#include "generators/pipeline/abi.h"
#include "halokit/convolve.h"
#include "halokit/rotate.h"

/// What the text of a pipeline says.
namespace halokit::pipelines {

using abi::Op;

constexpr std::size_t max_text_bytes = 1 << 20;
constexpr std::size_t max_nodes = 4096;
constexpr std::size_t max_ports = 16;  ///< Inputs, and likewise outputs.
constexpr std::size_t max_parameters = 64;
constexpr std::size_t max_name_length = 64;
constexpr int max_nesting = 64;
constexpr int max_channels = 4;
constexpr double max_repeats = 1e9;

/// In the text, counted from 1.
struct Place {
  int line = 1;
  int column = 1;
};

template <class... Args>
[[noreturn]] void fail_at(Place place, fmt::format_string<Args...> format, Args&&... args) {
  fail("line {}, column {}: {}", place.line, place.column, fmt::format(format, std::forward<Args>(args)...));
}

/// A call of a filter, with all but its images and its fill.
struct FilterCall {
  enum Kind {
    convolve,
    correlate,
    shift,
    rotate,
    warp_affine,
    warp_perspective,
    remap,
    gaussian,
    box,
    minimum,
    median,
    maximum
  };

  Kind kind = convolve;
  std::vector<std::vector<double>> numbers =
      {};                 ///< The kernel or matrix; or one row with the sigma, size, offset or angle.
  std::string name = {};  ///< Of the kernel, in place of its numbers.
  Border border = Border::constant;
  std::vector<double> origin = {0, 0};
  std::vector<double> order = {0};
  double truncate = 4;
  bool has_footprint = false;  ///< Its numbers are that of a rank filter, not a size.
  NanPolicy nan = NanPolicy::propagate;
  Interpolation interpolation = Interpolation::linear;
  std::vector<double> center = {};  ///< Of a rotation.

  [[nodiscard]] bool is_warp() const { return kind >= shift && kind <= remap; }
  bool operator==(const FilterCall&) const = default;
};

struct Node {
  enum Kind {
    constant,
    parameter,
    input,
    pointwise,
    filter,     ///< Of an image and a fill, and for `remap` the maps of x and y.
    channel,    ///< Of an image.
    stack,      ///< Of the channels of its operands.
    reduction,  ///< `op` folded over all samples of an image.
    samples,    ///< How many samples an image has.
    field,      ///< Within a loop: what the last step left.
    repeated,   ///< After a loop: a field at its end.
  };
  /// When it is known.
  enum Rank { fixed, number, image, total };

  Kind kind = constant;
  Rank rank = fixed;
  bool wide = false;  ///< It is float64. Numbers are held in that, and rounded where they meet float32.
  std::vector<int> operands = {};
  Op op = Op::constant;
  double value = 0;  ///< Of a constant.
  int index = 0;     ///< Of the parameter, the input, the filter or the loop.
  int part = 0;      ///< The channel, or which field of the loop.
  Place place = {};
};

/// The nodes from its first field up to its first result are its body.
struct Loop {
  int count = 0;
  std::vector<int> starts = {};
  std::vector<int> fields = {};
  std::vector<int> nexts = {};
  std::vector<int> results = {};
};

struct Port {
  std::string name;
  std::optional<DType> dtype = {};  ///< None for an output that is a number.
  int channels = 0;                 ///< 0 for any.
  std::vector<int> nodes = {};      ///< One; or once the channels are apart, one for each.
};

struct Parameter {
  std::string name;
  double value;
};

/// Operands come before their users.
struct Graph {
  std::vector<Node> nodes;
  std::vector<FilterCall> filters;
  std::vector<Loop> loops;
  std::vector<Port> inputs;
  std::vector<Port> outputs;
  std::vector<Parameter> parameters;

  int add(Node node) {
    nodes.push_back(std::move(node));
    return static_cast<int>(nodes.size()) - 1;
  }
};

/// Throws unless the loop at that place can take so many steps.
void check_count(Place place, double count);

/// Throws for a text that is no pipeline, with the line and the column.
Graph parse(std::string_view text);

}  // namespace halokit::pipelines
