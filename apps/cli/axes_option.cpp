#include "axes_option.h"

#include <fmt/ranges.h>

#include "io/codecs/npy.h"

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
    fmt::print(stderr, "halokit: warning: {}\n", message);
  } else if (layout.axes.empty()) {
    // Other formats put their pages first and their channels last.
    const bool grey = image.pixels.shape().channels == 1;
    if (!letters.ends_with("yxc") && !(grey && letters.ends_with("yx")))
      fail("--axes is {}, but {:?} says that its images are {}", letters, name, grey ? "yx" : "yxc");
  } else if (layout.axes != letters) {
    fail("--axes {} names {} axes, but {:?} has {}", letters, letters.size(), name, layout.shape.size());
  }
}

io::Image AxesOption::first_frame(const io::Frames& frames) const {
  io::Image frame = frames.read(0);
  std::string file = frames.name(0);
  if (file.ends_with("[0]")) file.resize(file.size() - 3);
  if (letters.empty() || frame.layout.axes.empty() || frames.size() == 1) check(frame, file);
  return frame;
}

}  // namespace halokit::app
