#include "io/metadata/riff.h"

#include "target.h"

void halokit::io::fuzz::parse(std::string_view bytes) {
  const RiffContents contents(bytes);
  require(contents.data_offset <= std::ssize(bytes) && contents.data_bytes.value_or(0) >= 0);
  for (const Block& block : at_new_rate(contents.metadata, 1.5).blocks)
    require(block.bytes.size() > 4 && block.bytes.size() < bytes.size());
}
