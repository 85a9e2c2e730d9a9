#pragma once

#include <CLI/CLI.hpp>
#include <filesystem>

#include "halokit/pipeline.h"

namespace halokit::app {

/// Throws with the file's name, and the line and column of a mistake.
Pipeline read_pipeline(const std::filesystem::path& path);

/// `--set NAME=VALUE`, which may be given several times.
CLI::Option* add_set_option(CLI::App& parser, Pipeline::Parameters& parameters);

}  // namespace halokit::app
