#pragma once

#include <Halide.h>

#include <map>
#include <string>
#include <vector>

namespace halokit::compiler {

/// The NAME=VALUE words of the command line.
using Request = std::map<std::string, std::string>;

/// A pipeline with its schedule, and the arguments of its function.
struct Scheduled {
  Halide::Pipeline pipeline;
  std::vector<Halide::Argument> inputs;
};

/// The pass in the file `pass`. A `schedule` makes it the plain definition: "check" with its jitter, and any
/// other with estimates for images of `width` by `height`. An autoscheduler is left to the caller.
Scheduled pipeline_pass(Request& request, const Halide::Target& target);

}  // namespace halokit::compiler
