#include "explore/emit.h"

#include <fmt/format.h>

#include <algorithm>
#include <fstream>
#include <iterator>
#include <sstream>

#include "explore/emit_source.h"
#include "toolchain.h"

namespace halokit::explore {
namespace {

/// Defines the shipped kernels of the other device, so that the linker leaves the real ones out. Host data
/// for the GPU, such as taps, is still converted on the CPU.
std::string stand_ins(Target target) {
  std::istringstream words(run_program({"nm", "-u", toolchain::archives.front()}));
  std::string source = ".text\n";
  for (const std::string& name : std::set<std::string>{std::istream_iterator<std::string>(words), {}}) {
    const bool is_cuda = name.find("_cuda") != std::string::npos;
    const bool is_cpu = name.ends_with("_baseline") || name.ends_with("_avx2") || name.ends_with("_avx512");
    const bool unwanted = target == Target::cuda ? is_cpu && !name.starts_with("halokit_convert_") : is_cuda;
    if (name.starts_with("halokit_") && unwanted) source += fmt::format(".globl {0}\n{0}:\n", name);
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
  std::filesystem::create_directories(request.emit);
}

void emit(const Request& request, const Campaign& campaign, const Json& candidate) {
  const WorkFolder folder;
  const std::string& name = request.name;
  const Builder::Objects objects =
      campaign.builder().compile(candidate, true, folder, Child::Deadline::max());
  const std::string header = emitted_header(request, campaign.problem());
  std::ofstream(folder / "emitted.h") << header;
  std::ofstream(folder / "entry.cpp")
      << emitted_source(request, campaign.problem(), candidate, objects.has_cubins);
  std::ofstream(folder / "stand_ins.s") << stand_ins(request.target);
  run_program({"as", folder / "stand_ins.s", "-o", folder / "stand_ins.o"});
  std::vector<std::string> compile{toolchain::compiler, "-c", folder / "entry.cpp", "-o", folder / "entry.o"};
  compile.insert(compile.end(), toolchain::flags.begin(), toolchain::flags.end());
  run_program(compile);

  const std::string object = folder / (name + ".o"), archive = folder / "emitted.a";
  std::vector<std::string> link{
      "ld", "-r", "-S", "--force-group-allocation", "-o", object, folder / "entry.o", folder / "stand_ins.o"};
  link.insert(link.end(), objects.files.begin(), objects.files.end());
  link.emplace_back("--start-group");
  link.insert(link.end(), toolchain::archives.begin(), toolchain::archives.end());
  link.emplace_back("--end-group");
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
