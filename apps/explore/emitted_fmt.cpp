// The functions that the library takes from libfmt, so that an emitted one need not link it. Without
// optimisation, each inline function that these calls reach is given a body here.

#include <fmt/format.h>

void halokit_instantiate_fmt(fmt::string_view text, fmt::format_args arguments) {
  fmt::vprint(text, arguments);
  fmt::vprint(stderr, fmt::vformat(text, arguments), arguments);
}
