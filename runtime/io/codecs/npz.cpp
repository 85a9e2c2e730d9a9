#include "io/codecs/npz.h"

#include <zlib.h>

#include <ostream>

#include "core/fail.h"
#include "io/metadata/directory.h"

namespace halokit::io {
namespace {

std::string zip_number(std::uint64_t value, std::size_t size) { return unsigned_bytes(value, size, false); }

}  // namespace

void NpzWriter::add(std::string_view name, std::string_view npy) {
  constexpr int zip_version = 20, first_of_1980 = 0x21;
  const std::string file = std::string(name) + ".npy";
  const uLong checksum = crc32_z(0, reinterpret_cast<const Bytef*>(npy.data()), npy.size());
  // Its local header and its entry in the directory share these. Flags, method and time are zeros.
  const std::string facts = zip_number(zip_version, 2) + std::string(6, 0) + zip_number(first_of_1980, 2) +
                            zip_number(checksum, 4) + zip_number(npy.size(), 4) + zip_number(npy.size(), 4) +
                            zip_number(file.size(), 2) + zip_number(0, 2);
  const std::string header = "PK\3\4" + facts + file;
  directory_ +=
      "PK\1\2" + zip_number(zip_version, 2) + facts + std::string(10, 0) + zip_number(written_, 4) + file;
  written_ += header.size() + npy.size();
  if (written_ >= UINT32_MAX) fail("an NPZ file holds less than 4 GiB");
  ++members_;
  out_ << header << npy;
}

void NpzWriter::finish() {
  out_ << directory_ << "PK\5\6" << zip_number(0, 4) << zip_number(members_, 2) << zip_number(members_, 2)
       << zip_number(directory_.size(), 4) << zip_number(written_, 4) << zip_number(0, 2);
}

}  // namespace halokit::io
