#include "numbering.h"

#include <fmt/format.h>

#include <algorithm>
#include <cstdlib>

namespace halokit::app {
namespace {

std::vector<std::int64_t> numbers_in(const std::string& name) {
  constexpr const char* digits = "0123456789";
  std::vector<std::int64_t> numbers;
  for (auto at = name.find_first_of(digits); at != std::string::npos;
       at = name.find_first_of(digits, name.find_first_not_of(digits, at)))
    numbers.push_back(std::strtoll(&name[at], nullptr, 10));
  return numbers;
}

/// Frames that follow each other and share a number, as 7_a and 7_b do.
struct NumberedRun {
  std::int64_t number;
  std::int64_t first;
  std::int64_t frames = 0;
};

/// By the first number that differs between names. Empty if the names are not numbered alike.
std::vector<NumberedRun> runs_of(const std::vector<std::string>& names) {
  std::vector<std::vector<std::int64_t>> numbers;
  numbers.reserve(names.size());
  for (const std::string& name : names) numbers.push_back(numbers_in(name));
  const std::vector<std::int64_t>& model = numbers.front();
  std::size_t place = model.size();
  for (const auto& own : numbers) {
    if (own.size() != model.size()) return {};
    place = std::min<std::size_t>(place,
                                  std::mismatch(own.begin(), own.end(), model.begin()).first - own.begin());
  }
  std::vector<NumberedRun> runs;
  for (std::int64_t index = 0; index < std::ssize(names) && place < model.size(); ++index) {
    if (runs.empty() || runs.back().number != numbers[index][place])
      runs.push_back({numbers[index][place], index});
    ++runs.back().frames;
  }
  return runs;
}

}  // namespace

std::optional<std::string> gap_in(const Sequence& frames) {
  if (frames.size() <= 2) return std::nullopt;
  std::vector<std::string> names(frames.size());
  for (std::int64_t index = 0; index < frames.size(); ++index) names[index] = frames.stem(index);
  const std::vector<NumberedRun> runs = runs_of(names);
  std::int64_t stride = std::numeric_limits<std::int64_t>::max();
  std::int64_t longest = 0;
  for (std::size_t i = 0; i < runs.size(); ++i) {
    if (i > 0) stride = std::min(stride, std::abs(runs[i].number - runs[i - 1].number));
    longest = std::max(longest, runs[i].frames);
  }
  for (std::size_t i = 0; i < runs.size(); ++i) {
    const std::int64_t first = runs[i].first;
    if (i > 0 && std::abs(runs[i].number - runs[i - 1].number) != stride)
      return fmt::format(" between {} and {}", frames.name(first - 1), frames.name(first));
    if (runs[i].frames != longest)
      return fmt::format(": others come in sets of {}, but {} does not", longest, frames.name(first));
  }
  return std::nullopt;
}

std::optional<std::string> two_series_in(const Sequence& frames, std::int64_t set) {
  const std::vector<io::FrameFile>& files = frames.pages().files();
  if (files.size() < 4) return std::nullopt;
  std::vector<std::string> names;
  names.reserve(files.size());
  for (const io::FrameFile& file : files)
    names.push_back(std::filesystem::path(file.path).replace_extension());
  const auto apart = [&](std::int64_t a, std::int64_t b) {
    return fmt::format("{} and {} seem to be of two series", files[a].path, files[b].path);
  };
  // One series ends where its numbers start again under another name.
  const auto without_numbers = [&](std::size_t file) {
    std::string letters = names[file];
    std::erase_if(letters, [](char c) { return c >= '0' && c <= '9'; });
    return letters;
  };
  const auto last_number = [&](std::size_t file) {
    const std::vector<std::int64_t> numbers = numbers_in(names[file]);
    return numbers.empty() ? 0 : numbers.back();
  };
  for (std::size_t file = 2; file + 1 < files.size(); ++file) {
    const bool has_neighbours = without_numbers(file - 2) == without_numbers(file - 1) &&
                                without_numbers(file) == without_numbers(file + 1);
    if (has_neighbours && without_numbers(file - 1) != without_numbers(file) &&
        last_number(file) < last_number(file - 1))
      return apart(0, static_cast<std::int64_t>(file));
  }
  // Or each number stands for the same few files.
  const std::vector<NumberedRun> runs = runs_of(names);
  const auto is_like_first = [&](const NumberedRun& run) { return run.frames == runs.front().frames; };
  if (runs.size() < 2 || runs.front().frames <= set || !std::ranges::all_of(runs, is_like_first))
    return std::nullopt;
  return apart(0, std::ssize(runs) < runs.front().frames ? runs[1].first : 1);
}

}  // namespace halokit::app
