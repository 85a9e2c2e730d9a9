#include "io/codecs/npy.h"

#include "target.h"

void halokit::io::fuzz::parse(std::string_view bytes) {
  if (!is_npy(bytes)) return;
  if (const auto complex = decode_complex_npy(bytes, limits)) return check_within_limits(*complex);
  check_ends(open_npy(bytes, limits, [] {}));
  check_round_trip(decode_npy(bytes, limits), encode_npy, decode_npy);
}
