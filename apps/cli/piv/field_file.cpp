#include "piv/field_file.h"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <fstream>

#include "halokit/io.h"
#include "io/codecs/npy.h"
#include "io/codecs/npz.h"
#include "io/field_writers.h"
#include "io/formats.h"
#include "io/messages.h"

namespace halokit::app {
namespace {

void write_npz(std::ostream& out, const io::FieldTable& table) {
  io::NpzWriter archive(out);
  const auto add = [&](std::string_view name, std::string_view type, const auto& values) {
    archive.add(name,
                io::npy_header(type, {table.grid.rows, table.grid.columns})
                    .append(reinterpret_cast<const char*>(values.data()), values.size() * sizeof(values[0])));
  };
  for (const io::FieldTable::Column& column : table.columns) add(column.name, "<f4", column.values);
  std::vector<std::array<char32_t, 7>> names(table.statuses.size());
  for (std::size_t index = 0; index < names.size(); ++index)
    std::ranges::copy(name_of(table.statuses[index]), names[index].begin());
  add("status", "<U7", names);
  archive.finish();
}

std::optional<PivVector> parse_vector(const std::string& line) {
  PivVector vector;
  const char* next = line.data();
  for (double* const number : {&vector.x, &vector.y, &vector.u, &vector.v, &vector.quality}) {
    const auto [end, error] = std::from_chars(next, line.data() + line.size(), *number);
    if (error != std::errc{} || *end != ',') return std::nullopt;
    next = end + 1;
  }
  const std::string_view rest = next;
  for (const PivStatus status : {PivStatus::ok, PivStatus::outlier, PivStatus::blank, PivStatus::masked}) {
    vector.status = status;
    if (name_of(status) == rest.substr(0, rest.find(','))) return vector;
  }
  return std::nullopt;
}

}  // namespace

FieldFormat field_format_of(const std::filesystem::path& path) {
  for (const FieldFormat format : {FieldFormat::txt, FieldFormat::vtk, FieldFormat::npz}) {
    if (io::has_extension(path, fmt::format(".{}", halokit::name_of(format)))) return format;
  }
  for (const std::string_view other : {".mat", ".npy", ".h5", ".hdf5", ".nc", ".vti", ".vts", ".vtu", ".xlsx",
                                       ".json", ".flo", ".png", ".tif", ".tiff"}) {
    if (io::has_extension(path, other))
      fail("cannot write {:?}: a field goes to .csv, .txt, .vtk or .npz, or as --format says", path.string());
  }
  return FieldFormat::csv;
}

void write_field(const std::filesystem::path& path, const io::FieldTable& table, FieldFormat format) {
  constexpr std::array writers{io::write_csv, io::write_openpiv, io::write_vtk, write_npz};
  io::write_atomically(path, [&](std::ostream& out) { writers[static_cast<int>(format)](out, table); });
}

PivField read_field(const std::filesystem::path& path, Shape grid) {
  return io::naming_file("resume from", path, [&] {
    std::ifstream file(path);
    std::string line;
    if (!std::getline(file, line) || !line.starts_with(io::field_header))
      fail("it does not begin with {}; delete it to compute it again", io::field_header);
    PivField field{grid.rows, grid.columns, {}};
    while (std::getline(file, line)) {
      const std::optional<PivVector> vector = parse_vector(line);
      if (!vector)
        fail("line {} is not a vector; delete the file to compute it again", field.vectors.size() + 2);
      field.vectors.push_back(*vector);
    }
    if (std::ssize(field.vectors) != grid.samples())
      fail("it has {} vectors, not {}; delete it to compute it again", field.vectors.size(), grid.samples());
    return field;
  });
}

}  // namespace halokit::app
