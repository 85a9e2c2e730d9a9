#pragma once

#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <iterator>
#include <string>
#include <vector>

#include "catch.h"
#include "core/dtypes.h"
#include "halokit/error.h"
#include "halokit/io.h"

namespace halokit::io::test {

namespace fs = std::filesystem;
using namespace std::string_literals;
using Values = std::vector<double>;

/// A new folder that is removed with all in it.
class Scratch {
 public:
  Scratch() {
    std::string name = fs::temp_directory_path() / "halokit-test-XXXXXX";
    REQUIRE(mkdtemp(name.data()) != nullptr);
    folder_ = name;
  }
  Scratch(const Scratch&) = delete;
  Scratch& operator=(const Scratch&) = delete;
  ~Scratch() {
    std::error_code ignored;
    fs::remove_all(folder_, ignored);
  }

  fs::path operator/(const std::string& name) const { return folder_ / name; }

  [[nodiscard]] fs::path file(const std::string& name, const std::string& bytes) const {
    std::ofstream(folder_ / name, std::ios::binary) << bytes;
    return folder_ / name;
  }

  [[nodiscard]] std::ptrdiff_t entries() const { return std::distance(fs::directory_iterator(folder_), {}); }

 private:
  fs::path folder_;
};

inline std::string bytes_of(const fs::path& path) {
  std::ifstream in(path, std::ios::binary);
  return {std::istreambuf_iterator<char>(in), {}};
}

inline Image read_bytes(const std::string& bytes, const ReadLimits& limits = {}) {
  return read_image(Scratch().file("input", bytes), limits);
}

inline Values values_of(const Image& image) {
  return visit_dtype(image.pixels.dtype(), [&]<class Sample>(Sample) {
    const auto* samples = static_cast<const Sample*>(image.pixels.data());
    return Values(samples, samples + image.pixels.shape().samples());
  });
}

inline void check_image(const Image& image, Shape shape, DType dtype, const Values& values) {
  CHECK(image.pixels.shape() == shape);
  CHECK(image.pixels.dtype() == dtype);
  CHECK(values_of(image) == values);
}

inline void check_refused(const std::string& bytes, const std::string& cause, const ReadLimits& limits = {}) {
  CAPTURE(bytes);
  CHECK_THROWS_WITH(read_bytes(bytes, limits), has_text("input\": ") && has_text(cause) && !has_text("\n"));
}

}  // namespace halokit::io::test
