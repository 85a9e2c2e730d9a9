#include "explore/emit/library.h"

#include <bit>

#include "core/views.h"

namespace halokit::explore {
namespace {

/// Two of these and their PTX stay under a megabyte.
constexpr std::uintmax_t max_cubin_bytes = 180'000;

}  // namespace

std::string Library::declare(const std::string& before, const std::string& after) {
  std::string name = fmt::format("part_{}", names_++);
  declarations_ += fmt::format("{} {}{}\n", before, name, after);
  return name;
}

std::vector<std::string> Library::add_function(const Function& function) {
  functions_.push_back(function);
  declarations_ +=
      fmt::format("extern \"C\" void {0}();\nextern \"C\" int {0}_argv(void**);\n", function.name);
  if (!builder_.has_cubins()) return {};
  std::vector cubins{function.name + "_sm80", function.name + "_sm90"};
  declarations_ += fmt::format("extern \"C\" const char {}[];\n", fmt::join(cubins, "[], "));
  return cubins;
}

std::string Library::add_kernel(Function function) {
  function.max_cubin_bytes = max_cubin_bytes;
  const auto known = std::ranges::find(kernels_, function, &decltype(kernels_)::value_type::first);
  if (known != kernels_.end()) return known->second;
  std::string& name = kernels_.emplace_back(function, "").second;
  function.name = fmt::format("halokit_emitted_{}", functions_.size());
  const std::vector<std::string> cubins = add_function(function);
  const std::vector<Setting> settings = settings_of(function.knobs);
  return name =
             declare("Kernel", fmt::format("{{{}_argv, {{{}}}, {}}};", function.name, fmt::join(cubins, ", "),
                                           schedules::LaunchKnobs{schedules::KnobSet(settings)}.shared_kib));
}

std::string Library::add_variant(const Function& function) {
  const std::vector<std::string> cubins = add_function(function);
  return fmt::format("{{{{\"specialized\", Target::{}, {}, {}, {}}}, {}}}", name_of(request.target),
                     literal(function.dtype), add_settings(function.knobs),
                     cubins.empty() ? "{}"
                                    : declare("const Cubin", fmt::format("[] = {{{{8, {}}}, {{9, {}}}}};",
                                                                         cubins[0], cubins[1])),
                     function.name);
}

std::string Library::add_constants(const ConstView& values) {
  const std::span bytes(static_cast<const std::uint8_t*>(values.data), bytes_of(values));
  const std::string data =
      declare("alignas(64) const unsigned char", fmt::format("[] = {{{}}};", fmt::join(bytes, ",")));
  return declare("Constants", fmt::format("{{{}, {}}};", data, bytes.size()));
}

std::string Library::add_settings(const Knobs& knobs) {
  std::string items;
  for (const auto& [name, value] : knobs) items += fmt::format("{{\"{}\", {}}}, ", name, value);
  return declare("constexpr schedules::Setting", fmt::format("[] = {{{}}};", items));
}

std::string Library::level_test() const {
  if (request.is_for_arm() || request.target == Target::baseline || request.target == Target::cuda) return "";
  return fmt::format("runs_here({})", request.target == Target::avx512);
}

std::string Library::by_level(const std::string& best, const std::function<std::string()>& plain,
                              std::string condition) const {
  condition += (condition.empty() || level_test().empty() ? "" : " && ") + level_test();
  return condition.empty() ? best : fmt::format("if ({}) {{\n{}}} else {{\n{}}}\n", condition, best, plain());
}

std::string literal(double value) {
  return fmt::format("std::bit_cast<double>({:#x}ULL)", std::bit_cast<std::uint64_t>(value));
}

std::string literal(Shape shape) {
  return fmt::format("Shape{{{}, {}, {}}}", shape.rows, shape.columns, shape.channels);
}

std::string literal(DType dtype) { return fmt::format("DType::{}", name_of(dtype)); }

std::string c_type(DType dtype) {
  return dtype == DType::float32   ? "float"
         : dtype == DType::float64 ? "double"
                                   : fmt::format("{}_t", name_of(dtype));
}

}  // namespace halokit::explore
