#pragma once

#include "axes_option.h"
#include "grey.h"

namespace halokit::app {

/// What says which images of some files are the frames of a film.
struct SequenceOptions {
  AxesOption axes;
  std::optional<std::int64_t> channel, slice;

  void add_to(CLI::App& parser);

  /// A template, a reference or a background, by the same choices where it has such axes.
  [[nodiscard]] Grey image(const std::filesystem::path& path, const io::ReadLimits& limits) const;
};

/// The frames of one channel and one slice, in the order of time. Copies may read from several threads.
class Sequence {
 public:
  /// Throws if there are several channels or slices, and none is chosen.
  Sequence(const std::vector<std::filesystem::path>& paths, const io::ReadLimits& limits,
           SequenceOptions options);

  [[nodiscard]] std::int64_t size() const { return std::ssize(chosen_); }
  [[nodiscard]] std::string name(std::int64_t index) const { return pages_.name(chosen_[index].page); }
  [[nodiscard]] std::string stem(std::int64_t index) const { return pages_.stem(chosen_[index].page); }
  [[nodiscard]] Grey read(std::int64_t index) const;

  struct FirstFrame {
    Grey grey;
    std::int64_t channels;  ///< Of its page, as is the type.
    DType dtype;
  };
  /// Warns of what is doubtful about it.
  [[nodiscard]] FirstFrame read_first() const;

  /// All pages of the files, those of other channels and slices too.
  [[nodiscard]] const io::Frames& pages() const { return pages_; }
  [[nodiscard]] std::int64_t frame_of_page(std::int64_t page) const { return frame_of_page_[page]; }
  /// Those that the pages would have in one file.
  [[nodiscard]] std::vector<io::PageAxis> page_axes() const;

  /// Makes the frames of the second half take turns with those of the first.
  void interleave_halves();

 private:
  struct Frame {
    std::int64_t page;
    std::optional<std::int64_t> channel;  ///< Within that page.
  };

  void add_frames_of(const io::FrameFile& file);

  SequenceOptions options_;
  io::Frames pages_;
  std::vector<Frame> chosen_;
  std::vector<std::int64_t> frame_of_page_;
};

}  // namespace halokit::app
