#pragma once

#include <cstdint>
#include <filesystem>
#include <limits>
#include <string>
#include <string_view>

#include "io/codec.h"

namespace halokit::io {

struct InputFormat {
  std::string_view name;
  Recogniser* recognises;
  Decoder* decode;                   ///< Null for a format that is known only so that its refusal is clear.
  std::string_view extensions = {};  ///< The usual ones, each followed by a space.
  StackOpener* open_stack = nullptr;
};

enum class Samples { as_they_are, full_depth, up_to_maxval, eight_bits };

struct OutputFormat {
  std::string_view extension;
  Encoder* encode;  ///< Null for TIFF, which is not written as a stream.
  Samples samples;
  std::string_view channel_counts;  ///< One digit for each count it holds; empty for any.
  std::int64_t longest_side = std::numeric_limits<std::int64_t>::max();

  [[nodiscard]] bool is_tiff() const { return encode == nullptr; }
};

/// How much of a file `find_input_format` wants to see.
constexpr std::size_t head_size = 256;

/// Null when no signature matches, which leaves text.
const InputFormat* find_input_format(std::string_view head);

/// `extension` has its point. Case does not matter.
bool has_extension(const std::filesystem::path& path, std::string_view extension);

/// Whether the extension, in any case, is usual for an image format that can be read.
bool has_image_extension(const std::filesystem::path& path);

/// Null for an unknown extension. Case does not matter.
const OutputFormat* find_output_format(const std::filesystem::path& path);

/// The known extensions, for messages.
std::string list_output_extensions();

}  // namespace halokit::io
