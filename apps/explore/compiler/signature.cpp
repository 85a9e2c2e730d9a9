#include "signature.h"

#include <bit>
#include <sstream>

namespace halokit::compiler {

Signature signature_of(Halide::Internal::AbstractGenerator& generator) {
  Signature signature;
  for (const auto& argument : generator.arginfos()) {
    if (argument.dir == Halide::Internal::ArgInfoDirection::Output) {
      signature.push_back(generator.output_func(argument.name).front().output_buffer().parameter());
    } else {
      for (const Halide::Parameter& parameter : generator.input_parameter(argument.name))
        signature.push_back(parameter);
    }
  }
  return signature;
}

Halide::Parameter argument_named(const Signature& signature, const std::string& name) {
  // The output's parameter has the name of whatever Func was assigned to it.
  if (name == "out") return signature.back();
  for (const Halide::Parameter& parameter : signature) {
    if (parameter.name() == name) return parameter;
  }
  throw std::invalid_argument("there is no argument " + name);
}

std::vector<Words> parse_words(const Signature& signature, const std::string& text) {
  using Halide::Internal::make_const;
  std::istringstream items(text);
  std::vector<Words> all;
  for (const Halide::Parameter& parameter : signature) {
    const Halide::Type type = parameter.is_buffer() ? Halide::Int(32) : parameter.type();
    for (auto& word : all.emplace_back(parameter.is_buffer() ? 2 * parameter.dimensions() : 1)) {
      std::string item;
      if (!std::getline(items, item, ',')) throw std::invalid_argument("too few values for the arguments");
      if (item == "*") continue;
      const std::int64_t bits = std::stoll(item);
      word = type.is_float() ? make_const(type, std::bit_cast<double>(bits)) : make_const(type, bits);
    }
  }
  return all;
}

void compile_in(const Signature& signature, const std::vector<Words>& words, Known known) {
  for (std::size_t index = 0; index < signature.size(); ++index) {
    Halide::Parameter parameter = signature[index];
    if (known < (parameter.is_buffer() ? Known::all : Known::scalars)) continue;
    for (int i = 0; i < std::ssize(words[index]); ++i) {
      const std::optional<Halide::Expr>& value = words[index][i];
      if (!value) continue;
      if (!parameter.is_buffer()) {
        parameter.set_min_value(*value);
        parameter.set_max_value(*value);
      } else if (i % 2 == 0) {
        parameter.set_extent_constraint(i / 2, *value);
      } else {
        parameter.set_stride_constraint(i / 2, *value);
      }
    }
  }
}

}  // namespace halokit::compiler
