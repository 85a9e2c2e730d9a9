#include "axes_option.h"

#include <fmt/ranges.h>

#include <CLI/CLI.hpp>

#include "files/notes.h"
#include "io/codecs/npy.h"
#include "io/metadata/description.h"

namespace halokit::app {
namespace {

/// What is doubtful about the axes that an NPY file was read with, or nothing.
std::string doubt_about(const io::ArrayLayout& guess) {
  if (guess.axes == "yxc" && has_doubtful_channels(guess.shape)) {
    return fmt::format(
        "one image of {} channels; pass --axes tyx for a stack of images, zyx for a volume, or else --axes "
        "yxc",
        guess.shape.back());
  }
  if (guess.axes == "tyx" && !has_doubtful_channels(guess.shape)) {
    return fmt::format("frames of {} columns; pass --axes yxc for one colour image, or else --axes tyx",
                       guess.shape.back());
  }
  return {};
}

/// Whether each axis of several pages has one of the letters, in their order. After y, c is within a page.
bool names_all_of(std::string_view letters, const std::vector<io::PageAxis>& axes) {
  std::size_t place = 0;
  return std::ranges::all_of(long_axes(axes), [&](std::size_t axis) {
    place = letters.find(axes[axis].letter, place);
    return place != std::string_view::npos && (axes[axis].letter != 'c' || place < letters.find('y'));
  });
}

}  // namespace

void AxesOption::add_to(CLI::App& parser) {
  parser
      .add_option("--axes", letters,
                  "A letter for each axis of an NPY file or a TIFF stack, such as tyx: y for rows, x for "
                  "columns, z for the depth of a volume, c for channels, any other for a batch")
      ->type_name("LETTERS")
      ->each([](const std::string& text) {
        try {
          io::axes_named(text);
        } catch (const Error& error) {
          throw CLI::ValidationError(error.what());
        }
      });
}

void AxesOption::check(const io::Image& image, const std::string& name, bool may_guess) const {
  const io::ArrayLayout& layout = image.layout;
  if (letters.empty()) {
    const std::string doubt = doubt_about(layout);
    if (doubt.empty()) return;
    const std::string message = fmt::format("{:?} is ({}), which {} {}", name, fmt::join(layout.shape, ", "),
                                            may_guess ? "is taken to be" : "would be", doubt);
    if (!may_guess) fail("{}", message);
    warn(message);
  } else if (layout.axes.empty()) {
    // Other formats put their pages first and their channels last.
    const bool grey = image.pixels.shape().channels == 1;
    if (!letters.ends_with("yxc") && !(grey && letters.ends_with("yx")))
      fail("--axes is {}, but {:?} says that its images are {}", letters, name, grey ? "yx" : "yxc");
  } else if (layout.axes != letters) {
    fail("--axes {} names {} axes, but {:?} has {}", letters, letters.size(), name, layout.shape.size());
  }
}

std::vector<io::PageAxis> AxesOption::axes_of(const io::FrameFile& file) const {
  std::vector<io::PageAxis> axes = file.axes;
  if (letters.empty() || names_all_of(letters, axes)) return axes;
  const std::size_t count = letters.find('y');
  if (count != axes.size() && count != long_axes(axes).size()) return axes;
  for (const char* letter = letters.data(); io::PageAxis & axis : axes)
    axis.letter = count == axes.size() || axis.extent > 1 ? *letter++ : '?';
  return axes;
}

void AxesOption::check_pages(const io::FrameFile& file) const {
  if (!letters.empty() && !names_all_of(letters, axes_of(file))) {
    if (file.axes.size() == 1 && file.axes.front().letter == '?')
      fail("{:?} does not say how its pages are ordered; save it as NPY or as a hyperstack for --axes {}",
           file.path, letters);
    fail("--axes is {}, but the pages of {:?} are {}, as in --axes {}", letters, file.path,
         io::describe_extents(file.axes), letters_for(file.axes));
  }
  if (!file.doubt.empty())
    warn(fmt::format("the pages of {:?} are taken as one series, but {}", file.path, file.doubt));
}

void AxesOption::check_lone_axis(const io::FrameFile& file, io::PageAxis axis, char letter) {
  // ImageJ shows no more together. tifffile calls the pages of any plain ImageJ stack channels.
  constexpr std::int64_t most_channels = 7;
  const auto name = [](char of) { return of == 'c' ? "channels" : of == 'z' ? "slices" : "times"; };
  if (axis.letter != 'c' && axis.letter != 'z' && axis.letter != 't') return;
  const std::string pages =
      fmt::format("the pages of {:?} are {} {}", file.path, axis.extent, name(axis.letter));
  if (axis.letter == 'c' && axis.extent <= most_channels)
    fail("{}; if they are {}, pass --axes {}yx", pages, name(letter), letter);
  warn(fmt::format("{}, but are taken as {}; --axes {}yx says that they are", pages, name(letter), letter));
}

std::vector<std::size_t> long_axes(const std::vector<io::PageAxis>& axes) {
  std::vector<std::size_t> places;
  for (std::size_t axis = 0; axis < axes.size(); ++axis) {
    if (axes[axis].extent > 1) places.push_back(axis);
  }
  return places;
}

std::string letters_for(const std::vector<io::PageAxis>& axes) {
  std::string letters;
  for (const std::size_t axis : long_axes(axes)) letters += axes[axis].letter;
  for (const char spare : std::string_view("tzcabdefghijklmnopqrsuvw")) {
    const std::size_t unnamed = letters.find('?');
    if (unnamed != std::string::npos && letters.find(spare) == std::string::npos) letters[unnamed] = spare;
  }
  return letters + "yx";
}

}  // namespace halokit::app
