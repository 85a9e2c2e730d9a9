#include <strings.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "io/messages.h"
#include "io/text/table.h"

namespace halokit::io::text {
namespace {

struct Assignment {
  Line target;  ///< All before the =, such as "const float h[3]".
  std::vector<Line> value = {};

  [[nodiscard]] std::string_view name() const {
    const std::string_view declared = trim(target.text.substr(0, target.text.find('[')));
    return declared.substr(declared.find_last_of(blanks) + 1);
  }
  [[nodiscard]] std::string_view start() const {
    return value.empty() ? std::string_view() : value.front().text;
  }
  [[nodiscard]] bool is_radix() const {
    return name().size() >= 5 && strncasecmp(name().end() - 5, "radix", 5) == 0;
  }
};

class Statements {
 public:
  /// Returns false for a row of numbers that belongs to no name.
  bool add(const Line& line) {
    std::string_view rest = trim(line.text.substr(0, std::min(line.text.find("//"), line.text.find('%'))));
    if (rest.starts_with(';') && has_words(rest)) return true;  // A comment in a coefficient file.
    if (rest.starts_with('"') && !is_open_) return !starts_with_number(rest);
    const bool awaits_list = is_open_ && all.back().value.empty() && !has_radix;
    if (depth_ == 0 && (contains(rest, '=') || (awaits_list && rest.find_first_of("{[") != 0))) close();
    while (!rest.empty()) {
      if (!is_open_) {
        const std::size_t equals = rest.find('=');
        if (equals == npos) return !starts_with_number(rest);
        all.push_back({{trim(rest.substr(0, equals)), line.number}});
        is_open_ = true;
        rest = trim(rest.substr(equals + 1));
      }
      std::size_t end = 0;
      for (; end < rest.size() && (depth_ > 0 || rest[end] != ';'); ++end)
        depth_ = std::max(0, depth_ + (contains("{[(", rest[end]) ? 1 : contains("}])", rest[end]) ? -1 : 0));
      const std::string_view part = trim(rest.substr(0, end));
      if (!part.empty()) all.back().value.push_back({part, line.number});
      const bool goes_on =
          depth_ > 0 || has_radix || part.empty() || (part.ends_with(',') && !part.ends_with(",,"));
      if (end < rest.size() || !goes_on) close();
      rest = trim(rest.substr(std::min(end + 1, rest.size())));
    }
    return true;
  }

  void close() {
    if (!std::exchange(is_open_, false) || !all.back().is_radix()) return;
    has_radix = true;
    if (const std::string_view radix = trim(all.back().start(), " ,"); radix != "10")
      fail("line {}: the radix is {}, but only 10 is read; export the numbers as decimals",
           all.back().target.number, excerpt(radix));
  }

  std::vector<Assignment> all;
  bool has_radix = false;

