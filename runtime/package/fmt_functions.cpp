// The functions that the libraries take from libfmt, so that a program with the static ones needs no {fmt}.
// Without optimisation, each inline function that these calls reach is given a body here.

#include <fmt/format.h>

void halokit_instantiate_fmt(fmt::string_view text, fmt::format_args arguments) {
  fmt::vprint(text, arguments);
  fmt::vprint(stderr, fmt::vformat(text, arguments), arguments);
}
