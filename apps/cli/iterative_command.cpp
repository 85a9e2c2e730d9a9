#include "iterative_command.h"

#include <fmt/core.h>

#include <algorithm>
#include <csignal>
#include <limits>
#include <stdexcept>

#include "core/views.h"

namespace halokit::app {
namespace {

volatile std::sig_atomic_t interrupted = 0;

/// A second Ctrl-C ends the process at once.
void note_interrupt(int signal) {
  interrupted = 1;
  std::signal(signal, SIG_DFL);
}

}  // namespace

void IterativeCommand::add_iteration_options(const OptionList& options) {
  add_options(options);
  for (const char* flag : {"--iterations", "--tolerance", "--steps-per-pass"})
    check_flag(flag, CLI::Range(0.0, std::numeric_limits<double>::infinity()).description(""));
  add_output_options();
}

Array IterativeCommand::allocate_iterate(const io::Image& input, const std::optional<io::Image>& other) {
  const DType natural =
      std::max({stencil_type(input.pixels.dtype()), stencil_type((other ? *other : input).pixels.dtype()),
                stencil_type(dtype_.value_or(DType::float32))});
  return allocate(input.pixels.shape(), natural, input);
}

Progress IterativeCommand::watch(std::optional<std::int64_t> iterations) {
  std::signal(SIGINT, note_interrupt);
  return [this, iterations, stopwatch = Stopwatch(), silence = 0.0](const Convergence& now) mutable {
    silence += stopwatch.lap();
    if (silence >= 1) {
      silence = 0;
      remark(fmt::format("step {}{}, residual {:.3g}", now.iterations,
                         iterations ? fmt::format(" of {}", *iterations) : "", now.residual));
    }
    return interrupted == 0;
  };
}

void IterativeCommand::conclude(const Convergence& outcome, std::optional<double> tolerance, Array& result,
                                const io::Image& input, int images_per_step) {
  const std::string state =
      outcome.iterations > 0 || parser_.count("--iterations") > 0
          ? fmt::format("residual {:.3g} after {} steps", outcome.residual, outcome.iterations)
          : fmt::format("residual {:.3g}", outcome.residual);
  if (interrupted != 0)
    throw std::runtime_error(fmt::format("interrupted at {}; the result was not written", state));
  const std::int64_t step_bytes = images_per_step * dense_bytes(result.shape(), result.dtype());
  // The next mark takes the call's report away.
  const Report* const report = execution().report;
  const double seconds = report != nullptr ? report->compute_seconds : 0;
  finish_computing(step_bytes);
  write(result, input, {.keeps_units = false});
  if (report != nullptr && outcome.iterations > 0) {
    const double steps_per_second = static_cast<double>(outcome.iterations) / seconds;
    fmt::print(stderr, "{:.3g} cell updates/s, effective bandwidth {:.1f} GB/s\n",
               steps_per_second * static_cast<double>(result.shape().samples()),
               steps_per_second * static_cast<double>(step_bytes) * 1e-9);
  }
  if (!outcome.converged)
    return fall_short(
        fmt::format("not converged: {}, but the tolerance is {:g}", state, tolerance.value_or(0)));
  remark(state);
}

}  // namespace halokit::app
