#pragma once

#include <filesystem>

#include "io/field_table.h"

namespace halokit::app {

/// Each is named by its extension. `txt` is OpenPIV's, which has no place for the quality or for extras.
enum class FieldFormat { csv, txt, vtk, npz };

}  // namespace halokit::app

template <>
inline constexpr auto halokit::names_of<halokit::app::FieldFormat> = halokit::name_list("csv", "txt", "vtk",
                                                                                        "npz");

namespace halokit::app {

/// Throws for the extension of a format that is not written. One that names no format gives CSV.
FieldFormat field_format_of(const std::filesystem::path& path);

/// All of it or nothing.
void write_field(const std::filesystem::path& path, const io::FieldTable& table, FieldFormat format);

/// Reads the first six columns of a CSV file. Throws unless it has a vector for each place of `grid`.
PivField read_field(const std::filesystem::path& path, Shape grid);

}  // namespace halokit::app
