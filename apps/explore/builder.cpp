#include "explore/builder.h"

#include <unistd.h>

#include <fstream>
#include <iterator>
#include <sstream>

#include "core/cpu.h"
#include "core/stopwatch.h"
#include "core/thread_pool.h"
#include "explore/candidate_file.h"
#include "toolchain.h"

namespace halokit::explore {
namespace {

const std::string& compiler() {
  static const std::string path = find_compiler();
  return path;
}

/// Gives each function of Halide's runtime among those names a jump through `specialized_imports`.
std::string import_table(const std::set<std::string>& names) {
  std::string source = ".data\n.balign 8\n.globl specialized_imports\nspecialized_imports:\n";
  for (const std::string& name : names) {
    if (!name.starts_with("halide_")) continue;
    source += fmt::format(
        ".quad {0}.name\n{0}.slot: .quad 0\n.section .rodata\n{0}.name: .asciz \"{0}\"\n"
        ".text\n.globl {0}\n.hidden {0}\n{0}: jmp *{0}.slot(%rip)\n.data\n",
        name);
  }
  return source + ".quad 0\n";
}

}  // namespace

KnobRanges knobs_of(const std::string& algorithm) {
  std::istringstream lines(run_program({compiler(), algorithm}));
  KnobRanges knobs;
  for (std::string name; lines >> name;) {
    KnobRange& range = knobs.emplace_back(name, KnobRange()).second;
    std::getline(lines >> range.usual >> range.least >> range.most >> std::ws, range.help);
  }
  return knobs;
}

std::string whole_halide_target(const std::string& text) {
  const std::string line = run_program({compiler(), "target", text});
  return line.substr(0, line.find('\n'));
}

Builder::Builder(const Problem& problem, const Request& request, std::string halide_target)
    : problem_(problem),
      target_(request.target),
      threads_(request.threads),
      halide_target_(halide_target.empty() ? toolchain::targets.at(static_cast<std::size_t>(target_))
                                           : std::move(halide_target)),
      baseline_target_(request.is_for_arm() ? "arm-64-linux" : toolchain::targets.front()),
      tool_prefix_(request.is_for_arm() ? "aarch64-linux-gnu-" : "") {}

bool Builder::has_cubins() const { return target_ == Target::cuda && access(toolchain::ptxas, X_OK) == 0; }

std::string Builder::assemble(const std::string& stem, const std::string& source,
                              Child::Deadline deadline) const {
  std::ofstream(stem + ".s") << source << ".section .note.GNU-stack,\"\",@progbits\n";
  run_program({tool("as"), stem + ".s", "-o", stem + ".o"}, deadline);
  return stem + ".o";
}

std::set<std::string> Builder::undefined_symbols(const std::vector<std::string>& files) const {
  std::vector<std::string> command{tool("nm"), "--undefined-only"};
  command.insert(command.end(), files.begin(), files.end());
  std::istringstream words(run_program(command));
  std::set<std::string> names{std::istream_iterator<std::string>(words), {}};
  std::erase_if(names, [](const std::string& word) { return word.ends_with(':'); });
  return names;
}

Builder::Objects Builder::embed_cubins(const Function& function, const std::string& stem,
                                       Child::Deadline deadline) const {
  const std::vector<Setting> settings = settings_of(function.knobs);
  const int limit = schedules::LaunchKnobs{schedules::KnobSet(settings)}.registers;
  std::string source = ".section .rodata\n";
  int registers = 0;
  for (const int major : {8, 9}) {
    const std::string cubin = fmt::format("{}_{}.cubin", stem, major);
    std::vector<std::string> command{toolchain::ptxas, "-v", fmt::format("-arch=sm_{}0", major),
                                     stem + ".ptx",    "-o", cubin};
    if (limit < schedules::LaunchKnobs().registers) command.push_back(fmt::format("-maxrregcount={}", limit));
    std::istringstream report(run_program(command, deadline));
    if (std::filesystem::file_size(cubin) > function.max_cubin_bytes) std::ofstream(cubin) << '\0';
    registers = 0;
    for (std::string word; report >> word;) {
      int used = 0;
      if (word == "Used" && report >> used) registers = std::max(registers, used);
    }
    source += fmt::format(".globl {0}_sm{1}0\n.balign 16\n{0}_sm{1}0:\n.incbin {2:?}\n", function.name, major,
                          cubin);
  }
  return {{stem + ".o", assemble(stem + "_cubins", source, deadline)}, registers};
}

Builder::Objects Builder::compile_one(const Function& function, const WorkFolder& folder,
                                      Child::Deadline deadline) const {
  std::string knobs;
  for (const auto& [name, value] : function.knobs) knobs += fmt::format("{}:{},", name, value);
  const std::string stem = folder / function.name;
  std::vector<std::string> command{compiler(),
                                   function.algorithm,
                                   "target=" + (function.for_baseline ? baseline_target_ : halide_target_),
                                   "knobs=" + knobs,
                                   fmt::format("type={}", name_of(function.dtype)),
                                   "function=" + function.name,
                                   "out=" + stem};
  command.insert(command.end(), function.words.begin(), function.words.end());
  if (!function.pass.empty()) {
    std::ofstream(stem + ".json") << function.pass;
    command.push_back("pass=" + stem + ".json");
  }
  run_program(command, deadline);
  return has_cubins() && !function.for_baseline ? embed_cubins(function, stem, deadline)
                                                : Objects{{stem + ".o"}};
}

Builder::Objects Builder::compile(const std::vector<Function>& functions, const WorkFolder& folder,
                                  Child::Deadline deadline) const {
  std::vector<Objects> made(functions.size());
  parallel_for(std::ssize(functions), default_threads(),
               [&](std::int64_t index) { made[index] = compile_one(functions[index], folder, deadline); });
  Objects objects;
  for (const Objects& part : made) {
    objects.files.insert(objects.files.end(), part.files.begin(), part.files.end());
    objects.registers = std::max(objects.registers, part.registers);
  }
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
    std::vector<Function> functions = problem_.functions(candidate, target_, with_general);
    const std::vector<std::string> baseline = baseline_words(candidate.at("kind"));
    // Of two words with one name, the later counts.
    for (Function& function : functions)
      function.words.insert(function.words.begin(), baseline.begin(), baseline.end());
    const Objects objects = compile(functions, folder, deadline);
    std::vector<std::string> command{
        "ld",
        "-shared",
        "-s",
        "-o",
        folder / "kernel.so",
        assemble(folder / "imports", import_table(undefined_symbols(objects.files)), deadline)};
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
