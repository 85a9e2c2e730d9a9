#include "sequence.h"

#include <CLI/CLI.hpp>
#include <algorithm>

#include "core/fail.h"
#include "core/views.h"
#include "files/gaps.h"
#include "files/notes.h"
#include "halokit/copy.h"
#include "io/metadata/description.h"

namespace halokit::app {
namespace {

std::optional<std::int64_t> choice_for(const SequenceOptions& options, char letter) {
  return letter == 'c' ? options.channel : letter == 'z' ? options.slice : std::nullopt;
}

void check_choice(char letter, std::int64_t choice, std::int64_t extent, const std::string& file) {
  const char* const name = letter == 'c' ? "channel" : "slice";
  if (choice >= extent)
    fail("--{0} is {1}, but {2:?} has {3} {0}{4}, counted from 0", name, choice, file, extent,
         extent == 1 ? "" : "s");
}

/// Where a page lies along the axes that have no choice; and whether it is the choice along the others.
std::pair<std::int64_t, bool> place_of(std::int64_t page, const std::vector<io::PageAxis>& axes,
                                       const SequenceOptions& options) {
  std::int64_t place = 0, step = 1;
  bool is_chosen = true;
  for (auto axis = axes.rbegin(); axis != axes.rend(); page /= axis++->extent) {
    if (const auto choice = choice_for(options, axis->letter)) {
      is_chosen &= page % axis->extent == *choice;
    } else {
      place += page % axis->extent * step;
      step *= axis->extent;
    }
  }
  return {place, is_chosen};
}

/// --channel counts within a page unless the pages are channels.
std::optional<std::int64_t> channel_in_page(const SequenceOptions& options,
                                            const std::vector<io::PageAxis>& axes) {
  return io::extent_along(axes, 'c') > 1 ? std::nullopt : options.channel;
}

Grey grey_of(io::Image image, const std::string& name, std::optional<std::int64_t> choice) {
  if (!choice) return {std::move(image), name};
  image = with_gaps(std::move(image));
  check_choice('c', *choice, image.pixels.shape().channels, name);
  const ConstView channel = channel_of(image.pixels.view(), *choice);
  Array plane(channel.shape, channel.dtype);
  copy(channel, plane.view(), {Device::cpu, 1});
  return {io::Image{std::move(plane)}, name};
}

}  // namespace

void SequenceOptions::add_to(CLI::App& parser) {
  axes.add_to(parser);
  const auto add = [&](const char* flag, std::optional<std::int64_t>& choice, const char* help) {
    parser.add_option(flag, choice, help)->check(CLI::NonNegativeNumber.description(""))->type_name("N");
  };
  add("--channel", channel, "The channel to use, from 0: of a hyperstack, or a colour in place of luma");
  add("--slice", slice, "The slice of each volume to use, from 0");
}

Grey SequenceOptions::image(const std::filesystem::path& path, const io::ReadLimits& limits) const {
  const io::Frames pages = io::Frames::pages_of(path, limits, axes.letters);
  const std::vector<io::PageAxis>& own = pages.files().front().axes;
  std::int64_t page = 0;
  for (const std::size_t axis : long_axes(own)) {
    const auto choice = choice_for(*this, own[axis].letter);
    if (!choice) return {only_image(pages), path};
    check_choice(own[axis].letter, *choice, own[axis].extent, path);
    page = page * own[axis].extent + *choice;
  }
  io::Image image = with_remarks(pages.read(page), path);
  if (image.pixels.shape().channels - (image.has_alpha ? 1 : 0) == 1) return {std::move(image), path};
  return grey_of(std::move(image), path, channel_in_page(*this, own));
}

Sequence::Sequence(const std::vector<std::filesystem::path>& paths, const io::ReadLimits& limits,
                   SequenceOptions options)
    : options_(std::move(options)), pages_(paths, limits, options_.axes.letters) {
  for (const io::FrameFile& file : pages_.files()) add_frames_of(file);
}

void Sequence::add_frames_of(const io::FrameFile& file) {
  options_.axes.check_pages(file);
  const std::vector<io::PageAxis> axes = options_.axes.axes_of(file);
  if (options_.slice) check_choice('z', *options_.slice, io::extent_along(axes, 'z'), file.path);
  if (options_.channel && io::extent_along(axes, 'c') > 1)
    check_choice('c', *options_.channel, io::extent_along(axes, 'c'), file.path);

  std::vector<io::PageAxis> open;
  for (const std::size_t axis : long_axes(axes)) {
    if (!choice_for(options_, axes[axis].letter)) open.push_back(axes[axis]);
  }
  const bool has_channels = io::extent_along(open, 'c') > 1, has_slices = io::extent_along(open, 'z') > 1;
  const std::string pages = fmt::format("the pages of {:?} are {}", file.path, io::describe_extents(axes));
  if (open.size() == 1 && pages_.files().size() == 1) {
    if (has_channels || has_slices) AxesOption::check_lone_axis(file, open.front(), 't');
  } else if (has_channels || has_slices) {
    fail("{}; choose with {}{}{}{}", pages, has_channels ? "--channel N" : "",
         has_channels && has_slices ? " and " : "", has_slices ? "--slice N" : "",
         open.size() == 1 ? ", or pass --axes tyx if they are all times" : "");
  } else if (open.size() > 1 && io::extent_along(open, '?') > 1) {
    fail("{}, so time is ambiguous; name the axes, as in --axes {}, and choose with --channel and --slice",
         pages, letters_for(axes));
  }

  const std::int64_t first = size();
  for (std::int64_t page = 0; page < file.pages; ++page) {
    const auto [place, is_chosen] = place_of(page, axes, options_);
    frame_of_page_.push_back(first + place);
    if (is_chosen) chosen_.push_back({file.first + page, channel_in_page(options_, axes)});
  }
}

Grey Sequence::read(std::int64_t index) const {
  return grey_of(pages_.read(chosen_[index].page), name(index), chosen_[index].channel);
}

Sequence::FirstFrame Sequence::read_first() const {
  const io::FrameFile& file = pages_.files().front();
  io::Image frame = with_remarks(pages_.read(chosen_.front().page), file.path);
  // In a sequence of files, the batch need not be an axis of each.
  if (options_.axes.letters.empty() || frame.layout.axes.empty() || pages_.size() == 1)
    options_.axes.check(frame, file.path);
  if (frame.pixels.shape().channels == 2 && !frame.has_alpha && !options_.channel)
    warn(fmt::format("{:?} has 2 channels, and the first is used; --channel chooses", file.path));
  const std::int64_t channels = frame.pixels.shape().channels;
  const DType dtype = frame.pixels.dtype();
  return {grey_of(std::move(frame), name(0), chosen_.front().channel), channels, dtype};
}

std::vector<io::PageAxis> Sequence::page_axes() const {
  const std::vector<io::FrameFile>& files = pages_.files();
  std::vector<io::PageAxis> axes = options_.axes.axes_of(files.front());
  const auto is_like_first = [&](const io::FrameFile& file) {
    return io::describe_extents(options_.axes.axes_of(file)) == io::describe_extents(axes);
  };
  if (size() == pages_.size() && (files.size() > 1 || axes.size() < 2)) return {{'t', size()}};
  if (files.size() == 1) return axes;
  if (!std::ranges::all_of(files, is_like_first))
    fail("the files differ in their axes, so their pages do not fit in one");
  if (axes.front().letter == 't') {
    axes.front().extent *= std::ssize(files);
  } else {
    axes.insert(axes.begin(), {io::extent_along(axes, 't') > 1 ? '?' : 't', std::ssize(files)});
  }
  return axes;
}

void Sequence::interleave_halves() {
  if (size() % 2 != 0) fail("{} frames do not make two halves", size());
  const std::vector<Frame> halves = chosen_;
  for (std::size_t index = 0; index < halves.size(); ++index)
    chosen_[index] = halves[index / 2 + index % 2 * (halves.size() / 2)];
}

}  // namespace halokit::app
