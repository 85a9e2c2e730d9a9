#include "specialized/kernel_file.h"

#include <fmt/format.h>

#include <list>
#include <sstream>

#include "core/names.h"
#include "core/process_wide.h"
#include "specialized/shared_object.h"

namespace halokit {
namespace {

constexpr std::string_view signature = "halokit kernel ";
constexpr std::string_view format_version = "1";

std::string_view take_line(std::string_view& text) {
  const std::size_t end = text.find('\n');
  if (end == std::string_view::npos) fail("it is cut short");
  const std::string_view line = text.substr(0, end);
  text.remove_prefix(end + 1);
  return line;
}

/// Owns what the variants point to.
struct Loaded {
  KernelFile header;
  std::vector<Setting> settings = {};
  std::list<std::vector<Cubin>> cubins = {};
  Specialized specialized = {};
};

}  // namespace

std::string hash_of(std::string_view bytes) {
  std::uint64_t hash = 0xcbf29ce484222325;
  for (const char byte : bytes) hash = (hash ^ static_cast<unsigned char>(byte)) * 0x100000001b3;
  return fmt::format("{:016x}", hash);
}

std::string encode_bindings(const Bindings& bindings) {
  std::string text;
  for (const auto& binding : bindings)
    text += (text.empty() ? "" : ",") + (binding ? std::to_string(*binding) : "*");
  return text;
}

Bindings decode_bindings(const std::string& text) {
  Bindings bindings;
  std::istringstream words(text);
  for (std::string word; std::getline(words, word, ',');) {
    bindings.push_back(word == "*" ? std::nullopt
                                   : std::optional<std::int64_t>(std::strtoll(word.c_str(), nullptr, 10)));
  }
  return bindings;
}

std::string KernelFile::encode() const {
  std::string body = fmt::format(
      "build {}\nhardware {}\nproblem {}\nalgorithm {}\nname {}\ntarget {}\ndtype {}\nbindings {}\nknobs",
      build, hardware, problem, algorithm, name, name_of(target), name_of(dtype), encode_bindings(bindings));
  for (const auto& [knob, value] : knobs) body += fmt::format(" {} {}", knob, value);
  body += "\n\n" + code;
  return fmt::format("{}{}\n{}\n", signature, format_version, hash_of(body)) + body;
}

KernelFile KernelFile::decode(std::string_view bytes) {
  if (!bytes.starts_with(signature)) fail("it is not a halokit kernel");
  if (const auto version = take_line(bytes).substr(signature.size()); version != format_version) {
    fail("it has format version {:?}, but only {} is known", version.substr(0, 20), format_version);
  }
  if (const auto checksum = take_line(bytes); checksum != hash_of(bytes))
    fail("it is corrupt: its checksum is wrong");
  std::map<std::string_view, std::string> fields;
  for (std::string_view line = take_line(bytes); !line.empty(); line = take_line(bytes)) {
    const std::size_t space = std::min(line.find(' '), line.size());
    fields[line.substr(0, space)] = line.substr(std::min(space + 1, line.size()));
  }
  KernelFile file{fields["build"],
                  fields["hardware"],
                  fields["problem"],
                  fields["algorithm"],
                  fields["name"],
                  value_named<Target>(fields["target"], "its target"),
                  value_named<DType>(fields["dtype"], "its type")};
  std::istringstream settings(fields["knobs"]);
  for (std::string knob; settings >> knob;) settings >> file.knobs[knob];
  file.bindings = decode_bindings(fields["bindings"]);
  file.code = bytes;
  return file;
}

Specialized& KernelFile::load() const {
  if (build != kernel_build()) fail("it is stale: halokit {} made it, and this is {}", build, kernel_build());
  const std::optional<SharedObject> object = code.empty() ? std::nullopt : std::optional(SharedObject(code));
  auto& all = process_wide([] { return std::list<Loaded>(); });
  const auto lock = lock_process_wide();
  Loaded& loaded = all.emplace_back(Loaded{*this});
  std::string().swap(loaded.header.code);
  for (const auto& [knob, value] : loaded.header.knobs) loaded.settings.push_back({knob, value});

  const auto variant = [&](const std::string& function, Target level, const char* entry = "") {
    std::vector<Cubin>& cubins = loaded.cubins.emplace_back();
    const auto symbol = [&](const std::string& suffix) {
      return object ? object->find(function + suffix) : nullptr;
    };
    for (const int major : {8, 9}) {
      if (const void* const image = symbol(fmt::format("_sm{}0", major))) cubins.push_back({major, image});
    }
    return Variant<Specialized::Function>{{loaded.header.name, level, dtype, loaded.settings, cubins},
                                          reinterpret_cast<Specialized::Function*>(symbol(entry))};
  };
  loaded.specialized = {algorithm, variant("specialized_general", target),
                        variant("specialized_exact", target), bindings};
  for (int pass = 0; object && object->find(fmt::format("pass_{}_argv", pass)) != nullptr; ++pass) {
    loaded.specialized.passes.push_back(variant(fmt::format("pass_{}", pass), target, "_argv"));
    loaded.specialized.definitions.push_back(
        variant(fmt::format("definition_{}", pass), Target::baseline, "_argv"));
  }
  return loaded.specialized;
}

}  // namespace halokit
