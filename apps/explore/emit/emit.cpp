#include "explore/emit/emit.h"

#include <fstream>

#include "explore/emit/check.h"
#include "explore/emit/entry.h"
#include "explore/emit/link.h"
#include "halokit/io.h"
#include "specialized/kernel_file.h"

namespace halokit::explore {
namespace {

/// The statements of a library that calls halokit's own function.
std::string hosted_body(Library& library, const Problem& problem, const std::optional<Json>& candidate) {
  std::string kernel = "nullptr";
  if (candidate) {
    std::string variants, bindings;
    for (const Function& function : problem.functions(*candidate, library.request.target, true))
      variants += library.add_variant(function) + ", ";
    for (const auto& binding : decode_bindings(candidate->at("bindings")))
      bindings += binding ? fmt::format("std::int64_t({:#x}U), ", static_cast<std::uint64_t>(*binding))
                          : "std::nullopt, ";
    kernel = fmt::format("&process_wide([] {{ return Specialized{{\"{}\", {}{{{}}}}}; }})",
                         problem.algorithm(), variants, bindings);
  }
  return fmt::format("with_halokit(run, Target::{}, {}, \"{}\", [&](const Execution& execution) {{\n{}\n}});",
                     name_of(library.request.target), kernel, problem.key_prefix(), problem.emission().call);
}

}  // namespace

void check_emission(const Request& request, const Problem& problem, const Builder& builder) {
  const std::string& name = request.name;
  const bool is_identifier =
      !name.empty() && std::isalpha(static_cast<unsigned char>(name.front())) != 0 &&
      std::ranges::all_of(name, [](unsigned char c) { return std::isalnum(c) != 0 || c == '_'; });
  if (!is_identifier) fail("the name {:?} must be a letter, and then letters, digits and underscores", name);
  static_cast<void>(problem.emission());
  if (request.is_for_arm() &&
      !problem.stands_alone(knobs_of(problem.shipped(request.target).front()), request.target)) {
    fail(
        "for Arm there are direct filters of images and signals, pipelines and rotations of 1, 3 or 4 "
        "channels (in colour, of "
        "uint8, uint16 or float32), but not this problem");
  }
  check_tools(request, builder);
  std::filesystem::create_directories(request.emit);
}

void emit(const Request& request, const Problem& problem, const Builder& builder,
          const std::optional<Json>& candidate) {
  const bool is_hosted = !candidate || !problem.stands_alone(candidate->at("knobs"), request.target);
  if (is_hosted && request.is_for_arm())
    fail("these knobs take the channels of a pixel apart, which a library for Arm cannot");
  const Emission emission = problem.emission();
  Library library(request, builder);
  const std::string body =
      is_hosted ? hosted_body(library, problem, candidate) : problem.launches(library, *candidate);
  const std::string header = emitted_header(request, emission);

  const WorkFolder folder;
  std::ofstream(folder / "emitted.h") << header;
  std::ofstream(folder / "entry.cpp") << emitted_source(library, emission, body, is_hosted);
  const std::string object =
      link_library(request, builder, folder, is_hosted,
                   builder.compile(library.functions(), folder, Child::Deadline::max()).files);
  // Only these have kernels that no trial has run.
  if (request.runs_here() && !is_hosted && problem.is_shipped())
    check_emitted(request, emission, folder, object);
  const std::string archive = folder / "emitted.a";
  run_program({builder.tool("ar"), "rcsD", archive, object});

  const auto path = request.emit / ("lib" + request.name + ".a");
  io::write_atomically(path,
                       [&](std::ostream& out) { out << std::ifstream(archive, std::ios::binary).rdbuf(); });
  io::write_atomically(request.emit / (request.name + ".h"), [&](std::ostream& out) { out << header; });
  fmt::print("Wrote {} ({} kB) and its header\n", path.string(), std::filesystem::file_size(path) / 1000);
}

}  // namespace halokit::explore
