#include "target.h"

void halokit::io::fuzz::parse(std::string_view bytes) {
  if (!is_jpeg(bytes)) return;
  const Image image = decode_jpeg(bytes, limits);
  check_within_limits(image);
  std::ostringstream out;
  for (Encoder* const encode : {encode_png, encode_jpeg}) {
    if (image.pixels.shape().channels % 2 == 1 && image.pixels.shape().channels < 4)
      encode_with_metadata(out, image, encode);
  }
}
