#include "io/read.h"

#include "io/formats.h"
#include "io/messages.h"

namespace halokit::io {

std::string_view text_of(InputFile& file, const ReadLimits& limits) {
  // One byte past the limit shows that it is exceeded, without draining an endless pipe.
  return file.first(static_cast<std::size_t>(limits.max_text_bytes) + 1);
}

Image decode_file(InputFile& file, const ReadLimits& limits) {
  const InputFormat* format = find_input_format(file.first(head_size));
  if (format == nullptr) {
    Image table = decode_text(text_of(file, limits), limits);
    table.is_text = true;
    return table;
  }
  if (format->name == "WAV") fail("WAV is read only as a signal");
  if (format->decode == nullptr)
    fail("{} files are not supported; convert it to PNG, TIFF, NPY or text", format->name);
  return format->decode(file.first(std::string_view::npos), limits);
}

Image read_image(const std::filesystem::path& path, const ReadLimits& limits) {
  return naming_file("read", path, [&] {
    InputFile file(path);
    return decode_file(file, limits);
  });
}

}  // namespace halokit::io
