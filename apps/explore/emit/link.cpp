#include "explore/emit/link.h"

#include "core/cpu.h"
#include "core/thread_pool.h"
#include "toolchain.h"

namespace halokit::explore {
namespace {

/// A file of this installation, wherever that has been moved.
std::string installed(const std::string& relative) {
  const auto path = std::filesystem::read_symlink("/proc/self/exe").parent_path().parent_path() / relative;
  if (!std::filesystem::exists(path))
    fail("{} is missing: emitting needs the components library and explore", path.string());
  return path;
}

std::string compiler_for(const Request& request, const Builder& builder) {
  return request.is_for_arm() ? builder.tool("g++") : native_compiler();
}

class Linker {
 public:
  Linker(const Request& request, const Builder& builder, const WorkFolder& folder, bool is_hosted)
      : request_(request), builder_(builder), folder_(folder), is_hosted_(is_hosted) {}

  [[nodiscard]] std::string link(std::vector<std::string> objects) const {
    const std::vector<std::string> support = compile_sources();
    if (is_hosted_)
      std::ranges::for_each(objects, [this](const std::string& file) { use_private_runtime(file); });
    objects.insert(objects.end(), support.begin(), support.end());
    objects.push_back(is_hosted_ ? unwanted_kernels() : error_stubs(objects));
    if (is_hosted_) objects.insert(objects.end(), {installed(toolchain::library), cxx_runtime()});

    std::string whole = folder_ / (request_.name + ".o");
    std::vector<std::string> link{
        builder_.tool("ld"), "-r", "-S", "--gc-sections", "--force-group-allocation", "-u",
        request_.name,       "-o", whole};
    std::vector<std::string> hide{builder_.tool("objcopy"), "--strip-unneeded", whole};
    for (const char* const suffix : {"", "_on", "_output_size", "_error"})
      hide.push_back("-G" + request_.name + suffix);
    link.insert(link.end(), objects.begin(), objects.end());
    run_program(link);
    // The C++ runtime has unique symbols, which can be hidden only once they are weak.
    run_program({builder_.tool("objcopy"), "--wildcard", "--weaken-symbol=_Z*", whole});
    run_program(hide);
    for (const std::string& name : builder_.undefined_symbols({whole})) {
      if (name.starts_with("halide_"))
        fail("the target {} needs {} of Halide's runtime, which an emitted library lacks",
             request_.halide_target, name);
    }
    return whole;
  }

 private:
  [[nodiscard]] std::vector<std::string> compile_sources() const {
    const std::string root = installed(toolchain::sources);
    std::vector<std::string> files{folder_ / "entry.cpp"};
    const char* const device = request_.target == Target::cuda && !is_hosted_ ? "cuda" : "cpu";
    for (const char* const name :
         {device, "run", "threads", "images", "kernel", "filter", "warp", "signal", "pipeline"})
      files.push_back(fmt::format("{}/runtime/emitted/{}.cpp", root, name));
    parallel_for(std::ssize(files), default_threads(), [&](std::int64_t index) {
      const std::string object = folder_ / fmt::format("source_{}.o", index);
      std::vector<std::string> command{compiler_for(request_, builder_), "-c",
                                       std::exchange(files[index], object), "-o", object};
      // Without contraction, a warp's slopes are the very ones that were compiled in. The entry is one
      // section, so the linker keeps all its functions.
      command.insert(command.end(),
                     {"-std=c++20", "-O1", "-fPIC", "-w", "-ffp-contract=off", "-I" + root,
                      "-I" + root + "/runtime", "-I" + root + "/runtime/include", "-I" + root + "/halide"});
      if (index > 0) command.insert(command.end(), {"-ffunction-sections", "-fdata-sections"});
      if (!is_hosted_) command.emplace_back("-fno-exceptions");
      run_program(command);
    });
    return files;
  }

  /// A kernel's own checks fail only for what the entry has refused before, so they need no messages.
  [[nodiscard]] std::string error_stubs(const std::vector<std::string>& objects) const {
    std::string source = ".text\n";
    for (const std::string& name : builder_.undefined_symbols(objects)) {
      if (name.starts_with("halide_error") || name.ends_with("_to_string"))
        source += fmt::format(".weak {0}\n{0}:\n", name);
    }
    return builder_.assemble(folder_ / "errors",
                             source + (request_.is_for_arm() ? "mov w0, -1\nret\n" : "mov $-1, %eax\nret\n"),
                             Child::Deadline::max());
  }

  /// halokit's copy of Halide's runtime has private names; see generators/cmake/private_runtime.cmake.
  void use_private_runtime(const std::string& object) const {
    std::vector<std::string> command{"objcopy", object};
    for (const std::string& name : builder_.undefined_symbols({object})) {
      if (name.starts_with("halide_"))
        command.push_back(fmt::format("--redefine-sym={0}=halokitrt_{0}", name));
    }
    run_program(command);
  }

  /// Defines the shipped kernels of the other device, so that the linker leaves the real ones out.
  /// Host data for the GPU, such as taps, is still converted on the CPU.
  [[nodiscard]] std::string unwanted_kernels() const {
    std::string source = ".text\n";
    for (const std::string& name : builder_.undefined_symbols({installed(toolchain::library)})) {
      const bool is_cuda = name.find("_cuda") != std::string::npos;
      const bool is_cpu = name.ends_with("_baseline") || name.ends_with("_avx2") || name.ends_with("_avx512");
      const bool is_unwanted =
          request_.target == Target::cuda ? is_cpu && !name.starts_with("halokit_convert_") : is_cuda;
      if (name.starts_with("halokit_") && is_unwanted) source += fmt::format(".globl {0}\n{0}:\n", name);
    }
    return builder_.assemble(folder_ / "unwanted", source + "ud2\n", Child::Deadline::max());
  }

  [[nodiscard]] std::string cxx_runtime() const {
    std::string path = run_program({compiler_for(request_, builder_), "-print-file-name=libstdc++.a"});
    path.pop_back();
    if (!std::filesystem::exists(path))
      fail("emitting this operation needs libstdc++.a, which the C++ compiler lacks");
    return path;
  }

  const Request& request_;
  const Builder& builder_;
  const WorkFolder& folder_;
  bool is_hosted_;
};

}  // namespace

std::string native_compiler() {
  // On another machine the compiler that built this may lie elsewhere.
  const std::filesystem::path compiler = toolchain::compiler;
  return std::filesystem::exists(compiler) ? compiler : compiler.filename();
}

void check_tools(const Request& request, const Builder& builder) {
  static_cast<void>(installed(toolchain::library));
  try {
    run_program({compiler_for(request, builder), "--version"});
  } catch (const Error&) {
    fail("emitting needs the compiler {}{}", compiler_for(request, builder),
         request.is_for_arm() ? "; Debian has it in g++-aarch64-linux-gnu" : "");
  }
}

std::string link_library(const Request& request, const Builder& builder, const WorkFolder& folder,
                         bool is_hosted, std::vector<std::string> kernels) {
  return Linker(request, builder, folder, is_hosted).link(std::move(kernels));
}

}  // namespace halokit::explore
