#include "target.h"

void halokit::io::fuzz::parse(std::string_view bytes) {
  const Image table = decode_text(bytes, limits);
  check_round_trip(table, encode_csv, decode_text);
  check_round_trip(table, encode_txt, decode_text);
}
