#include "target.h"

void halokit::io::fuzz::parse(std::string_view bytes) {
  if (is_bmp(bytes)) check_within_limits(decode_bmp(bytes, limits));
}
