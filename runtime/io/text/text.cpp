#include <fmt/format.h>

#include <algorithm>
#include <ostream>
#include <string>

#include "core/dtypes.h"
#include "io/codec.h"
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
      // In a label, a dash stays one.
      if (ascii == '-' && text.substr(typographic.size(), 1).find_first_of("0123456789.,iI") == text::npos)
        continue;
      plain.back() = ascii;
      length = typographic.size();
    }
    text.remove_prefix(length);
  }
  return plain;
}

/// Turns C's /* comments */ into blanks, and keeps their line breaks.
void blank_block_comments(std::string& text) {
  if (text.find("/*") == text::npos) return;
  char first_in_line = 0;
  for (std::size_t at = 0; at < text.size(); ++at) {
    // It may be part of another comment, or of a path.
    const bool may_open = first_in_line == 0 ||
                          (!text::contains("#%/", first_in_line) && text::contains(" \t,;{}", text[at - 1]));
    if (may_open && text.compare(at, 2, "/*") == 0) {
      const std::size_t end = text.find("*/", at + 2);
      if (end == text::npos) return;
      std::replace_if(
          &text[at], &text[end + 2], [](char c) { return c != '\r' && c != '\n'; }, ' ');
    }
    if (text::contains("\r\n", text[at])) {
      first_in_line = 0;
    } else if (first_in_line == 0 && !text::contains(text::blanks, text[at])) {
      first_in_line = text[at];
    }
  }
}

void encode_rows(std::ostream& out, ConstView image, const Encoding& encoding, char delimiter) {
  const std::string_view separator = text::separator_for(delimiter, image.shape.columns);
  if (const auto& names = encoding.options.column_names; !names.empty())
    out << text::join_names(names, delimiter, text::needs_marks(names, delimiter)) << '\n';
  visit_dtype(image.dtype, [&]<class Sample>(Sample) {
    const auto* row = static_cast<const Sample*>(image.data);
    for (std::int64_t y = 0; y < image.shape.rows; ++y, row += image.shape.columns) {
      out << fmt::format("{}\n", fmt::join(row, row + image.shape.columns, separator));
    }
  });
}

}  // namespace

text::Text::Text(std::string_view bytes, const ReadLimits& limits) {
  if (bytes.starts_with("\xff\xfe") || bytes.starts_with("\xfe\xff"))
    fail("it is UTF-16 text; save it as UTF-8");
  const bool too_long = std::ssize(bytes) > limits.max_text_bytes;
  if (contains(too_long ? bytes.substr(0, 4096) : bytes, '\0')) {
    fail("unknown format: it is not PNG, PNM, TIFF, JPEG, BMP, NPY or UTF-8 text");
  }
  if (too_long)
    fail("its text is over the limit of {} bytes; --max-text-bytes raises it", limits.max_text_bytes);
  original = bytes.substr(bytes.starts_with("\ufeff") ? 3 : 0);
  plain = with_plain_punctuation(original);
  blank_block_comments(plain);
  lines = content_lines(plain, &skipped);
}

Image decode_text(std::string_view bytes, const ReadLimits& limits) {
  const text::Text file(bytes, limits);
  std::optional<text::Table> table = text::read_assignments(file.lines, true);
  if (!table) table = text::read_brackets(file.lines);
  if (!table) table = text::read_delimited(file);
  Image image{table->to_array(limits)};
  const Shape shape = image.pixels.shape();
  if (table->header) image.column_names = text::read_names(file.original, *table->header, shape.columns);
  image.no_data = text::declared_no_data(file.lines);
  image.metadata = std::make_shared<Metadata>(Metadata{.shape = shape, .remarks = std::move(table->remarks)});
  return image;
}

void encode_csv(std::ostream& out, ConstView image, const Encoding& encoding) {
  encode_rows(out, image, encoding, ',');
}

void encode_txt(std::ostream& out, ConstView image, const Encoding& encoding) {
  encode_rows(out, image, encoding, ' ');
}

}  // namespace halokit::io
