#pragma once

#include <iosfwd>

#include "io/field_table.h"

namespace halokit::io {

/// How the first line of `write_csv` begins.
constexpr std::string_view field_header = "x,y,u,v,quality,status";

void write_csv(std::ostream& out, const FieldTable& table);
/// It has no place for the quality or for further columns.
void write_openpiv(std::ostream& out, const FieldTable& table);
void write_vtk(std::ostream& out, const FieldTable& table);

}  // namespace halokit::io
