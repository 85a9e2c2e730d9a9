#pragma once

#include "io/codecs/tiff/libtiff.h"
#include "io/metadata/directory.h"
#include "io/metadata/metadata.h"

/// The metadata in the tags of one page.
namespace halokit::io {

/// `file` is open at that directory. A description that is not understood is carried as text.
Metadata read_tags(const Libtiff& file, const Directory& directory, bool description_is_understood);

/// Throws if it is declared, but is no number.
std::optional<double> read_no_data(const Directory& directory);

/// Takes out of the metadata what it writes. With `own_unit`, the description names the resolution's unit.
void write_tags(Libtiff& file, Metadata& metadata, std::optional<double> no_data, bool own_unit);

}  // namespace halokit::io
