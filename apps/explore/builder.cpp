#include "explore/builder.h"

#include <unistd.h>

#include <fstream>
#include <iterator>
#include <set>
#include <sstream>

#include "core/stopwatch.h"
#include "core/thread_pool.h"
#include "explore/candidate_file.h"
#include "explore/pass_file.h"
#include "explore/problems/pipeline.h"
#include "toolchain.h"

namespace halokit::explore {
namespace {

const std::string& compiler() {
  static const std::string path = find_compiler();
  return path;
}

std::string assemble(const std::string& stem, const std::string& source, Child::Deadline deadline) {
  std::ofstream(stem + ".s") << source << ".section .note.GNU-stack,\"\",@progbits\n";
  run_program({"as", stem + ".s", "-o", stem + ".o"}, deadline);
  return stem + ".o";
}

/// Assembles the PTX for each architecture, and embeds the results.
void add_cubins(const std::string& stem, const std::string& function, Builder::Objects& objects,
                Child::Deadline deadline) {
  std::string source = ".section .rodata\n";
  for (const int major : {8, 9}) {
    const std::string cubin = fmt::format("{}_{}.cubin", stem, major);
    std::istringstream report(run_program(
        {toolchain::ptxas, "-v", fmt::format("-arch=sm_{}0", major), stem + ".ptx", "-o", cubin}, deadline));
    objects.registers = 0;
    for (std::string word; report >> word;) {
      int used = 0;
      if (word == "Used" && report >> used) objects.registers = std::max(objects.registers, used);
    }
    source +=
        fmt::format(".globl {0}_sm{1}0\n.balign 16\n{0}_sm{1}0:\n.incbin {2:?}\n", function, major, cubin);
  }
  objects.files.push_back(assemble(stem + "_cubins", source, deadline));
  objects.has_cubins = true;
}

/// Gives each function of Halide's runtime that the objects call a jump through `specialized_imports`.
std::string import_table(const std::vector<std::string>& files, const WorkFolder& folder,
                         Child::Deadline deadline) {
  std::vector<std::string> command{"nm", "-u"};
  command.insert(command.end(), files.begin(), files.end());
  std::istringstream words(run_program(command, deadline));
  const std::set<std::string> names{std::istream_iterator<std::string>(words), {}};
  std::string source = ".data\n.balign 8\n.globl specialized_imports\nspecialized_imports:\n";
  for (const std::string& name : names) {
    if (!name.starts_with("halide_")) continue;
    source += fmt::format(
        ".quad {0}.name\n{0}.slot: .quad 0\n.section .rodata\n{0}.name: .asciz \"{0}\"\n"
        ".text\n.globl {0}\n.hidden {0}\n{0}: jmp *{0}.slot(%rip)\n.data\n",
        name);
  }
  return assemble(folder / "imports", source + ".quad 0\n", deadline);
}

}  // namespace

Builder::Builder(const Problem& problem, Target target, int threads, std::string halide_target)
    : problem_(problem),
      target_(target),
      threads_(threads),
      halide_target_(halide_target.empty() ? toolchain::targets.at(static_cast<std::size_t>(target))
                                           : std::move(halide_target)) {}

std::map<std::string, KnobRange> Builder::knob_ranges() const {
  std::istringstream lines(run_program({compiler(), problem_.algorithm()}));
  std::map<std::string, KnobRange> ranges;
  for (std::string name; lines >> name;)
    lines >> ranges[name].usual >> ranges[name].least >> ranges[name].most;
  return ranges;
}

void Builder::Objects::add(const Objects& more) {
  files.insert(files.end(), more.files.begin(), more.files.end());
  has_cubins = has_cubins || more.has_cubins;
  registers = std::max(registers, more.registers);
}

Builder::Objects Builder::compile_function(const Json& candidate, const std::string& function, Target level,
                                           std::vector<std::string> words, const WorkFolder& folder,
                                           Child::Deadline deadline) const {
  std::string knobs;
  for (const auto& [name, value] : candidate.at("knobs").get<Knobs>())
    knobs += fmt::format("{}:{},", name, value);
  const std::string stem = folder / function;
  const std::string target =
      level == target_ ? halide_target_ : toolchain::targets.at(static_cast<std::size_t>(level));
  words.insert(words.begin(), {compiler(), candidate.at("algorithm"), "target=" + target, "knobs=" + knobs,
                               fmt::format("type={}", name_of(problem_.kernel_dtype())),
                               "function=" + function, "out=" + stem});
  run_program(words, deadline);
  Objects objects{{stem + ".o"}};
  if (level == Target::cuda && access(toolchain::ptxas, X_OK) == 0)
    add_cubins(stem, function, objects, deadline);
  return objects;
}

std::vector<std::string> Builder::baseline_words(const std::string& kind) const {
  constexpr int h100_multiprocessors = 132;
  if (kind == "knobs" || kind == "specialized") return {};
  const Json& size = problem_.description().at("size");
  return {"schedule=" + kind,
          fmt::format("parallelism={}", target_ == Target::cuda ? h100_multiprocessors : threads_),
          "width=" + size[0].dump(), "height=" + size[1].dump()};
}

Builder::Objects Builder::compile(const Json& candidate, bool with_general, const WorkFolder& folder,
                                  Child::Deadline deadline) const {
  const std::string kind = candidate.at("kind");
  const std::string bindings = "words=" + candidate.value("bindings", "");
  std::vector<std::string> words = baseline_words(kind);
  if (!words.empty()) words.push_back(bindings);
  Objects objects;
  if (kind != "specialized" || with_general)
    objects.add(compile_function(candidate, "specialized_general", target_, words, folder, deadline));
  if (kind == "specialized")
    objects.add(compile_function(candidate, "specialized_exact", target_,
                                 {bindings, "coefficients=" + candidate.value("coefficients", "")}, folder,
                                 deadline));
  return objects;
}

Builder::Objects Builder::compile_passes(const Json& candidate, bool with_definitions,
                                         const WorkFolder& folder, Child::Deadline deadline) const {
  const std::vector<abi::Pass> passes = problem_.as_pipeline()->plan(candidate.at("knobs"), target_).passes;
  const auto file_of = [&](std::size_t pass) { return folder / fmt::format("pass_{}.json", pass); };
  // The largest start first, so that all end together.
  std::vector<std::pair<std::size_t, bool>> functions;
  for (std::size_t pass = 0; pass < passes.size(); ++pass) {
    std::ofstream(file_of(pass)) << Json(passes[pass]);
    functions.emplace_back(pass, false);
    if (with_definitions) functions.emplace_back(pass, true);
  }
  std::ranges::stable_sort(functions, std::greater(),
                           [&](const auto& function) { return passes[function.first].values.size(); });
  std::vector<Objects> made(functions.size());
  parallel_for(std::ssize(functions), threads_, [&](std::int64_t index) {
    const auto [pass, is_definition] = functions[index];
    std::vector<std::string> words = baseline_words(is_definition ? "check" : candidate.at("kind"));
    words.push_back("pass=" + file_of(pass));
    made[index] =
        compile_function(candidate, fmt::format("{}_{}", is_definition ? "definition" : "pass", pass),
                         is_definition ? Target::baseline : target_, words, folder, deadline);
  });
  Objects objects;
  for (const Objects& part : made) objects.add(part);
  return objects;
}

void Builder::build_default(const std::filesystem::path& file) const {
  const Json built =
      build({{"kind", "knobs"}, {"algorithm", problem_.algorithm()}, {"knobs", Json::object()}}, true, file,
            INFINITY);
  if (built.contains("message")) fail("{}", built.value("message", ""));
}

Json Builder::build(const Json& candidate, bool with_general, const std::filesystem::path& file,
                    double seconds) const {
  Stopwatch stopwatch;
  const Child::Deadline deadline = Child::in_seconds(seconds);
  const WorkFolder folder;
  KernelFile kernel{kernel_build(),
                    "",
                    "",
                    candidate.at("algorithm"),
                    candidate.at("kind"),
                    target_,
                    problem_.kernel_dtype(),
                    candidate.at("knobs"),
                    decode_bindings(candidate.value("bindings", ""))};
  Json fields;
  try {
    const Objects objects = problem_.as_pipeline() != nullptr
                                ? compile_passes(candidate, true, folder, deadline)
                                : compile(candidate, with_general, folder, deadline);
    std::vector<std::string> command{
        "ld", "-shared", "-s", "-o", folder / "kernel.so", import_table(objects.files, folder, deadline)};
    command.insert(command.end(), objects.files.begin(), objects.files.end());
    run_program(command, deadline);
    if (objects.registers > 0) fields["registers"] = objects.registers;
  } catch (const Error& error) {
    return {{"status", "uncompiled"}, {"message", error.what()}};
  }
  std::ostringstream code;
  code << std::ifstream(folder / "kernel.so", std::ios::binary).rdbuf();
  kernel.code = code.str();
  write_candidate(file, kernel);
  fields["compile_seconds"] = stopwatch.lap();
  return fields;
}

}  // namespace halokit::explore
