#pragma once

#include <CLI/CLI.hpp>
#include <memory>
#include <optional>
#include <string>

#include "core/stopwatch.h"
#include "flags.h"
#include "halokit/halokit.h"
#include "halokit/io.h"
#include "ops/catalog.h"

namespace halokit::app {

/// The options that every subcommand takes, and the timing that `--timing` prints.
class Command {
 public:
  Command(CLI::App& parent, const std::string& name, const std::string& summary, const std::string& example);
  virtual ~Command() = default;
  Command(const Command&) = delete;
  Command& operator=(const Command&) = delete;

  [[nodiscard]] bool chosen() const { return parser_.parsed(); }
  virtual void run() = 0;

 protected:
  void add_options(const OptionList& options);
  /// Makes a value outside `range` a usage error of a flag that is there already.
  void check_flag(const std::string& flag, const CLI::Validator& range);
  CLI::Option* add_size(Shape& shape, const std::string& help);
  void add_dtype(std::optional<DType>& dtype, const std::string& help);

  /// With a report attached if `--timing` was given.
  [[nodiscard]] Execution execution();

  /// What `--max-samples`, `--max-channels` and `--max-text-bytes` allow.
  [[nodiscard]] const io::ReadLimits& limits() const { return limits_; }

  // Work that goes block by block passes these marks for each, and their times add up.
  /// Marks the end of reading.
  void finish_reading();
  /// Marks the end of the library's work, which moved at least `bytes` through memory.
  void finish_computing(std::int64_t bytes);
  /// Marks the end of writing a block.
  void pause_writing();
  /// Marks the end of writing, and prints the times if they were asked for.
  void finish_writing();

  CLI::App& parser_;

 private:
  Execution execution_;
  io::ReadLimits limits_;
  bool timing_ = false;
  Report call_report_;
  Report report_;  ///< Of all calls.
  Stopwatch stopwatch_;
  double read_seconds_ = 0;
  double call_seconds_ = 0;
  double write_seconds_ = 0;
  std::int64_t bytes_ = 0;
};

using CommandMaker = std::unique_ptr<Command>(CLI::App&);
CommandMaker info_command, noise_command, convolve_command, rotate_command, warp_command, deconvolve_command,
    find_peaks_command, reconstruct_command, stencil_command, fir_command, iir_command, resample_command,
    corr2_command, match_command, register_command, track_command, piv_command, run_command, explore_command,
    specialize_command, cache_command, bench_command;
std::unique_ptr<Command> catalog_command(CLI::App& parent, const CatalogEntry& entry);

}  // namespace halokit::app