 private:
  bool is_open_ = false;
  int depth_ = 0;
};

bool is_bare_list(const Assignment& assignment, bool has_radix) {
  const std::string_view start = assignment.start();
  const bool has_several =
      assignment.value.size() > 1 || tokens_of(start, has_radix ? ", \t" : ",").size() > 1;
  return starts_with_number(start) && has_several && !contains(start, '=');
}

/// C's 0.25f and 3L.
std::string_view without_suffix(std::string_view value) {
  return parse_number(value) || !contains("fFlLuU", value.back()) ? value : value.substr(0, value.size() - 1);
}

/// The values of a list, in rows if inner braces make any.
std::vector<std::vector<Line>> rows_of(const Assignment& list, bool blanks_separate) {
  std::vector<std::vector<Line>> rows(1);
  int depth = 0;
  for (const Line& part : list.value) {
    for (std::string_view rest = part.text; !rest.empty();) {
      const std::size_t end = std::min(rest.find_first_of("{}"), rest.size());
      const std::string_view run = trim(rest.substr(0, end));
      if (depth == 0 && list.start().starts_with('{') && !run.empty())
        fail("line {}: {} is outside the braces", part.number, excerpt(run));
      if (run.find(",,") != npos) fail("line {}: a value between two commas is empty", part.number);
      for (const std::string_view value : tokens_of(run, blanks_separate ? ", \t" : ",")) {
        if (!trim(value).empty()) rows.back().push_back({without_suffix(trim(value)), part.number});
      }
      if (end < rest.size()) depth += rest[end] == '{' ? 1 : -1;
      if (depth > 2) fail("line {}: text holds at most 2 dimensions; use NPY for more", part.number);
      if (end < rest.size() && !rows.back().empty()) rows.emplace_back();
      rest.remove_prefix(std::min(end + 1, rest.size()));
    }
  }
  if (depth != 0) fail("line {}: its {{ is never closed", list.target.number);
  if (rows.size() > 1 && rows.back().empty()) rows.pop_back();
  return rows;
}

Table table_of(const Assignment& list, bool has_radix) {
  const std::vector<std::vector<Line>> rows = rows_of(list, has_radix);
  const std::string_view target = list.target.text;
  const Cells sizes = tokens_of(
      target.substr(std::min(target.find('['), target.size()), target.rfind(']') + 1 - target.find('[')),
      "[] \t");
  const auto count = static_cast<double>(rows.size() * rows.front().size());
  double declared = 1;
  for (const std::string_view size : sizes) declared *= parse_number(size).value_or(NAN);
  const bool is_matrix = std::ranges::count(target, '[') > 1;
  const bool has_all_sizes =
      !sizes.empty() && std::ssize(sizes) == std::ranges::count(target, '[') && !std::isnan(declared);
  if (has_all_sizes && declared != count)
    fail("line {}: {} is declared with {} values, but has {}", list.target.number, excerpt(list.name()),
         declared, count);

  double width = static_cast<double>(rows.front().size());
  if (rows.size() == 1 && is_matrix) {
    width = sizes.empty() ? NAN : parse_number(sizes.back()).value_or(NAN);
    if (std::isnan(width))
      fail("line {}: put each row of {} in braces of its own", list.target.number, excerpt(list.name()));
  } else if (rows.size() == 1 && list.value.size() == rows.front().size() && !list.start().starts_with('{')) {
    width = 1;
  }
  Table table;
  for (const std::vector<Line>& row : rows) {
    for (double column = 0; const Line& value : row) {
      table.add(value.text, value.number);
      if (rows.size() == 1 && std::fmod(++column, width) == 0) table.end_row();
    }
    table.end_row();
  }
  const std::vector<Line>& values = rows.front();
  if (rows.size() == 1 && width == count && count > 1 &&
      std::pow(values.back().number - values.front().number + 1, 2) == count)
    table.remarks.push_back(fmt::format("{} is read as one row of {}; for a square, put each row in braces",
                                        excerpt(list.name()), count));
  return table;
}

}  // namespace

std::optional<Table> read_assignments(const std::vector<Line>& lines, bool takes_bare_lists) {
  Statements statements;
  for (const Line& line : lines) {
    if (!statements.add(line)) return std::nullopt;
  }
  statements.close();
  std::vector<Assignment>& lists = statements.all;
  std::erase_if(lists, [&](const Assignment& one) {
    return one.start().find_first_of("{[") == npos &&
           !((takes_bare_lists || statements.has_radix) && is_bare_list(one, statements.has_radix));
  });
  if (lists.size() > 1) {
    constexpr std::size_t most_listed = 12;
    std::string names;
    for (const Assignment& list : std::span(lists).first(std::min(lists.size(), most_listed)))
      names +=
          fmt::format("{}{} (line {})", names.empty() ? "" : ", ", excerpt(list.name()), list.target.number);
    fail("it holds {} arrays: {}; save the one that is meant in a file of its own", lists.size(), names);
  }
  if (lists.empty() || contains(lists.front().start(), '[')) return std::nullopt;
  return table_of(lists.front(), statements.has_radix);
}

}  // namespace halokit::io::text
