#include "explore/candidate_file.h"

#include <zlib.h>

namespace halokit::explore {

void write_candidate(const std::filesystem::path& path, const KernelFile& kernel) {
  const std::string bytes = kernel.encode();
  gzFile file = gzopen(path.c_str(), "wbe");
  const bool written = gzfwrite(bytes.data(), bytes.size(), 1, file) == 1;
  if (gzclose(file) != Z_OK || !written)
    fail("cannot write {}: {}", path.string(), std::generic_category().message(errno));
}

KernelFile read_candidate(const std::filesystem::path& path) {
  const auto bytes = std::make_unique_for_overwrite<char[]>(KernelFile::max_bytes);
  gzFile file = gzopen(path.c_str(), "rbe");
  if (file == nullptr) fail("cannot read {}: {}", path.string(), std::generic_category().message(errno));
  const std::size_t size = gzfread(bytes.get(), 1, KernelFile::max_bytes, file);
  gzclose(file);
  return KernelFile::decode({bytes.get(), size});
}

}  // namespace halokit::explore
