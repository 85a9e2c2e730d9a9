#include "explore/emit.h"

#include <fmt/format.h>

#include <algorithm>
#include <fstream>
#include <iterator>
#include <sstream>

#include "explore/emit_pipeline.h"
#include "explore/emit_source.h"
#include "toolchain.h"

namespace halokit::explore {
namespace {

/// A file of this installation, wherever that has been moved.
std::string installed(const char* relative) {
  const auto path = std::filesystem::read_symlink("/proc/self/exe").parent_path().parent_path() / relative;
  if (!std::filesystem::exists(path))
    fail("{} is missing: emitting needs the components library and explore", path.string());
  return path;
}

void compile_entry(const std::string& source, const std::string& object) {
  // On another machine the compiler that built this may lie elsewhere.
  const std::filesystem::path compiler = toolchain::compiler;
  const std::string headers = installed(toolchain::headers);
  std::vector<std::string> command{std::filesystem::exists(compiler) ? compiler : compiler.filename()};
  command.insert(command.end(), {"-c", source, "-o", object, "-std=c++20", "-O1", "-fPIC", "-w",
                                 "-I" + headers, "-I" + headers + "/include", "-I" + headers + "/.."});
  if (std::string_view(toolchain::compiler_kind) == "GNU") command.emplace_back("-fno-gnu-unique");
  run_program(command);
}

/// The symbols that an object or a library needs from elsewhere.
std::set<std::string> undefined_symbols(const std::string& file) {
  std::istringstream words(run_program({"nm", "-u", file}));
  return {std::istream_iterator<std::string>(words), {}};
}

/// The library's copy of Halide's runtime has private names; see generators/cmake/private_runtime.cmake.
void use_private_runtime(const std::string& object) {
  std::vector<std::string> command{"objcopy", object};
  for (const std::string& name : undefined_symbols(object)) {
    if (name.starts_with("halide_")) command.push_back(fmt::format("--redefine-sym={0}=halokitrt_{0}", name));
  }
  run_program(command);
}

/// Defines the shipped kernels of the other device, so that the linker leaves the real ones out. Host data
/// for the GPU, such as taps, is still converted on the CPU.
std::string stand_ins(Target target) {
  std::string source = ".text\n";
  for (const std::string& name : undefined_symbols(installed(toolchain::library))) {
    const bool is_cuda = name.find("_cuda") != std::string::npos;
    const bool is_cpu = name.ends_with("_baseline") || name.ends_with("_avx2") || name.ends_with("_avx512");
    const bool unwanted = target == Target::cuda ? is_cpu && !name.starts_with("halokit_convert_") : is_cuda;
    const bool is_kernel = name.starts_with("halokit_") && !name.ends_with(".o:");
    if (is_kernel && unwanted) source += fmt::format(".globl {0}\n{0}:\n", name);
  }
  return source + "ud2\n.section .note.GNU-stack,\"\",@progbits\n";
}

}  // namespace

void check_emission(const Request& request, const Problem& problem) {
  const std::string& name = request.name;
  const bool is_identifier =
      !name.empty() && std::isalpha(static_cast<unsigned char>(name.front())) != 0 &&
      std::all_of(name.begin(), name.end(), [](unsigned char c) { return std::isalnum(c) != 0 || c == '_'; });
  if (!is_identifier) fail("the name {:?} must be a letter, and then letters, digits and underscores", name);
  static_cast<void>(problem.emission());
  static_cast<void>(installed(toolchain::library));
  std::filesystem::create_directories(request.emit);
}

void emit(const Request& request, const Campaign& campaign, const Json& candidate) {
  const WorkFolder folder;
  const std::string& name = request.name;
  const Problem& problem = campaign.problem();
  const PipelineProblem* const pipeline = problem.as_pipeline();
  const Builder::Objects objects =
      pipeline != nullptr
          ? campaign.builder().compile_passes(candidate, false, folder, Child::Deadline::max())
          : campaign.builder().compile(candidate, true, folder, Child::Deadline::max());
  const std::string header =
      pipeline != nullptr ? emitted_header(request, *pipeline) : emitted_header(request, problem);
  std::ofstream(folder / "emitted.h") << header;
  std::ofstream(folder / "entry.cpp")
      << (pipeline != nullptr ? emitted_source(request, *pipeline, candidate, objects.has_cubins)
                              : emitted_source(request, problem, candidate, objects.has_cubins));
  std::ofstream(folder / "stand_ins.s") << stand_ins(request.target);
  run_program({"as", folder / "stand_ins.s", "-o", folder / "stand_ins.o"});
  compile_entry(folder / "entry.cpp", folder / "entry.o");

  const std::string object = folder / (name + ".o"), archive = folder / "emitted.a";
  std::vector<std::string> link{
      "ld", "-r", "-S", "--force-group-allocation", "-o", object, folder / "entry.o", folder / "stand_ins.o"};
  for (const std::string& file : objects.files) use_private_runtime(file);
  link.insert(link.end(), objects.files.begin(), objects.files.end());
  link.insert(link.end(), {installed(toolchain::library), installed(toolchain::fmt_library)});
  run_program(link);
  run_program({"objcopy", "-G", name, "-G", name + "_output_size", "-G", name + "_error", object});
  run_program({"ar", "rcsD", archive, object});

  const auto library = request.emit / ("lib" + name + ".a");
  io::write_atomically(library,
                       [&](std::ostream& out) { out << std::ifstream(archive, std::ios::binary).rdbuf(); });
  io::write_atomically(request.emit / (name + ".h"), [&](std::ostream& out) { out << header; });
  fmt::print("Wrote {} and its header\n", library.string());
}

}  // namespace halokit::explore
