#include "piv/field_file.h"

#include <fmt/format.h>
#include <strings.h>

#include <algorithm>
#include <bit>
#include <charconv>
#include <fstream>

#include "halokit/io.h"
#include "io/codecs/npy.h"
#include "io/codecs/npz.h"
#include "io/messages.h"
#include "io/metadata/directory.h"

namespace halokit::app {
namespace {

constexpr std::string_view header = "x,y,u,v,quality,status";

/// Writes what `format_row(end, index)` gives for each vector.
template <class FormatRow>
void write_rows(std::ostream& out, const FieldTable& table, const FormatRow& format_row) {
  fmt::memory_buffer text;
  for (std::size_t index = 0; index < table.statuses.size(); ++index) {
    format_row(fmt::appender(text), index);
    text.push_back('\n');
  }
  out.write(text.data(), std::ssize(text));
}

void write_csv(std::ostream& out, const FieldTable& table) {
  const auto& columns = table.columns;
  out << header;
  for (std::size_t extra = FieldTable::leading; extra < columns.size(); ++extra)
    out << ',' << columns[extra].name;
  out << '\n';
  write_rows(out, table, [&](fmt::appender end, std::size_t index) {
    const auto at = [&](std::size_t column) { return columns[column].values[index]; };
    // The shortest digits of a float32 are much quicker to find than a fixed number of them.
    fmt::format_to(end, "{},{},{},{},{},{}", at(0), at(1), at(2), at(3), at(4),
                   name_of(table.statuses[index]));
    for (std::size_t extra = FieldTable::leading; extra < columns.size(); ++extra)
      fmt::format_to(end, ",{}", at(extra));
  });
}

void write_openpiv(std::ostream& out, const FieldTable& table) {
  out << "# x\ty\tu\tv\tflags\tmask\n";
  write_rows(out, table, [&](fmt::appender end, std::size_t index) {
    const auto at = [&](std::size_t column) { return table.columns[column].values[index]; };
    const PivStatus status = table.statuses[index];
    fmt::format_to(end, "{}\t{}\t{}\t{}\t{:d}\t{:d}", at(0), at(1), at(2), at(3),
                   status == PivStatus::outlier || status == PivStatus::blank, status == PivStatus::masked);
  });
}

/// The legacy format, in binary, because VTK's own reader takes no NaN from text.
void write_vtk(std::ostream& out, const FieldTable& table) {
  const std::size_t count = table.statuses.size();
  const auto block = [&](const std::string& heading, std::initializer_list<const std::vector<float>*> parts) {
    std::string bytes;
    for (std::size_t index = 0; index < count; ++index) {
      for (const std::vector<float>* part : parts)
        bytes += io::unsigned_bytes(std::bit_cast<std::uint32_t>((*part)[index]), 4, true);
    }
    out << heading << '\n' << bytes << '\n';
  };
  const auto& columns = table.columns;
  const std::vector<float> zeros(count);
  out << "# vtk DataFile Version 3.0\nhalokit piv\nBINARY\nDATASET STRUCTURED_GRID\n";
  block(fmt::format("DIMENSIONS {} {} 1\nPOINTS {} float", table.grid.columns, table.grid.rows, count),
        {&columns[0].values, &columns[1].values, &zeros});
  block(fmt::format("POINT_DATA {}\nVECTORS velocity float", count),
        {&columns[2].values, &columns[3].values, &zeros});
  std::vector<float> codes(count);
  std::ranges::transform(table.statuses, codes.begin(),
                         [](PivStatus status) { return static_cast<int>(status); });
  constexpr std::size_t first_scalar = 4;
  block(fmt::format("FIELD columns {}\nstatus 1 {} float", columns.size() - first_scalar + 1, count),
        {&codes});
  for (std::size_t scalar = first_scalar; scalar < columns.size(); ++scalar)
    block(fmt::format("{} 1 {} float", columns[scalar].name, count), {&columns[scalar].values});
}

void write_npz(std::ostream& out, const FieldTable& table) {
  io::NpzWriter archive(out);
  const auto add = [&](std::string_view name, std::string_view type, const auto& values) {
    archive.add(name,
                io::npy_header(type, {table.grid.rows, table.grid.columns})
                    .append(reinterpret_cast<const char*>(values.data()), values.size() * sizeof(values[0])));
  };
  for (const FieldTable::Column& column : table.columns) add(column.name, "<f4", column.values);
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
  const auto has_extension = [&](std::string_view name) {
    return strcasecmp(path.extension().c_str(), fmt::format(".{}", name).c_str()) == 0;
  };
  for (const FieldFormat format : {FieldFormat::txt, FieldFormat::vtk, FieldFormat::npz}) {
    if (has_extension(halokit::name_of(format))) return format;
  }
  for (const std::string_view other :
       {"mat", "npy", "h5", "hdf5", "nc", "vti", "vts", "vtu", "xlsx", "json", "flo", "png", "tif", "tiff"}) {
    if (has_extension(other))
      fail("cannot write {:?}: a field goes to .csv, .txt, .vtk or .npz, or as --format says", path.string());
  }
  return FieldFormat::csv;
}

void write_field(const std::filesystem::path& path, const FieldTable& table, FieldFormat format) {
  constexpr std::array writers{write_csv, write_openpiv, write_vtk, write_npz};
  io::write_atomically(path, [&](std::ostream& out) { writers[static_cast<int>(format)](out, table); });
}

PivField read_field(const std::filesystem::path& path, Shape grid) {
  return io::naming_file("resume from", path, [&] {
    std::ifstream file(path);
    std::string line;
    if (!std::getline(file, line) || !line.starts_with(header))
      fail("it does not begin with {}; delete it to compute it again", header);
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
