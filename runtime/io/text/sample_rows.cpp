#include "io/text/sample_rows.h"

#include <algorithm>
#include <functional>
#include <map>

#include "io/messages.h"
#include "io/text/delimited.h"
#include "io/text/timestamps.h"

namespace halokit::io::text {
namespace {

using Kinds = std::vector<CellKind>;

bool is_measured(CellKind kind) { return kind == CellKind::number || kind == CellKind::timestamp; }

Kinds kinds_of(const Line& line, char delimiter) {
  Kinds kinds;
  for (const std::string_view cell : split(line, delimiter)) kinds.push_back(kind_of(cell));
  return kinds;
}

/// Some lines from all over, in order.
std::vector<Line> spread_over(Lines lines) {
  constexpr std::size_t enough = 400;
  std::vector<Line> some;
  for (std::size_t index = 0; index < lines.size(); index += lines.size() / enough + 1)
    some.push_back(lines[index]);
  return some;
}

/// The last of the longest runs of lines that pass.
template <class Test>
Lines longest_run(Lines lines, const Test& test) {
  Lines longest = lines.first(0);
  for (auto start = lines.begin(); start != lines.end();) {
    const auto end = std::find_if_not(start, lines.end(), test);
    if (end != start && end - start >= std::ssize(longest)) longest = {start, end};
    start = end == start ? end + 1 : end;
  }
  return longest;
}

bool has_only_numbers(const Line& line) {
  return std::ranges::all_of(tokens_of(line.text, any_separator),
                             [](std::string_view token) { return token == "/" || parse_number(token); });
}

char delimiter_of(Lines lines, Lines some) {
  // The one that gives the most lines a number beside other cells, and cuts no cell to pieces.
  std::pair<std::ptrdiff_t, char> best{0, ','};
  for (const char delimiter : {'\t', ';', ',', ' '}) {
    std::ptrdiff_t score = 0;
    for (const Line& line : some) {
      const Cells cells = has_only_numbers(line) ? Cells{} : split(line, delimiter);
      const auto has = [&](CellKind kind) { return std::ranges::count(cells, kind, kind_of) > 0; };
      if (cells.size() < 2 || !has(CellKind::number)) continue;
      const auto hides_cells = [](std::string_view cell) {
        return is_word(cell) && cell.find_first_of(",;") != npos;
      };
      score += delimiter == ' ' && std::ranges::any_of(cells, hides_cells) ? 1 : has(CellKind::other) ? 2 : 4;
    }
    if (score > best.first) best = {score, delimiter};
  }
  // Rows of numbers alone say more, unless they are a few settings.
  if (16 * std::ranges::count_if(some, has_only_numbers) <= best.first) return best.second;
  const Lines plain = longest_run(lines, has_only_numbers);
  return choose_delimiter({lines.begin(), plain.begin()}, plain);
}

/// Whether each cell that should be a number is one, or one with a word beside it, as in "about 0.5".
bool has_only_slips(Cells cells, const Kinds& model) {
  const auto is_decimal = [](std::string_view token) { return contains(token, '.') && parse_number(token); };
  cells.resize(model.size());
  bool has_slip = false;
  for (std::size_t place = 0; place < model.size(); ++place) {
    if (model[place] != CellKind::number || parse_number(cells[place])) continue;
    const Cells tokens = tokens_of(cells[place], blanks);
    has_slip = tokens.size() == 2 && cells[place].find_first_of(":=") == npos &&
               std::ranges::any_of(tokens, is_decimal);
    if (!has_slip) return false;
  }
  return has_slip;
}

/// Kinds of row differ in where they have numbers and timestamps. The commonest is the one with most numbers
/// in all.
Kinds commonest_row(Lines some, char delimiter) {
  std::map<Kinds, std::size_t> numbers_of_kind;
  std::pair<std::size_t, Kinds> best;
  for (const Line& line : some) {
    const Kinds kinds = kinds_of(line, delimiter);
    Kinds key = kinds;
    std::ranges::replace_if(key, std::not_fn(is_measured), CellKind::empty);
    while (!key.empty() && key.back() == CellKind::empty) key.pop_back();
    // A setting is a name and a value; a row without a name counts for more.
    const bool is_named = std::ranges::count(kinds, CellKind::word) > 0;
    const std::size_t numbers = numbers_of_kind[key] +=
        std::ranges::count(key, CellKind::number) * (is_named ? 1 : 8);
    if (numbers > 0 && numbers >= best.first) best = {numbers, kinds};
  }
  return best.second;
}

}  // namespace

CellKind kind_of(std::string_view cell) {
  if (cell.empty()) return CellKind::empty;
  if (parse_number(cell)) return CellKind::number;
  if (is_timestamp(cell)) return CellKind::timestamp;
  return is_word(cell) ? CellKind::word : CellKind::other;
}

SampleRows::SampleRows(Lines lines) {
  if (lines.empty()) fail("line 1: it is empty: there are no numbers from here to its end");
  const std::vector<Line> some = spread_over(lines);
  delimiter = delimiter_of(lines, some);
  model = commonest_row(some, delimiter);
  if (model.empty())
    fail("line {}: {} has no column of numbers, nor have the lines before", lines.back().number,
         excerpt(trim(lines.back().text)));

  // Of a line's cells in the columns of numbers and timestamps.
  struct Fit {
    bool is_sample = true, has_number = false, has_word = false;
  };
  const auto fit_of = [&](const Line& line) {
    Kinds kinds = kinds_of(line, delimiter);
    kinds.resize(model.size());
    Fit fit;
    for (std::size_t place = 0; place < model.size(); ++place) {
      if (!is_measured(model[place])) continue;
      fit.is_sample &= kinds[place] == model[place];
      fit.has_number |= kinds[place] == CellKind::number;
      fit.has_word |= kinds[place] == CellKind::word;
    }
    return fit;
  };
  const auto is_sample = [&](const Line& line) { return fit_of(line).is_sample; };
  // A line that starts as the samples do is one of them, though it may be refused later.
  const auto is_text = [&](const Line& line) {
    const Fit fit = fit_of(line);
    const Kinds kinds = kinds_of(line, delimiter);
    if (!line.text.starts_with("\"'") && has_only_slips(split(line, delimiter), model)) return false;
    const bool starts_alike = !kinds.empty() && kinds.front() == model.front() && is_measured(model.front());
    return is_underline(line) ||
           (!starts_alike && (fit.has_word || (!fit.has_number && has_words(line.text))));
  };

  const Lines run = longest_run(lines, is_sample);
  auto first = run.begin(), end = lines.end();
  while (first != lines.begin() && !is_text(first[-1])) --first;
  while (end != run.end() && is_text(end[-1])) --end;
  // Above the text there may be a row of settings' values, but not more samples.
  bool has_names_below = false;
  for (auto line = first; line != lines.begin();) {
    --line;
    has_names_below |= !fit_of(*line).has_number;
    const bool follows_sample = line != lines.begin() && is_sample(line[-1]);
    if (is_sample(*line) &&
        (!has_names_below || ((follows_sample || line == lines.begin()) && model.front() != CellKind::word)))
      first = line;
  }
  headings = {lines.begin(), first};
  rows = {first, end};
  footer = {end, lines.end()};
}

}  // namespace halokit::io::text
