#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "halokit/io.h"

namespace halokit::app {

struct Job {
  std::filesystem::path input;
  std::filesystem::path output;
};

/// A job for each file, and for each image in a folder, with an output of the same stem in `folder`. Without
/// a `format`, it keeps its extension if that can be written, and else is PNG. Throws if two outputs have one
/// name.
std::vector<Job> plan_batch(const std::vector<std::filesystem::path>& inputs,
                            const std::filesystem::path& folder, const std::string& format);

/// Throws if writing an output would replace an input or another output, under whatever name or link.
void check_inputs_survive(const std::vector<std::filesystem::path>& inputs,
                          const std::vector<std::filesystem::path>& outputs);

/// The same for frames that came from `given`, which may name folders. `given` may list other inputs too.
void check_inputs_survive(const io::Frames& frames, std::vector<std::filesystem::path> given,
                          const std::vector<std::filesystem::path>& outputs);

}  // namespace halokit::app
