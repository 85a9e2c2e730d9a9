#pragma once

#include "ops/pipeline/text/graph.h"

namespace halokit::pipelines {

/// The arrays that a pipeline is compiled for.
struct Signature {
  struct Input {
    DType dtype;
    int channels;
  };
  std::vector<Input> inputs;
  std::vector<DType> outputs;  ///< Of those that are images.

  /// With the declared types. Inputs that declare no channels have this many.
  static Signature declared(const Graph& graph, int channels);
  /// Reads what `describe` gives.
  static Signature parse(const std::string& text);
  /// As in "uint8x3 float32x1 to uint8".
  [[nodiscard]] std::string describe() const;
};

/// A pipeline for one signature. Its nodes have one channel each, and equal nodes are one.
struct Lowered {
  Graph graph;
  /// Over 1, the pipeline treats this many channels alike, and its nodes stand for them all.
  int spacing = 1;

  /// Of an output that is an image.
  [[nodiscard]] int channels(const Port& output) const {
    return static_cast<int>(output.nodes.size()) * spacing;
  }
};

/// Throws if the inputs are not as declared, or their channels do not fit what is done with them.
Lowered lower(const Graph& graph, const std::vector<Signature::Input>& inputs);

}  // namespace halokit::pipelines
