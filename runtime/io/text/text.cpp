#include <fmt/format.h>

#include <ostream>
#include <string>

#include "core/dtypes.h"
#include "io/codec.h"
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

void encode_rows(std::ostream& out, ConstView image, std::string_view separator) {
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
  if (text::contains(bytes, '\0')) fail("unknown format: it is not PNG, PNM, NPY or UTF-8 text");
  if (std::ssize(bytes) > limits.max_text_bytes)
    fail("its text is over the limit of {} bytes", limits.max_text_bytes);
  if (bytes.starts_with("\ufeff")) bytes.remove_prefix(3);
  const std::string plain = with_plain_punctuation(bytes);
  const std::vector<text::Line> lines = text::content_lines(plain);
  if (const auto literal = text::read_brackets(lines)) return {literal->to_array(limits)};
  return {text::read_delimited(lines).to_array(limits)};
}

void encode_csv(std::ostream& out, ConstView image, int /*maxval*/) {
  // Without the space, the pair "0,5" could be read as one half.
  encode_rows(out, image, image.shape.columns == 2 ? ", " : ",");
}

void encode_txt(std::ostream& out, ConstView image, int /*maxval*/) { encode_rows(out, image, " "); }

}  // namespace halokit::io
