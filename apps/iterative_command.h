#pragma once

#include "command.h"
#include "image_output.h"

namespace halokit::app {

/// float64 for samples that float32 would not bring back exactly, else float32.
DType arithmetic_for(DType samples);

/// What the subcommands that iterate share: options, progress, Ctrl-C and the final word on convergence.
class IterativeCommand : public Command {
 protected:
  using Command::Command;

  /// OUT and the options that steer a run. Returns `--iterations`.
  CLI::Option* add_iteration_options();

  /// The array for the result.
  [[nodiscard]] Array allocate(const io::Image& input, const std::optional<io::Image>& other) const;

  /// Shows progress on standard error, and ends the run on Ctrl-C.
  [[nodiscard]] Progress watch();

  /// Writes the result and reports the residual. Throws if the run was interrupted or did not converge.
  void conclude(const Convergence& outcome, const Array& result, const io::Image& input, int images_per_step);

  std::optional<std::int64_t> iterations_;
  std::optional<double> tolerance_;
  int steps_per_pass_ = 0;

 private:
  ImageOutput output_;
};

}  // namespace halokit::app
