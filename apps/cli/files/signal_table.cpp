#include "files/signal_table.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <ostream>

#include "core/dtypes.h"
#include "core/views.h"
#include "files/notes.h"
#include "halokit/copy.h"
#include "io/messages.h"
#include "io/text/names.h"

namespace halokit::app {
namespace {

std::string label_of(const io::text::Sheet::Column& column) {
  return column.name.empty() ? fmt::format("column {}", column.place)
                             : fmt::format("column {}", io::excerpt(column.name));
}

ConstView column_of(const ConstView& table, std::int64_t column) { return crop_columns(table, column, 1); }

/// The input's row at or before an output's, and how far beyond it that lies.
std::pair<std::int64_t, double> source_of(std::int64_t row, Ratio ratio) {
  return {row * ratio.down / ratio.up,
          static_cast<double>(row * ratio.down % ratio.up) / static_cast<double>(ratio.up)};
}

/// Times go on evenly between two rows and after the last. Anything else stays as it last was.
std::vector<double> at_rows(const std::vector<double>& values, bool are_times, std::int64_t rows,
                            Ratio ratio) {
  std::vector<double> result(rows);
  for (std::int64_t row = 0; row < rows; ++row) {
    const auto [before, beyond] = source_of(row, ratio);
    const std::int64_t step = std::min(before + 1, std::ssize(values) - 1);
    result[row] = values[before] +
                  (are_times && beyond > 0 && step > 0 ? beyond * (values[step] - values[step - 1]) : 0);
  }
  return result;
}

}  // namespace

SignalTable::SignalTable(const std::filesystem::path& path, std::string_view bytes,
                         const io::ReadLimits& limits, const std::vector<std::string>& chosen)
    : sheet_(bytes, limits), times_(io::text::find_time_columns(sheet_)) {
  choose(chosen);
  report(path, !chosen.empty());
  if (std::ssize(filtered_) == sheet_.numbers.shape().columns) {
    signals_ = std::move(sheet_.numbers);
    return;
  }
  signals_ = Array({sheet_.numbers.shape().rows, std::ssize(filtered_)}, DType::float64);
  for (std::int64_t channel = 0; const std::size_t column : filtered_)
    copy(column_of(sheet_.numbers.view(), *sheet_.columns[column].index),
         crop_columns(signals_.view(), channel++, 1), {Device::cpu});
}

void SignalTable::choose(const std::vector<std::string>& chosen) {
  const std::vector<Column>& columns = sheet_.columns;
  std::vector<bool> is_chosen(columns.size());
  for (const std::string& word : chosen) {
    auto found = std::ranges::find(columns, word, &Column::name);
    if (found != columns.end() && std::ranges::count(columns, word, &Column::name) > 1)
      fail("several columns are named {:?}; give --columns their places, counted from 0", word);
    if (found == columns.end())
      found =
          std::ranges::find(columns, word, [](const Column& column) { return std::to_string(column.place); });
    if (found == columns.end()) {
      std::vector<std::string> known;
      for (const Column& column : std::span(columns).first(std::min<std::size_t>(columns.size(), 20)))
        known.push_back(fmt::format("{} {}", column.place, io::excerpt(column.name)));
      fail("--columns has {:?}, but the columns are {}", word, fmt::join(known, ", "));
    }
    if (!found->index) fail("--columns has {:?}, but most of its cells are not numbers", word);
    is_chosen[found - columns.begin()] = true;
  }
  std::erase_if(times_, [&](const io::text::TimeColumn& times) { return is_chosen[times.column]; });
  for (std::size_t column = 0; column < columns.size(); ++column) {
    if (chosen.empty() ? columns[column].index && times_in(column) == nullptr : is_chosen[column])
      filtered_.push_back(column);
  }
}

void SignalTable::report(const std::filesystem::path& path, bool were_chosen) const {
  for (const std::string& remark : sheet_.remarks) note_on(path, remark);
  for (std::size_t place = 0; place < sheet_.columns.size(); ++place) {
    const Column& column = sheet_.columns[place];
    const io::text::TimeColumn* const times = times_in(place);
    if (times == nullptr && !column.index && !were_chosen)
      note_on(path, label_of(column) + " is text or has gaps, and passes through");
    if (times == nullptr) continue;
    note_on(path, fmt::format("{} holds {}, and passes through{}", label_of(column),
                              times->rate ? fmt::format("times at {} Hz", *times->rate) : "times or indices",
                              column.index && !were_chosen ? "; --columns says which to filter" : ""));
    if (const auto row = times->uneven_row) {
      warn(
          fmt::format("{:?}: {} has uneven steps, first from {} to {} at sample {}, but the samples are "
                      "filtered as evenly spaced",
                      path.string(), label_of(column), times->values[*row - 1], times->values[*row], *row));
    }
  }
  const Column& first = sheet_.columns[filtered_.front()];
  if (!were_chosen && times_.empty() && filtered_.size() > 1 && io::text::only_rise(sheet_.values_of(first)))
    warn(fmt::format("{:?}: {} rises as uneven times would, but is filtered; --columns says which to filter",
                     path.string(), label_of(first)));
}

const io::text::TimeColumn* SignalTable::times_in(std::size_t column) const {
  const auto found = std::ranges::find(times_, column, &io::text::TimeColumn::column);
  return found != times_.end() ? &*found : nullptr;
}

std::vector<std::string> SignalTable::names() const {
  std::vector<std::string> names;
  for (const std::size_t column : filtered_) {
    if (sheet_.has_header) names.push_back(sheet_.columns[column].name);
  }
  return names;
}

std::optional<double> SignalTable::rate() const {
  // Timestamps are often coarser than a column of numbers beside them.
  std::optional<double> rate;
  for (const io::text::TimeColumn& times : times_) {
    if (times.rate && !times.uneven_row) return times.rate;
    if (!rate) rate = times.rate;
  }
  return rate;
}

template <class Other, class Channel>
void SignalTable::for_each_column(std::int64_t channels, const Other& other, const Channel& channel) const {
  const std::int64_t each = channels / std::ssize(filtered_);  // A bank makes several of one.
  std::int64_t next = 0;
  for (std::size_t column = 0; column < sheet_.columns.size(); ++column) {
    if (!std::ranges::binary_search(filtered_, column)) {
      other(column);
      continue;
    }
    for (const std::int64_t end = next + each; next < end; ++next) channel(next);
  }
}

std::vector<std::string> SignalTable::cells_for(std::size_t column, const std::vector<std::string>& given,
                                                std::int64_t rows, Ratio ratio) const {
  const io::text::TimeColumn* const times = times_in(column);
  const bool is_text = !sheet_.columns[column].index;
  const std::vector<double> between =
      times != nullptr && ratio.up > 1 ? at_rows(times->values, true, rows, ratio) : std::vector<double>();
  std::vector<std::string> cells(rows);
  for (std::int64_t row = 0; row < rows; ++row) {
    const auto [before, beyond] = source_of(row, ratio);
    // Timestamps all become seconds if any has to.
    cells[row] =
        !between.empty() && (beyond > 0 || is_text) ? fmt::format("{:.15g}", between[row]) : given[before];
  }
  return cells;
}

void SignalTable::write_text(std::ostream& out, char delimiter, const ConstView& result,
                             const std::vector<std::string>& names, Ratio ratio) const {
  struct Output {
    std::vector<std::string> cells;  ///< Empty for a channel.
    std::int64_t channel = 0;
  };
  std::vector<std::size_t> others;
  for_each_column(
      0, [&](std::size_t place) { others.push_back(place); }, [](std::int64_t) {});
  const std::vector<std::vector<std::string>> given = sheet_.cells_of(others);
  auto next_given = given.begin();
  std::vector<Output> outputs;
  std::vector<std::string> header;
  bool has_text = false;
  for_each_column(
      result.shape.columns,
      [&](std::size_t place) {
        const Column& column = sheet_.columns[place];
        std::vector<std::string>& cells =
            outputs.emplace_back(Output{cells_for(place, *next_given++, result.shape.rows, ratio)}).cells;
        const bool became_seconds = !column.index && times_in(place) != nullptr && ratio.up > 1;
        header.push_back(became_seconds ? "elapsed (s)" : column.name);
        if (column.index || became_seconds) return;
        has_text = true;
        for (std::string& cell : cells)
          cell = io::text::parse_number(cell) && !io::text::contains(cell, ',')
                     ? cell
                     : io::text::text_cell(cell, delimiter);
      },
      [&](std::int64_t channel) {
        outputs.push_back({{}, channel});
        header.push_back(names.empty() ? "" : names[channel]);
      });
  if (sheet_.has_header) {
    std::vector<std::string> named = header;
    std::ranges::replace(named, std::string(), std::string("index"));
    out << io::text::join_names(header, delimiter, io::text::needs_marks(named, delimiter)) << '\n';
  }
  const std::string_view separator = io::text::separator_for(delimiter, has_text ? 0 : std::ssize(outputs));
  visit_dtype(result.dtype, [&]<class Sample>(Sample) {
    std::string line;
    for (std::int64_t row = 0; row < result.shape.rows; ++row, line.clear()) {
      const Sample* const samples = static_cast<const Sample*>(result.data) + row * result.strides.row;
      for (const Output& output : outputs) {
        if (&output != outputs.data()) line += separator;
        line += output.cells.empty() ? fmt::to_string(samples[output.channel * result.strides.column])
                                     : output.cells[row];
      }
      out << line << '\n';
    }
  });
}

Array SignalTable::with_numbers(const ConstView& result, Ratio ratio) const {
  const std::int64_t rows = result.shape.rows;
  const auto numeric =
      std::ranges::count_if(sheet_.columns, [](const Column& column) { return column.index.has_value(); });
  Array all({rows, result.shape.columns + numeric - std::ssize(filtered_)}, result.dtype);
  std::int64_t next = 0;
  const auto add = [&](const ConstView& column) {
    copy(column, crop_columns(all.view(), next++, 1), {Device::cpu});
  };
  for_each_column(
      result.shape.columns,
      [&](std::size_t place) {
        if (sheet_.columns[place].index)
          add(view(at_rows(sheet_.values_of(sheet_.columns[place]), times_in(place) != nullptr, rows, ratio)
                       .data(),
                   {rows, 1}));
      },
      [&](std::int64_t channel) { add(column_of(result, channel)); });
  return all;
}

std::vector<std::string> SignalTable::dropped(bool has_numbers, bool has_text) const {
  std::vector<std::string> names;
  if (sheet_.has_settings) names.emplace_back("titles, settings and units");
  for (std::size_t place = 0; place < sheet_.columns.size(); ++place) {
    const Column& column = sheet_.columns[place];
    if (!std::ranges::binary_search(filtered_, place) && !(column.index ? has_numbers : has_text))
      names.push_back(label_of(column));
  }
  return names;
}

}  // namespace halokit::app
