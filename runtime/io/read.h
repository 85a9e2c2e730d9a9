#pragma once

#include "halokit/io.h"
#include "io/input_file.h"

namespace halokit::io {

/// As much of a text file as its reader needs.
std::string_view text_of(InputFile& file, const ReadLimits& limits);

/// `read_image` of an open file. Errors state the cause; the caller adds the file's name.
Image decode_file(InputFile& file, const ReadLimits& limits);

}  // namespace halokit::io
