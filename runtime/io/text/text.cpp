#include <fmt/format.h>

#include <ostream>
#include <string>

#include "core/dtypes.h"
#include "io/formats.h"
#include "io/text/names.h"
#include "io/text/table.h"

namespace halokit::io {
namespace {

/// Numbers copied from a paper or a web page come with typographic minus signs and spaces.
std::string with_plain_punctuation(std::string_view text) {
  constexpr std::pair<std::string_view, char> replacements[] = {
      {"\u2212", '-'}, {"\u2013", '-'}, {"\u00a0", ' '}};
  std::string plain;
  plain.reserve(text.size());
  while (!text.empty()) {
    std::size_t length = 1;
    plain += text.front();
    for (const auto& [typographic, ascii] : replacements) {
      if (text.front() != typographic.front() || !text.starts_with(typographic)) continue;
      plain.back() = ascii;
      length = typographic.size();
    }
    text.remove_prefix(length);
  }
  return plain;
}

/// A header row that reads back as `names`: plain if that does, else with each name marked as text.
std::string header_row(const std::vector<std::string>& names, char delimiter) {
  const std::string zeros =
      fmt::format("{}\n", fmt::join(std::vector<int>(names.size()), std::string(1, delimiter)));
  for (const bool marked : {false, true}) {
    std::string row = text::join_names(names, delimiter, marked) + '\n';
    try {
      if (find_input_format(row + zeros) == nullptr && decode_text(row + zeros, {}).column_names == names)
        return row;
    } catch (const Error&) {
      continue;
    }
  }
  fail("the names of its columns are not text");
}

void encode_rows(std::ostream& out, ConstView image, const Encoding& encoding, std::string_view separator) {
  if (const auto& names = encoding.options.column_names; !names.empty())
    out << header_row(names, separator.front());
  visit_dtype(image.dtype, [&]<class Sample>(Sample) {
    const auto* row = static_cast<const Sample*>(image.data);
    for (std::int64_t y = 0; y < image.shape.rows; ++y, row += image.shape.columns) {
      out << fmt::format("{}\n", fmt::join(row, row + image.shape.columns, separator));
    }
  });
}

}  // namespace

Image decode_text(std::string_view bytes, const ReadLimits& limits) {
  if (bytes.starts_with("\xff\xfe") || bytes.starts_with("\xfe\xff"))
    fail("it is UTF-16 text; save it as UTF-8");
  const bool too_long = std::ssize(bytes) > limits.max_text_bytes;
  if (text::contains(too_long ? bytes.substr(0, 4096) : bytes, '\0')) {
    fail("unknown format: it is not PNG, PNM, TIFF, JPEG, BMP, NPY or UTF-8 text");
  }
  if (too_long)
    fail("its text is over the limit of {} bytes; --max-text-bytes raises it", limits.max_text_bytes);
  if (bytes.starts_with("\ufeff")) bytes.remove_prefix(3);
  const std::string plain = with_plain_punctuation(bytes);
  const std::vector<text::Line> lines = text::content_lines(plain);
  if (const auto literal = text::read_brackets(lines)) return {literal->to_array(limits)};
  const text::Table table = text::read_delimited(lines);
  Image image{table.to_array(limits)};
  if (table.header) image.column_names = text::read_names(bytes, *table.header, image.pixels.shape().columns);
  return image;
}

void encode_csv(std::ostream& out, ConstView image, const Encoding& encoding) {
  // Without the space, the pair "0,5" could be read as one half.
  encode_rows(out, image, encoding, image.shape.columns == 2 ? ", " : ",");
}

void encode_txt(std::ostream& out, ConstView image, const Encoding& encoding) {
  encode_rows(out, image, encoding, " ");
}

}  // namespace halokit::io
