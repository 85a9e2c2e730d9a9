#include "io/output_file.h"

#include <fcntl.h>
#include <unistd.h>

#include <atomic>
#include <fstream>

#include "halokit/io.h"
#include "io/messages.h"

namespace halokit::io {
namespace {

namespace fs = std::filesystem;

struct Destination {
  fs::path file;
  fs::file_status status;
  bool replaceable = false;
};

fs::path folder_of(const fs::path& path) { return path.has_parent_path() ? path.parent_path() : "."; }

Destination find_destination(const fs::path& path) {
  if (path.empty()) fail("the name is empty");
  const fs::file_status status = fs::status(path);  // Throws for a loop of links.
  if (fs::is_directory(status)) fail("it is a folder");
  if (fs::exists(status) && access(path.c_str(), W_OK) != 0) fail("{}", last_system_error());
  if (fs::is_other(status)) return {path, status, false};

  // Not fs::canonical, because a link may name a file that does not exist yet.
  fs::path file = path;
  while (fs::is_symlink(file)) {
    // /dev/stdout leads here. Renaming over its file would cut off the shell's redirection.
    if (fs::canonical(folder_of(file)).string().starts_with("/proc/")) return {path, status, false};
    file = folder_of(file) / fs::read_symlink(file);
  }
  const fs::path folder = folder_of(file);
  if (!fs::is_directory(folder)) fail("the folder {:?} does not exist", folder.string());
  if (access(folder.c_str(), W_OK | X_OK) != 0) fail("folder {:?}: {}", folder.string(), last_system_error());
  return {file, status, true};
}

/// A new hidden file beside the destination, removed unless it is committed.
class TemporaryFile {
 public:
  explicit TemporaryFile(const Destination& destination) : destination_(destination) {
    static std::atomic<unsigned> serial;
    // Private until it takes the old file's permissions; a new file gets those of the umask.
    const mode_t mode = fs::exists(destination.status) ? 0600 : 0666;
    int descriptor = -1;
    do {
      path_ = folder_of(destination.file) / fmt::format(".halokit-{}-{}.tmp", getpid(), serial++);
      descriptor = open(path_.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, mode);
    } while (descriptor < 0 && errno == EEXIST);
    if (descriptor < 0) fail("{}", last_system_error());
    close(descriptor);
  }
  TemporaryFile(const TemporaryFile&) = delete;
  TemporaryFile& operator=(const TemporaryFile&) = delete;
  ~TemporaryFile() {
    if (!path_.empty()) unlink(path_.c_str());
  }

  [[nodiscard]] const fs::path& path() const { return path_; }

  void commit() {
    if (fs::exists(destination_.status)) fs::permissions(path_, destination_.status.permissions());
    fs::rename(path_, destination_.file);
    path_.clear();
  }

 private:
  Destination destination_;
  fs::path path_;
};

}  // namespace

void check_destination(const fs::path& path) {
  naming_file("write", path, [&] { find_destination(path); });
}

void write_atomically(const fs::path& path, const std::function<void(std::ostream&)>& write) {
  std::optional<TemporaryFile> temporary;
  std::ofstream out;
  out.imbue(std::locale::classic());
  naming_file("write", path, [&] {
    const Destination destination = find_destination(path);
    if (destination.replaceable) {
      out.open(temporary.emplace(destination).path(), std::ios::binary);
    } else {
      out.open(path, std::ios::binary | std::ios::app);
    }
    if (!out) fail("{}", last_system_error());
  });
  errno = 0;
  write(out);
  naming_file("write", path, [&] {
    out.close();
    if (!out) fail("{}", last_system_error());
    if (temporary) temporary->commit();
  });
}

}  // namespace halokit::io
