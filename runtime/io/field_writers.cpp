#include "io/field_writers.h"

#include <endian.h>
#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <ostream>

namespace halokit::io {
namespace {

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

}  // namespace

void write_csv(std::ostream& out, const FieldTable& table) {
  const auto& columns = table.columns;
  out << field_header;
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
    std::vector<std::uint32_t> words;
    for (std::size_t index = 0; index < count; ++index) {
      for (const std::vector<float>* part : parts)
        words.push_back(htobe32(std::bit_cast<std::uint32_t>((*part)[index])));
    }
    out << heading << '\n';
    out.write(reinterpret_cast<const char*>(words.data()), 4 * std::ssize(words)) << '\n';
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

}  // namespace halokit::io
