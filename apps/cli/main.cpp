#include <fmt/core.h>

#include <csignal>
#include <cstdio>
#include <exception>

#include "command.h"

namespace {

constexpr int failure_status = 1;
constexpr int usage_status = 2;

/// CLI11 takes [a,b] for a list of two, which only numbers and settings can be.
std::string as_path_if_bracketed(const std::string& argument) {
  if (!argument.starts_with('[') || !argument.ends_with(']')) return argument;
  std::error_code unknown;
  const bool is_list = argument.find('=') != std::string::npos ||
                       argument.find_first_not_of("[]0123456789.,x+-e ") == std::string::npos;
  return is_list && !std::filesystem::exists(argument, unknown) ? argument : "./" + argument;
}

int run(int argc, char** argv) {
  using namespace halokit::app;
  CLI::App parser("Fast sliding-window algorithms for images and signals, on the CPU and with CUDA.",
                  "halokit");
  parser.set_version_flag("--version", halokit::version());
  parser.require_subcommand(0, 1);
  std::vector<std::unique_ptr<Command>> commands;
  for (CommandMaker* make : {info_command, noise_command, convolve_command, rotate_command, warp_command})
    commands.push_back(make(parser));
  for (const halokit::CatalogEntry& entry : halokit::catalog())
    commands.push_back(catalog_command(parser, entry));
  for (CommandMaker* make :
       {deconvolve_command, find_peaks_command, reconstruct_command, stencil_command, fir_command,
        iir_command, resample_command, corr2_command, match_command, register_command, track_command,
        piv_command, run_command, explore_command, specialize_command, cache_command, bench_command})
    commands.push_back(make(parser));

  try {
    std::vector<std::string> reversed;
    for (int index = argc - 1; index > 0; --index) reversed.push_back(as_path_if_bracketed(argv[index]));
    parser.parse(reversed);
    for (const auto& command : commands) {
      if (!command->chosen()) continue;
      command->run();
      if (std::fflush(stdout) != 0)
        halokit::fail(halokit::ErrorKind::file, "cannot write to standard output");
      return 0;
    }
  } catch (const CLI::Success& request) {
    return parser.exit(request);
  } catch (const CLI::ParseError& error) {
    fmt::print(stderr, "halokit: {} (see --help)\n", error.what());
    return usage_status;
  }
  fmt::print(stderr, "{}", parser.help());
  return usage_status;
}

}  // namespace

int main(int argc, char** argv) {
  // A write past `ulimit -f` then fails as on a full disk, instead of ending the process.
  std::signal(SIGXFSZ, SIG_IGN);
  try {
    return run(argc, argv);
  } catch (const std::exception& error) {
    std::fprintf(stderr, "halokit: %s\n", error.what());
    return failure_status;
  }
}
