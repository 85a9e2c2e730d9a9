#include "target.h"

void halokit::io::fuzz::parse(std::string_view bytes) {
  if (is_pnm(bytes)) check_round_trip(decode_pnm(bytes, limits), encode_pnm, decode_pnm);
}
