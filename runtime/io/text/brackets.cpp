#include <algorithm>
#include <span>

#include "io/messages.h"
#include "io/text/table.h"

namespace halokit::io::text {
namespace {

constexpr std::string_view name_characters =
    "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_.";
constexpr std::string_view value_ends = "[],; \t";

[[noreturn]] void fail_outside_brackets(std::string_view text, std::int64_t line) {
  fail("line {}: {} is outside the brackets; write the values themselves, such as 1/9", line,
       excerpt(trim(text)));
}

/// Tells "k = [1 2" and "array([[" from a header such as "gain [dB]".
bool opens_literal(std::string_view text) {
  const std::size_t bracket = text.find('[');
  if (bracket == npos || text.starts_with('"')) return false;
  const std::string_view before = trim(text.substr(0, bracket));
  const Cells after = tokens_of(text.substr(bracket), "[],; \t%");
  return (before.empty() || contains("=(*", before.back())) &&
         (after.empty() || !is_word(after.front()) || contains(text, '%'));
}

/// Accepts "name =" and NumPy's constructors. Anything else there could change the values.
void check_prefix(std::string_view prefix, std::int64_t line) {
  const std::string_view call = trim(prefix.substr(prefix.find('=') + 1));
  const bool constructs = call.ends_with("array(") || call.ends_with("matrix(") ||
                          call.ends_with("tensor(") || call.ends_with("float32(") ||
                          call.ends_with("float64(");
  if (!call.empty() && !(constructs && trim(call, name_characters) == "(")) fail_outside_brackets(call, line);
}

/// Accepts what closes a constructor or a statement.
void check_suffix(std::string_view suffix, std::int64_t line) {
  std::string_view rest = trim(suffix, " \t,;)");
  if (rest.starts_with("dtype=")) rest = trim(trim(rest.substr(6), "'\""), name_characters);
  if (!rest.empty()) fail_outside_brackets(suffix, line);
}

/// A stretch of values that ends at a bracket, a semicolon or the end of a line.
struct Run {
  Cells values;
  Line line;
  bool ends_row = false;
  bool ends_with_comma = false;
};

Cells values_of(std::string_view text, std::int64_t line) {
  const Cells cells = cells_of(text, ',');
  if (std::find(cells.begin() + (cells.empty() ? 0 : 1), cells.end(), "") != cells.end()) {
    fail("line {}: a value between two commas is empty; write 0 if that is meant", line);
  }
  return tokens_of(text, value_ends);
}

class Scanner {
 public:
  void scan(std::string_view text, const Line& line) {
    text = trim(text.substr(0, text.find('%')));
    const bool continued = text.ends_with("...");
    if (continued) text.remove_suffix(3);
    while (!text.empty()) {
      const std::size_t end = std::min(text.find_first_of("[];"), text.size());
      add_run(trim(text.substr(0, end)), line);
      if (end < text.size()) take_mark(text[end], line.number);
      text.remove_prefix(std::min(end + 1, text.size()));
    }
    joins_next_ = continued;
  }

  std::vector<Run> runs;
  int depth = 0;
  bool nested = false;

 private:
  void add_run(std::string_view text, const Line& line) {
    if (depth == 0) return check_suffix(text, line.number);
    const Cells values = values_of(text, line.number);
    if (values.empty()) return;
    if (!joins_next_ || runs.empty() || runs.back().ends_row) runs.push_back({{}, line});
    runs.back().values.insert(runs.back().values.end(), values.begin(), values.end());
    runs.back().ends_with_comma = text.ends_with(',');
  }

  void take_mark(char mark, std::int64_t line) {
    if (mark == '[' && depth == 0 && nested)
      fail("line {}: a second array starts; save each in a file of its own", line);
    if (mark == '[') ++depth;
    if (mark == ']') --depth;
    if (depth < 0) fail("line {}: a ] has no [ before it", line);
    if (depth > 2) fail("line {}: text holds at most 2 dimensions; use NPY for more", line);
    nested |= depth == 2;
    if (!runs.empty()) runs.back().ends_row = true;
  }

  bool joins_next_ = false;
};

/// NumPy breaks a printed line only when the next value would pass column 75.
bool is_full_numpy_line(const Run& run) {
  constexpr std::size_t width = 75;
  const std::size_t length = run.line.text.size();
  return length <= width && length + length / run.values.size() >= width;
}

/// In one pair of brackets, MATLAB starts a row on each line, while Python wraps a single row.
bool wraps_one_row(const std::vector<Run>& runs) {
  if (runs.size() < 2) return false;
  const auto broken = std::span(runs).first(runs.size() - 1);
  const auto wraps = [](const Run& run) {
    return !run.ends_row && (run.ends_with_comma || is_full_numpy_line(run));
  };
  if (!std::all_of(broken.begin(), broken.end(), wraps)) return false;
  const std::size_t columns = runs.front().values.size();
  if (columns > 1 &&
      std::all_of(runs.begin(), runs.end(), [&](const Run& run) { return run.values.size() == columns; })) {
    fail("line {}: the line break is ambiguous: end each row with ; or write a single row on one line",
         runs.front().line.number);
  }
  return true;
}

}  // namespace

std::optional<Table> read_brackets(const std::vector<Line>& lines) {
  // Only titles come before a literal, and they do not start with a number.
  const auto first = std::find_if(lines.begin(), lines.end(), [](const Line& line) {
    return opens_literal(line.text) || starts_with_number(line.text);
  });
  if (first == lines.end() || !opens_literal(first->text)) return std::nullopt;
  const std::string_view prefix = first->text.substr(0, first->text.find('['));
  check_prefix(prefix, first->number);

  Scanner scanner;
  scanner.scan(first->text.substr(prefix.size()), *first);
  for (auto line = first + 1; line != lines.end(); ++line) scanner.scan(line->text, *line);
  if (scanner.depth != 0) fail("line {}: its [ is never closed", first->number);

  const bool lines_are_rows = !scanner.nested && !contains(prefix, '(') && !wraps_one_row(scanner.runs);
  Table table;
  for (const Run& run : scanner.runs) {
    for (const std::string_view value : run.values) table.add(value, run.line.number);
    if (run.ends_row || lines_are_rows) table.end_row();
  }
  return table;
}

}  // namespace halokit::io::text
