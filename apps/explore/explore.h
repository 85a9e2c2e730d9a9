#pragma once

#include "explore/request.h"

namespace halokit::explore {

/// Sets the request's target from what the user wrote, which may be empty. Throws for one that nothing can be
/// made for.
void choose_target(Request& request, const std::string& text, Device device);

void explore(const Request& request);
void specialize(const Request& request);

/// Prints the knobs that an operation is searched with, by that method.
void list_knobs(const std::string& operation, const std::string& method);

/// Writes the kernel file of a pipeline with the default knobs, unchecked, for the library to load.
void compile_default(const Request& request, const std::filesystem::path& file);

/// Measures a pack. Its log is in its folder unless `log` is given.
void run_pack(const std::filesystem::path& folder, const std::filesystem::path& log, int threads);

/// Answers a `WorkerProcess`, a line at a time.
void serve_as_worker();

}  // namespace halokit::explore
