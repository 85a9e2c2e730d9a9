#include "io/text/sheet.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "io/messages.h"
#include "io/text/delimited.h"
#include "io/text/names.h"

namespace halokit::io::text {
namespace {

bool has_word_among(std::string_view name, std::initializer_list<std::string_view> words) {
  const std::string lower = lower_case(name);
  return std::ranges::any_of(tokens_of(lower, " _-./:#()[]0123456789"),
                             [&](std::string_view word) { return std::ranges::count(words, word) > 0; });
}

/// Undoes what CSV does to quotes, and `csv_field` to formulas.
std::string plain_cell(std::string_view cell) {
  if (cell.starts_with('\'') && could_run_as_formula(cell)) cell.remove_prefix(1);
  std::string plain;
  for (std::size_t i = 0; i < cell.size(); i += cell.substr(i).starts_with(R"("")") ? 2 : 1) plain += cell[i];
  return plain;
}

}  // namespace

bool names_times(std::string_view name) {
  return has_word_among(name, {"t", "time", "times", "timestamp", "elapsed", "second", "seconds", "sec",
                               "millis", "micros", "zeit", "temps", "tiempo", "tempo"});
}

bool names_indices(std::string_view name) {
  return has_word_among(
      name, {"index", "idx", "sample", "samples", "sequence", "frame", "row", "no", "nr", "unnamed"});
}

Sheet::Sheet(std::string_view bytes, const ReadLimits& limits) : text_(bytes, limits) {
  std::optional<Table> literal = read_assignments(text_.lines, false);
  if (!literal && !text_.lines.empty() && text_.lines.back().text.find_first_of("])") != npos)
    literal = read_brackets(text_.lines);
  if (literal) {
    numbers = literal->to_array(limits);
    for (std::int64_t index = 0; index < numbers.shape().columns; ++index)
      columns.push_back({static_cast<std::size_t>(index), index});
    return;
  }
  block_.emplace(text_.lines);
  read_header();
  read_rows(limits);
  const auto& [headings, rows, footer, delimiter, model] = *block_;
  const bool is_one_column = columns.size() == 1;
  if (const auto blank = blank_line_among(text_, rows); blank && is_one_column)
    fail("line {}: it is blank; write nan if a sample is missing, or remove the line if none is", *blank);
  check_passed_over(text_, headings, rows, delimiter, is_one_column, remarks);
  if (!footer.empty()) {
    remarks.push_back(
        fmt::format("the numbers end in line {}; what follows, from {} on, is not taken as samples",
                    rows.back().number, excerpt(trim(footer.front().text))));
  }
  if (const std::optional<double> no_data = declared_no_data(headings))
    std::ranges::replace(std::span(static_cast<double*>(numbers.data()), numbers.shape().samples()), *no_data,
                         NAN);
}

void Sheet::read_header() {
  const SampleRows& block = *block_;
  const std::size_t width = block.model.size();
  const char delimiter = width == 1 && block.delimiter == ' ' ? ';' : block.delimiter;
  // A row of names has text over each column of numbers, but perhaps an index.
  const auto names_in = [&](const Line& line) {
    std::vector<std::string> names = names_in_line(text_.original, line.number, delimiter);
    bool fits = names.size() == width || (names.size() > width && width > 1 && delimiter != ' ');
    for (std::size_t place = 0; fits && place < width && !line.text.starts_with("\"'"); ++place)
      fits = block.model[place] != CellKind::number ||
             !(parse_number(names[place]) || (place > 0 && names[place].empty()));
    return fits && !line.text.starts_with("sep=") ? names : std::vector<std::string>();
  };
  Lines headings = block.headings;
  while (!headings.empty() && is_underline(headings.back())) headings = headings.first(headings.size() - 1);
  const auto heading = [&](std::size_t above) {
    const bool adjoins =
        above < headings.size() &&
        headings.rbegin()[static_cast<std::ptrdiff_t>(above)].number + static_cast<std::int64_t>(above) ==
            headings.back().number;
    return adjoins ? names_in(headings.rbegin()[static_cast<std::ptrdiff_t>(above)])
                   : std::vector<std::string>();
  };
  names_ = heading(0);
  has_header = !names_.empty();
  // Instruments write a row of units under the names. Three rows alike are a list of settings.
  if (has_header && width > 1 && delimiter != ' ' && !heading(1).empty() && heading(2).empty() &&
      !has_word_among(names_.front(), {"t", "time", "timestamp", "index"}))
    units_ = std::exchange(names_, heading(1));
  has_settings = !block.footer.empty() || std::ranges::count_if(headings, [](const Line& line) {
                                            return !line.text.starts_with("sep=");
                                          }) > (has_header ? 1 : 0);

  // NumPy saves a header as a comment.
  const auto comment = std::ranges::find(text_.skipped, block.rows.front().number - 1, &Line::number);
  if (has_header || comment == text_.skipped.end()) return;
  const std::string_view listed = trim(comment->text, "#% \t");
  for (const char separator : {block.delimiter, ',', ' '}) {
    if (names_.size() != width) names_ = names_in_line(listed, 1, separator);
  }
  if (names_.size() != width) names_.clear();
}

void Sheet::read_rows(const ReadLimits& limits) {
  const SampleRows& block = *block_;
  Table table;
  DecimalMarks marks;
  std::vector<Filled> texts(std::max(block.model.size(), names_.size()));
  for (const Line& row : block.rows) {
    Cells cells = split(row, block.delimiter);
    cells.resize(std::max(cells.size(), block.model.size()));
    texts.resize(std::max(texts.size(), cells.size()));
    for (std::size_t place = 0; place < cells.size(); ++place) {
      const std::string_view cell = cells[place];
      if (block.kind_at(place) == CellKind::number) {
        table.add(cell, row.number);
        marks.note(cell, row.number);
      } else if (!cell.empty()) {
        // A setting's value follows its name.
        const bool follows_text = place > 0 && texts[place - 1].last == row.number;
        if (is_spare(place) && !follows_text && parse_number(cell))
          fail("line {}: ragged rows: {} stands in a column that other rows lack", row.number, excerpt(cell));
        texts[place] = {texts[place].first > 0 ? texts[place].first : row.number, row.number};
      }
    }
    table.end_row();
  }
  marks.check_not_thousands(block.delimiter);
  numbers = table.to_array(limits);
  find_columns(texts);
}

bool Sheet::is_spare(std::size_t place) const {
  return block_->kind_at(place) == CellKind::empty && (place >= names_.size() || names_[place].empty());
}

void Sheet::find_columns(const std::vector<Filled>& texts) {
  names_.resize(texts.size());
  units_.resize(texts.size());
  const auto starts_at_top = [&](std::size_t place) {
    return place < texts.size() && texts[place].first == block_->rows.front().number;
  };
  std::int64_t index = 0, settings_end = 0;
  std::string unused;
  for (std::size_t place = 0; place < texts.size(); ++place) {
    const CellKind kind = block_->kind_at(place);
    // Settings stand in pairs of columns beside the first rows.
    if (is_spare(place) && starts_at_top(place) && (starts_at_top(place - 1) || starts_at_top(place + 1))) {
      settings_end = std::max(settings_end, texts[place].last);
    } else if (kind == CellKind::number) {
      columns.push_back({place, index++, names_[place], units_[place]});
    } else if (texts[place].last > 0) {
      columns.push_back({place, std::nullopt, names_[place], units_[place], kind == CellKind::timestamp});
    } else if (unused.empty()) {
      unused = names_[place];
    }
  }
  if (!unused.empty())
    remarks.push_back(fmt::format("columns without values, such as {}, are left out", excerpt(unused)));
  if (settings_end == 0) return;
  has_settings = true;
  remarks.push_back(
      fmt::format("the cells beside the samples, down to line {}, are taken as settings", settings_end));
}

std::vector<double> Sheet::values_of(const Column& column) const {
  const Shape shape = numbers.shape();
  std::vector<double> values(shape.rows);
  for (std::int64_t row = 0; row < shape.rows; ++row)
    values[row] = static_cast<const double*>(numbers.data())[row * shape.columns + *column.index];
  return values;
}

std::vector<std::vector<std::string>> Sheet::cells_of(const std::vector<std::size_t>& wanted) const {
  std::vector<std::vector<std::string>> texts(wanted.size());
  if (!block_) {
    for (std::size_t i = 0; i < wanted.size(); ++i) {
      for (const double value : values_of(columns[wanted[i]])) texts[i].push_back(fmt::to_string(value));
    }
    return texts;
  }
  for (const Line& row : block_->rows) {
    const Cells cells = split(row, block_->delimiter);
    for (std::size_t i = 0; i < wanted.size(); ++i) {
      const Column& column = columns[wanted[i]];
      std::string& text =
          texts[i].emplace_back(column.place < cells.size() ? plain_cell(cells[column.place]) : "");
      if (!column.index) continue;
      std::ranges::replace(text, ',', '.');
      std::erase(text, ' ');
    }
  }
  return texts;
}

}  // namespace halokit::io::text
