#include <fmt/core.h>

#include "support.h"

namespace halokit::io::test {
namespace {

std::string pixel(int value) { return fmt::format("P2 1 1 255 {}", value); }

Values first_samples(const Frames& frames) {
  Values samples;
  for (std::int64_t i = 0; i < frames.size(); ++i) samples.push_back(values_of(frames.read(i)).front());
  return samples;
}

TEST_CASE("A folder gives its images in numeric order, without the clutter") {
  const Scratch scratch;
  int value = 0;
  for (const char* name : {"run1_2.pgm", "Run1_03.PGM", "run1_10.pgm", "run1_11",
                           "run1_99999999999999999999.pgm", "run2_1.pgm", "run10_1.pgm"}) {
    std::ofstream(scratch / name) << pixel(++value);
  }
  for (const char* name : {"._run1_2.pgm", "run1_2.pgm~", "run1_2.pgm.bak"})
    std::ofstream(scratch / name) << pixel(0);
  for (const char* name : {"notes.txt", "tracks.csv", "Thumbs.db", "a.p"})
    std::ofstream(scratch / name) << "1 2\n";
  fs::create_directory(scratch / "previews.png");
  const Frames frames({scratch / ""});
  CHECK(first_samples(frames) == Values{1, 2, 3, 4, 5, 6, 7});
  CHECK(frames.name(2) == scratch / "run1_10.pgm");
  CHECK(frames.stem(2) == "run1_10");
}

TEST_CASE("Listed files keep their order, and a damaged one fails in its turn") {
  const Scratch scratch;
  const fs::path one = scratch.file("1.pgm", pixel(1));
  CHECK(first_samples(Frames({scratch.file("3.pgm", pixel(3)), one, one})) == Values{3, 1, 1});
  for (const std::string& damaged : {""s, "II*\0...."s}) {
    std::ofstream(scratch / "2.tif") << damaged;
    const Frames frames({scratch / ""});
    REQUIRE(frames.size() == 3);
    CHECK_THROWS_WITH(frames.read(1), has_text("2.tif"));
    CHECK(values_of(frames.read(2)) == Values{3});
  }
}

TEST_CASE("Three axes of NPY are frames only in a sequence of that one file") {
  const Scratch scratch;
  const Values samples(72);
  const fs::path path = scratch / "stack.npy";
  write_image(path, view(samples.data(), {12, 2, 3}));
  const Frames frames({path}, {.max_samples = 6});
  CHECK(frames.size() == 12);
  CHECK(frames.read(11).pixels.shape() == Shape{2, 3});
  CHECK(frames.name(3) == scratch / "stack.npy[3]");
  CHECK(frames.stem(3) == "stack_03");
  CHECK_THROWS_WITH(frames.read(12), has_text("outside a sequence of 12"));
  CHECK_THROWS_WITH(Frames({path}, {.max_samples = 5}), has_text("over the limit of 5"));
  CHECK(Frames({path, path}).read(1).pixels.shape() == Shape{12, 2, 3});
  CHECK(Frames::pages_of(path).read(0).pixels.shape() == Shape{12, 2, 3});
}

TEST_CASE("A sequence with nothing in it, or with a missing file, is refused at the start") {
  const Scratch scratch;
  const fs::path notes = scratch.file("notes.txt", "1");
  CHECK_THROWS_WITH(Frames(std::vector<fs::path>{}), has_text("no frames"));
  CHECK_THROWS_WITH(Frames({scratch / ""}), has_text("the folder has no PNG"));
  CHECK_THROWS_WITH(Frames({notes, scratch / "gone.png"}), has_text("gone.png\": No such file"));
}

}  // namespace
}  // namespace halokit::io::test
