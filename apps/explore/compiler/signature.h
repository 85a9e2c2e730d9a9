#pragma once

#include <Halide.h>

#include <map>
#include <optional>
#include <string>
#include <vector>

namespace halokit::compiler {

/// The arguments of a generated function, in order. The last is its output.
using Signature = std::vector<Halide::Parameter>;

Signature signature_of(Halide::Internal::AbstractGenerator& generator);

/// Throws if there is none.
Halide::Parameter argument_named(const Signature& signature, const std::string& name);

/// The values that a launch gave one argument: a scalar's own, or each dimension's extent and then its
/// stride.
using Words = std::vector<std::optional<Halide::Expr>>;

/// Deals "1,*,3" out to the arguments. A star is a value that is not known.
std::vector<Words> parse_words(const Signature& signature, const std::string& text);

enum class Known { nothing, scalars, all };

/// Makes those of the values constants of the pipeline, which then refuses others.
void compile_in(const Signature& signature, const std::vector<Words>& words, Known known);

/// The textbook form of an algorithm, unscheduled, with fresh arguments like `signature`'s. `words` gives the
/// sizes of its kernel, and estimates of the rest.
Halide::Pipeline plain_pipeline(const std::string& algorithm, const std::map<std::string, int>& knobs,
                                const std::vector<Words>& words, Signature& signature);

}  // namespace halokit::compiler
