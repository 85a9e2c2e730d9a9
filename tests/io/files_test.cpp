#include <fcntl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>

#include "support.h"

namespace halokit::io::test {
namespace {

void write_new(const fs::path& path) {
  write_atomically(path, [](std::ostream& out) { out << "new"; });
}

fs::path path_of(int descriptor) { return "/dev/fd/" + std::to_string(descriptor); }

/// Makes writes fail part-way, as a full disk does.
class FileSizeLimit {
 public:
  explicit FileSizeLimit(rlim_t bytes) : handler_(std::signal(SIGXFSZ, SIG_IGN)) {
    getrlimit(RLIMIT_FSIZE, &before_);
    const rlimit limit{bytes, before_.rlim_max};
    setrlimit(RLIMIT_FSIZE, &limit);
  }
  ~FileSizeLimit() {
    setrlimit(RLIMIT_FSIZE, &before_);
    std::signal(SIGXFSZ, handler_);
  }

 private:
  void (*handler_)(int);
  rlimit before_{};
};

TEST_CASE("Content decides the input format") {
  const Scratch scratch;
  check_image(read_image(scratch.file("a.png", "P2 1 1 9 7")), {1, 1}, DType::uint8, {7});
  check_refused("II*\0...."s, "TIFF");
  check_refused("MM\0+...."s, "TIFF");
  check_refused("\xff\xd8\xff\xe0", "JPEG");
  check_refused("BM" + std::string(30, '\0'), "broken BMP");
  check_refused("RIFF....WAVEfmt ", "WAV is read only as a signal");
  check_refused("GIF89a\1\0"s, "unknown format");
}

TEST_CASE("An input that cannot be opened is named") {
  const Scratch scratch;
  CHECK_THROWS_WITH(read_image(scratch / "no\nne.png"), has_text("no\\nne.png\": No such file"));
  CHECK_THROWS_WITH(read_image(scratch / "."), has_text("Is a directory"));
}

TEST_CASE("Pipes are read and written") {
  int ends[2];
  REQUIRE(pipe(ends) == 0);
  write_atomically(path_of(ends[1]), [](std::ostream& out) {
    out << "P5 1000 1 255\n" << std::string(1000, 'a');
  });
  close(ends[1]);
  check_image(read_image(path_of(ends[0])), {1, 1000}, DType::uint8, Values(1000, 'a'));
  close(ends[0]);
}

TEST_CASE("A redirected descriptor is appended to, not replaced") {
  const Scratch scratch;
  const int descriptor = open(scratch.file("log", "old").c_str(), O_WRONLY | O_APPEND);
  write_new(path_of(descriptor));
  close(descriptor);
  CHECK(bytes_of(scratch / "log") == "oldnew");
}

TEST_CASE("A failed write leaves the old file whole and nothing else") {
  const Scratch scratch;
  const fs::path path = scratch.file(GENERATE("a.npy", "a.tif"), "old");
  SECTION("when the writer throws") {
    const auto give_up = [&](std::ostream& out) {
      out << "half" << std::flush;
      CHECK(bytes_of(path) == "old");
      throw Error("stop");
    };
    CHECK_THROWS_WITH(write_atomically(path, give_up), "stop");
  }
  SECTION("when the process is killed") {
    const pid_t child = fork();
    if (child == 0) {
      write_atomically(path, [](std::ostream& out) {
        out << "half" << std::flush;
        std::raise(SIGKILL);
      });
    }
    int status = 0;
    REQUIRE(waitpid(child, &status, 0) == child);
    CHECK(WIFSIGNALED(status));
    // Only some file systems can clean up after it.
    const int nameless = open((scratch / "").c_str(), O_WRONLY | O_TMPFILE, 0600);
    close(nameless);
    for (const fs::directory_entry& entry : fs::directory_iterator(scratch / "")) {
      if (nameless < 0 && entry.path() != path) fs::remove(entry);
    }
  }
  SECTION("when there is no room") {
    const Values samples(10000);
    const auto write_without_room = [&] {
      const FileSizeLimit limit(1000);
      write_image(path, view(samples.data(), {100, 100}));
    };
    CHECK_THROWS_WITH(write_without_room(), has_text(path.string() + "\": File too large"));
  }
  CHECK(bytes_of(path) == "old");
  CHECK(scratch.entries() == 1);
}

TEST_CASE("Rows grow in place, and an old file stays until the first") {
  const Scratch scratch;
  const fs::path path = scratch.file("log", "old");
  const bool appends = GENERATE(false, true);
  const std::string kept = appends ? "old\n" : "";
  RowWriter rows(path, appends ? RowWriter::Existing::append : RowWriter::Existing::replace);
  CHECK(bytes_of(path) == "old");
  rows.write("a,b");
  CHECK(bytes_of(path) == kept + "a,b\n");
  const auto write_without_room = [&] {
    const FileSizeLimit limit(20);
    rows.write(std::string(30, 'x'));
  };
  CHECK_THROWS_WITH(write_without_room(), has_text("log\": File too large"));
  rows.write("1,2");
  CHECK(bytes_of(path) == kept + "a,b\n1,2\n");
  CHECK_THROWS_WITH(RowWriter(scratch / "no/log"), has_text("does not exist"));
}

TEST_CASE("A replaced file keeps its permissions, and a new one gets the usual") {
  const Scratch scratch;
  const fs::path path = scratch.file("old", "old");
  write_new(scratch / "new");
  CHECK(fs::status(scratch / "new").permissions() == fs::status(path).permissions());
  fs::permissions(path, fs::perms{0640});
  write_new(path);
  CHECK(bytes_of(path) == "new");
  CHECK(fs::status(path).permissions() == fs::perms{0640});
}

TEST_CASE("Symbolic links are written through") {
  const Scratch scratch;
  fs::create_symlink("target", scratch / "link");
  SECTION("to an old file") { REQUIRE(fs::exists(scratch.file("target", "old"))); }
  SECTION("to no file yet") { REQUIRE_FALSE(fs::exists(scratch / "target")); }
  write_new(scratch / "link");
  CHECK(fs::is_symlink(scratch / "link"));
  CHECK(bytes_of(scratch / "target") == "new");
}

TEST_CASE("A folder or a loop of links is not an output") {
  const Scratch scratch;
  fs::create_symlink("loop", scratch / "loop");
  CHECK_THROWS_WITH(write_new(scratch / "loop"), has_text("symbolic links"));
  CHECK_THROWS_WITH(write_new(scratch / "."), has_text("it is a folder"));
}

}  // namespace
}  // namespace halokit::io::test
