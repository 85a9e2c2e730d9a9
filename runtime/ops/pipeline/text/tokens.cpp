#include "ops/pipeline/text/tokens.h"

#include <algorithm>
#include <charconv>

namespace halokit::pipelines {
namespace {

bool is_digit(char c) { return c >= '0' && c <= '9'; }
bool is_letter(char c) { return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || c == '_'; }

/// The token that `rest` starts with. Its text is all that it takes up.
Token first_token(std::string_view rest, Place place) {
  const char first = rest.front();
  if (is_letter(first)) {
    const std::string_view name(rest.begin(), std::find_if(rest.begin(), rest.end(), [](char c) {
                                  return !is_letter(c) && !is_digit(c);
                                }));
    if (name.size() > max_name_length) fail_at(place, "a name has at most {} letters", max_name_length);
    return {Token::name, name, place};
  }
  if (is_digit(first) || first == '.') {
    double value = 0;
    const auto [end, error] = std::from_chars(rest.data(), rest.data() + rest.size(), value);
    if (error != std::errc()) fail_at(place, "this is no number that float64 holds");
    return {Token::number, {rest.data(), end}, place, value};
  }
  if (first == '"' || first == '\'') {
    const std::size_t end = rest.find_first_of(std::string{first, '\n'}, 1);
    if (end == std::string_view::npos || rest[end] != first) fail_at(place, "this quote is not closed");
    if (end > max_name_length + 1) fail_at(place, "a name has at most {} letters", max_name_length);
    return {Token::string, rest.substr(0, end + 1), place};
  }
  for (const std::string_view symbol :
       {"**", "<=", ">=", "==", "!=", "+", "-", "*", "/", "%", "<", ">", "=", "(", ")", "[", "]", ",", ":"}) {
    if (rest.starts_with(symbol)) return {Token::symbol, rest.substr(0, symbol.size()), place};
  }
  if (first > ' ' && first < 0x7f) fail_at(place, "'{}' has no meaning here", first);
  fail_at(place, "the byte {:#04x} has no meaning here; outside comments, a pipeline is ASCII",
          static_cast<unsigned char>(first));
}

}  // namespace

Tokens::Tokens(std::string_view text) {
  if (text.size() > max_text_bytes) fail("the text is over the limit of {} bytes", max_text_bytes);
  if (text.starts_with("\xef\xbb\xbf")) text.remove_prefix(3);
  Place place;
  std::vector<Place> open;
  const auto end_line = [&] {
    if (!tokens_.empty() && tokens_.back().kind != Token::line_end)
      tokens_.push_back({Token::line_end, {}, place});
  };
  while (!text.empty()) {
    std::size_t length = 1;
    if (text.front() == '\n') {
      if (open.empty()) end_line();
      place = {place.line + 1, 0};
    } else if (text.front() == '#') {
      length = std::min(text.find('\n'), text.size());
    } else if (text.front() != ' ' && text.front() != '\t' && text.front() != '\r') {
      Token& token = tokens_.emplace_back(first_token(text, place));
      length = token.text.size();
      if (token.text == "(" || token.text == "[") open.push_back(place);
      if ((token.text == ")" || token.text == "]") && !open.empty()) open.pop_back();
      if (token.kind == Token::string) token.text = token.text.substr(1, length - 2);
    }
    text.remove_prefix(length);
    place.column += static_cast<int>(length);
  }
  if (!open.empty()) fail_at(open.back(), "this bracket is not closed");
  end_line();
  tokens_.push_back({Token::text_end, {}, place});
}

bool Tokens::take_if(std::string_view text) {
  if (!sees(text)) return false;
  take();
  return true;
}

void Tokens::expect(std::string_view text) {
  if (!take_if(text)) fail_expecting(fmt::format("'{}'", text));
}

const Token& Tokens::expect(Token::Kind kind, std::string_view what) {
  if (peek().kind != kind) fail_expecting(what);
  return take();
}

void Tokens::fail_expecting(std::string_view what) const {
  const Token& found = peek();
  if (found.kind == Token::line_end || found.kind == Token::text_end)
    fail_at(found.place, "expected {}, but the {} ends", what,
            found.kind == Token::line_end ? "line" : "text");
  fail_at(found.place, "expected {}, not {:?}", what, found.text.substr(0, max_name_length));
}

}  // namespace halokit::pipelines
