#pragma once

#include <filesystem>
#include <nlohmann/json.hpp>
#include <vector>

#include "halokit/execution.h"

namespace halokit::bench {

using Json = nlohmann::ordered_json;

/// The devices that `--device` asks to measure. Throws if it names CUDA and there is none.
std::vector<Device> devices_for(const Execution& execution);

inline const char* name_of(Device device) { return device == Device::cuda ? "cuda" : "cpu"; }

/// A results file, with its version and a description of the machine.
class Results {
 public:
  /// Nothing is written if `path` is empty. Throws now if its folder is missing.
  Results(std::filesystem::path path, const Execution& execution);

  /// Appends to the list called `section`, and rewrites the file, so that an interrupted run keeps its rows.
  void add(const char* section, Json row);

 private:
  std::filesystem::path path_;
  Json document_;
};

}  // namespace halokit::bench
