#pragma once

#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "halokit/execution.h"
#include "halokit/nd_view.h"

namespace halokit {

/// A chain of filters and arithmetic that runs as one fused kernel. docs/pipelines.md describes its text.
///
/// It gives what its stages give one after another, each with its own border, to within their error bounds.
/// Copies share their kernels, and any thread may use one.
class Pipeline {
 public:
  struct Port {
    std::string name;
    std::optional<DType> dtype;  ///< None for an output that is a number.
    int channels;                ///< 0 for a number, and for an input that takes any from 1 to 4.
  };
  using Parameters = std::map<std::string, double>;

  /// Throws for a text that is no pipeline, with the line and the column.
  explicit Pipeline(std::string text);

  [[nodiscard]] std::vector<Port> inputs() const;
  /// For inputs with these channels; by default, with the declared ones or else one.
  [[nodiscard]] std::vector<Port> outputs(const std::vector<int>& input_channels = {}) const;
  /// With their defaults.
  [[nodiscard]] Parameters parameters() const;

  /// Writes the outputs that are images, and returns those that are numbers, each in their order.
  ///
  /// Arrays are (rows, columns) or (..., rows, columns, channels), all of one size and in one memory, and an
  /// image has under 2^31 samples. Inputs are broadcast along the batch. One may have any type that its
  /// declared type holds. An output may have any type, and may overlap the inputs but no other output.
  ///
  /// The first call for some types, channels and hardware takes its kernel from the cache. If that has none,
  /// it says so on standard error, and a child process compiles one, which needs the component `explore`.
  std::vector<double> run(const std::vector<nd::ConstView>& inputs, const std::vector<nd::View>& outputs,
                          const Parameters& parameters = {}, const Execution& execution = {}) const;

  class Program;  ///< For halokit's own tools.
  [[nodiscard]] const Program& program() const { return *program_; }

 private:
  std::shared_ptr<const Program> program_;
};

}  // namespace halokit
