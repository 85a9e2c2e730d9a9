#pragma once

#include "image_command.h"

namespace halokit::app {

/// What the subcommands that iterate share: options, progress, Ctrl-C and the final word on convergence.
class IterativeCommand : public ImageCommand {
 protected:
  using ImageCommand::ImageCommand;

  /// The operation's options, and those of the output.
  void add_iteration_options(const OptionList& options);

  /// The array for the result.
  [[nodiscard]] Array allocate_iterate(const io::Image& input, const std::optional<io::Image>& other);

  /// Shows progress on standard error, and ends the run on Ctrl-C.
  [[nodiscard]] Progress watch(std::optional<std::int64_t> iterations);

  /// Writes the result and reports the residual. A run that did not converge fails its file, and one that was
  /// interrupted ends the batch.
  void conclude(const Convergence& outcome, std::optional<double> tolerance, Array& result,
                const io::Image& input, int images_per_step);
};

}  // namespace halokit::app
