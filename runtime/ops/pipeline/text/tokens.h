#pragma once

#include "ops/pipeline/text/graph.h"

namespace halokit::pipelines {

struct Token {
  enum Kind { name, number, string, symbol, line_end, text_end };

  Kind kind;
  std::string_view text;  ///< A string's has no quotes.
  Place place;
  double value = 0;
};

/// The words of a text, without its comments and empty lines. Within brackets, a line goes on in the next.
class Tokens {
 public:
  explicit Tokens(std::string_view text);

  [[nodiscard]] const Token& peek(std::size_t ahead = 0) const {
    return tokens_[std::min(next_ + ahead, tokens_.size() - 1)];
  }
  /// Whether that is this name or symbol.
  [[nodiscard]] bool sees(std::string_view text, std::size_t ahead = 0) const {
    return peek(ahead).kind != Token::string && peek(ahead).text == text;
  }
  const Token& take() { return tokens_[std::min(next_++, tokens_.size() - 1)]; }
  bool take_if(std::string_view text);
  void expect(std::string_view text);
  /// `what` describes the token for a message.
  const Token& expect(Token::Kind kind, std::string_view what);
  [[noreturn]] void fail_expecting(std::string_view what) const;

 private:
  std::vector<Token> tokens_;
  std::size_t next_ = 0;
};

}  // namespace halokit::pipelines
