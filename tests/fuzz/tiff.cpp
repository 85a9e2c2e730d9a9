#include <sys/mman.h>
#include <unistd.h>

#include <fstream>

#include "io/codecs/tiff/writer.h"
#include "target.h"

/// What is read must also be written, with its metadata after a warp, and read back.
void halokit::io::fuzz::parse(std::string_view bytes) {
  if (!is_tiff(bytes)) return;
  const Stack stack = open_tiff(bytes, limits, [] {});
  check_ends(stack);
  if (stack.size > 16) return;
  const int descriptor = memfd_create("result", 0);
  const std::shared_ptr<void> closer(nullptr, [&](void*) { close(descriptor); });
  const std::string path = fmt::format("/proc/self/fd/{}", descriptor);
  std::optional<TiffWriter> writer;
  for (std::int64_t page = 0; page < stack.size; ++page) {
    Image image = stack.read(page);
    Metadata metadata = *image.metadata;
    if (bytes.size() % 2 == 1)
      metadata.change = {Change::Map{{{0, 2, 0, 1}, {3, 0, 0, 0}, {0, 0, 2, 0}}}, false};
    const WriteOptions options{.has_alpha = image.has_alpha};
    metadata = still_true(metadata, image.pixels.shape(), options);
    if (!writer) writer.emplace(path, stack.size, image.pixels.view(), metadata);
    writer->append(image.pixels.view(), {0, options, metadata, image.no_data});
  }
  std::ostringstream written;
  written << std::ifstream(path, std::ios::binary).rdbuf();
  const std::string result = written.str();
  const Stack again = open_tiff(result, limits, [] {});
  require(again.size == stack.size);
  check_ends(again);
}
