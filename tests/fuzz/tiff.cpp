#include "target.h"

void halokit::io::fuzz::parse(std::string_view bytes) {
  if (is_tiff(bytes)) check_ends(open_tiff(bytes, limits, [] {}));
}
