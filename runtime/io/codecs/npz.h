#pragma once

#include <cstdint>
#include <iosfwd>
#include <string>
#include <string_view>

namespace halokit::io {

/// Writes arrays as `numpy.savez` does: NPY files in a ZIP archive, not compressed.
class NpzWriter {
 public:
  explicit NpzWriter(std::ostream& out) : out_(out) {}

  /// `npy` is a whole file. Throws if the archive would reach 4 GiB.
  void add(std::string_view name, std::string_view npy);
  void finish();

 private:
  std::ostream& out_;
  std::string directory_;
  std::uint64_t written_ = 0, members_ = 0;
};

}  // namespace halokit::io
