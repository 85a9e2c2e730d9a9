#include "target.h"

void halokit::io::fuzz::parse(std::string_view bytes) {
  if (!is_npy(bytes)) return;
  check_ends(open_npy(bytes, limits, [] {}));
  check_round_trip(decode_npy(bytes, limits), encode_npy, decode_npy);
}
