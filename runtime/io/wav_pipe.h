#pragma once

#include <sndfile.h>

#include <exception>
#include <memory>
#include <optional>

#include "io/input_file.h"

namespace halokit::io {

/// A pipe as libsndfile's virtual file. That may go back and forth in the header, and then only forward.
class WavPipe {
 public:
  explicit WavPipe(std::unique_ptr<InputFile> input) : input_(std::move(input)) {}

  /// Null on failure. A second time, the file starts where the samples of the first did.
  SNDFILE* open(SF_INFO& info);

  /// Throws what went wrong in a read, if anything did.
  void check() const;

  /// In bytes, once a read has met the end.
  [[nodiscard]] std::optional<std::int64_t> length() const { return length_; }

 private:
  sf_count_t read(char* to, sf_count_t count);

  std::unique_ptr<InputFile> input_;
  bool is_in_header_ = true;
  sf_count_t start_ = 0, position_ = 0;  ///< The second counts from the first.
  std::optional<std::int64_t> length_;
  std::exception_ptr failure_;
};

}  // namespace halokit::io
