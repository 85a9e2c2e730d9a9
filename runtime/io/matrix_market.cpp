#include <fmt/format.h>

#include <iterator>
#include <ostream>

#include "halokit/convolve.h"
#include "halokit/io.h"

namespace halokit::io {

void write_matrix(const std::filesystem::path& path, const SparseMatrix& matrix) {
  write_atomically(path, [&](std::ostream& file) {
    file << fmt::format("%%MatrixMarket matrix coordinate real general\n{} {} {}\n", matrix.rows,
                        matrix.columns, matrix.values.size());
    fmt::memory_buffer text;
    for (std::int64_t row = 0; row < matrix.rows; ++row) {
      text.clear();
      for (std::int64_t i = matrix.row_starts.at(row); i < matrix.row_starts.at(row + 1); ++i) {
        fmt::format_to(std::back_inserter(text), "{} {} {}\n", row + 1, matrix.indices.at(i) + 1,
                       matrix.values.at(i));
      }
      file.write(text.data(), static_cast<std::streamsize>(text.size()));
    }
  });
}

}  // namespace halokit::io
