#include <algorithm>
#include <atomic>
#include <mutex>

#include "core/views.h"
#include "halokit/io.h"
#include "io/codecs/npy.h"
#include "io/folder.h"
#include "io/formats.h"
#include "io/messages.h"
#include "io/read.h"

namespace halokit::io {
namespace {

namespace fs = std::filesystem;

/// What the first of three axes in an NPY file counts, unless letters name them.
enum class FirstAxis { rows, frames };

class OpenFile {
 public:
  OpenFile(const fs::path& path, const ReadLimits& limits, const std::string& axes, FirstAxis axis)
      : file_(path) {
    const InputFormat* format = find_input_format(file_.first(head_size));
    StackOpener* const open_stack = format != nullptr ? format->open_stack : nullptr;
    if (open_stack == open_npy && !axes.empty()) {
      stack_ = open_npy_as(file_.first(std::string_view::npos), limits, axes);
    } else if (open_stack != nullptr && (open_stack != open_npy || axis == FirstAxis::frames)) {
      stack_ = open_stack(file_.first(std::string_view::npos), limits, [&] { file_.release(); });
    } else {
      stack_ = {1, [this, limits](std::int64_t) {
                  const std::lock_guard lock(mutex_);  // A pipe is drained by the first reader.
                  return decode_file(file_, limits);
                }};
    }
  }

  [[nodiscard]] std::int64_t size() const { return stack_.size; }
  [[nodiscard]] FrameFile outline(const fs::path& path, std::int64_t first) const {
    return {path, first, stack_.size, stack_.axes, stack_.doubt};
  }

  [[nodiscard]] Image read(std::int64_t page) const {
    Image image = stack_.read(page);
    // Releasing takes a walk over the whole mapping, which is too long to take for each small page.
    constexpr std::int64_t most_held = 2 << 20;
    if ((held_bytes_ += bytes_of(image.pixels.view())) > most_held) {
      held_bytes_ = 0;
      file_.release();
    }
    return image;
  }

 private:
  InputFile file_;
  std::mutex mutex_;
  Stack stack_;
  mutable std::atomic<std::int64_t> held_bytes_ = 0;
};

/// A damaged file counts as one frame, which fails when its turn comes.
FrameFile outline_of(const fs::path& path, std::int64_t first, const ReadLimits& limits,
                     const std::string& axes) {
  if (!fs::exists(path)) fail(ErrorKind::file, "{}", std::generic_category().message(ENOENT));
  try {
    return fs::is_regular_file(path) ? OpenFile(path, limits, axes, FirstAxis::rows).outline(path, first)
                                     : FrameFile{path, first};
  } catch (const Error&) {
    return {path, first};
  }
}

}  // namespace

struct Frames::State {
  using File = FrameFile;

  State(const ReadLimits& read_limits, std::string letters) : limits(read_limits), axes(std::move(letters)) {}

  [[nodiscard]] std::int64_t size() const {
    return files.empty() ? 0 : files.back().first + files.back().pages;
  }

  void add(const fs::path& path) {
    files.push_back(naming_file("read", path, [&] { return outline_of(path, size(), limits, axes); }));
  }

  /// It stays open, so it may be a pipe.
  void add_only(const fs::path& path, FirstAxis axis) {
    opened = naming_file("read", path, [&] { return std::make_shared<OpenFile>(path, limits, axes, axis); });
    opened_file = &files.emplace_back(opened->outline(path, 0));
  }

  [[nodiscard]] const File& file_of(std::int64_t index) const {
    if (index < 0 || index >= size()) fail("frame {} is outside a sequence of {}", index, size());
    return *std::partition_point(files.begin(), files.end(),
                                 [&](const File& file) { return file.first + file.pages <= index; });
  }

  std::shared_ptr<const OpenFile> open(const File& file) {
    const std::lock_guard lock(mutex);
    if (opened_file != &file) {
      auto next = std::make_shared<OpenFile>(file.path, limits, axes, FirstAxis::rows);
      if (next->size() != file.pages)
        fail(ErrorKind::file, "it has {} pages now, but had {} at the start", next->size(), file.pages);
      opened = std::move(next);
      opened_file = &file;
    }
    return opened;
  }

  ReadLimits limits;
  std::string axes;
  std::vector<File> files;
  std::mutex mutex;
  const File* opened_file = nullptr;
  std::shared_ptr<const OpenFile> opened;
};

Frames::Frames(const std::vector<fs::path>& paths, const ReadLimits& limits, const std::string& axes)
    : state_(std::make_shared<State>(limits, axes)) {
  if (paths.empty()) fail("no frames were given");
  for (const fs::path& path : paths) {
    if (std::error_code unknown; fs::is_directory(path, unknown)) {
      for (const fs::path& image : images_in(path)) state_->add(image);
    } else if (paths.size() == 1) {
      state_->add_only(path, FirstAxis::frames);
    } else {
      state_->add(path);
    }
  }
}

Frames Frames::pages_of(const fs::path& path, const ReadLimits& limits, const std::string& axes) {
  Frames frames;
  frames.state_ = std::make_shared<State>(limits, axes);
  frames.state_->add_only(path, FirstAxis::rows);
  return frames;
}

std::int64_t Frames::size() const { return state_->size(); }

const std::vector<FrameFile>& Frames::files() const { return state_->files; }

std::string Frames::name(std::int64_t index) const {
  const State::File& file = state_->file_of(index);
  return file.pages == 1 ? file.path : fmt::format("{}[{}]", file.path, index - file.first);
}

std::string Frames::stem(std::int64_t index) const {
  const State::File& file = state_->file_of(index);
  std::string stem = fs::path(file.path).stem();
  if (file.pages > 1)
    stem += fmt::format("_{:0{}}", index - file.first, std::to_string(file.pages - 1).size());
  return stem;
}

Image Frames::read(std::int64_t index) const {
  const State::File& file = state_->file_of(index);
  return naming_file("read", name(index), [&] { return state_->open(file)->read(index - file.first); });
}

}  // namespace halokit::io
