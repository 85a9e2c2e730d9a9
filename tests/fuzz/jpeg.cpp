#include "target.h"

void halokit::io::fuzz::parse(std::string_view bytes) {
  if (is_jpeg(bytes)) check_within_limits(decode_jpeg(bytes, limits));
}
