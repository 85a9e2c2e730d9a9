#include <cmath>
#include <random>

#include "support.h"

namespace halokit::io::test {
namespace {

template <class Sample>
void check_round_trip(const std::string& name, std::int64_t channels) {
  CAPTURE(name, channels, name_of(dtype_of<Sample>()));
  const Shape shape{7, 13, channels};
  std::mt19937 random(1);
  std::vector<Sample> samples(shape.samples());
  for (Sample& sample : samples) {
    sample = std::is_integral_v<Sample> ? static_cast<Sample>(random())
                                        : static_cast<Sample>(random()) / Sample{7};
  }
  const Scratch scratch;
  CHECK(write_image(scratch / name, view(samples.data(), shape)).clipped == 0);
  check_image(read_image(scratch / name), shape, dtype_of<Sample>(), Values(samples.begin(), samples.end()));
}

template <class Sample>
void check_written(const std::string& name, const std::vector<Sample>& samples, const WriteOptions& options,
                   const Values& expected, std::int64_t clipped) {
  const Scratch scratch;
  CHECK(write_image(scratch / name, view(samples.data(), {1, std::ssize(samples)}), options).clipped ==
        clipped);
  CHECK(values_of(read_image(scratch / name)) == expected);
}

TEST_CASE("What is written reads back") {
  for (const auto& [name, channels] : {std::pair{"a.png", 1},
                                       {"a.PNG", 2},
                                       {"a.png", 3},
                                       {"a.png", 4},
                                       {"a.Pgm", 1},
                                       {"a.ppm", 3},
                                       {"a.pnm", 3},
                                       {"a.TIF", 2},
                                       {"a.tiff", 4},
                                       {"a.tif", 5},
                                       {"a.npy", 5}}) {
    check_round_trip<std::uint8_t>(name, channels);
    check_round_trip<std::uint16_t>(name, channels);
  }
  check_round_trip<std::int16_t>("a.npy", 1);
  check_round_trip<std::int16_t>("a.tif", 1);
  check_round_trip<float>("a.tif", 3);
  check_round_trip<double>("a.tif", 1);
  check_round_trip<float>("a.npy", 3);
  check_round_trip<double>("a.NPY", 1);
  check_round_trip<double>("a.csv", 1);
  check_round_trip<double>("a.txt", 1);
}

TEST_CASE("Flipped, planar views are written in their own order") {
  const std::uint8_t planes[] = {1, 2, 3, 4, 5, 6, 7, 8};
  const Scratch scratch;
  for (const char* name : {"a.png", "a.npy"}) {
    write_image(scratch / name, {planes + 2, DType::uint8, {2, 2, 2}, {-2, 1, 4}});
    check_image(read_image(scratch / name), {2, 2, 2}, DType::uint8, {3, 7, 4, 8, 1, 5, 2, 6});
  }
}

TEST_CASE("Pictures round half to even, saturate and count what was clipped") {
  check_written<float>("a.png", {0.5, 1.5, 2.5, -0.5, 255.25, -1, 255.5, NAN, HUGE_VALF, -HUGE_VALF}, {},
                       {0, 2, 2, 0, 255, 0, 255, 0, 255, 0}, 5);
  check_written<std::int16_t>("a.png", {-5, 300}, {DType::uint16}, {0, 300}, 1);
  check_written<std::uint16_t>("a.png", {5, 300}, {DType::uint8, 15}, {5, 255}, 1);
  check_written<double>("a.npy", {-0.5, 300}, {}, {-0.5, 300}, 0);
  check_written<double>("a.npy", {-0.5, 300}, {DType::uint8}, {0, 255}, 1);
}

TEST_CASE("Normalizing stretches the finite range") {
  const WriteOptions stretch{.dtype = {}, .normalize = true};
  check_written<double>("a.png", {-1, 0, 4, HUGE_VAL}, stretch, {0, 51, 255, 255}, 1);
  check_written<double>("a.png", {9, 9}, stretch, {0, 0}, 0);
  check_written<double>("a.npy", {-1e308, 0, 1e308, HUGE_VAL}, stretch, {0, 0.5, 1, HUGE_VAL}, 0);
  check_written<std::int16_t>("a.csv", {1, 2}, stretch, {-32768, 32767}, 0);
}

TEST_CASE("An unsuitable output is refused before any work") {
  const Scratch scratch;
  CHECK_THROWS_WITH(check_writable(scratch / "a.gif", {1, 1}), has_text("a.gif") && has_text(".png, .pgm"));
  CHECK_THROWS_WITH(check_writable(scratch / "no/a.png", {1, 1}), has_text("does not exist"));
  CHECK_THROWS_WITH(check_writable(scratch / "a.png", {1, 1, 12}), has_text("12 channels"));
  CHECK_THROWS_WITH(check_writable(scratch / "a.pgm", {1, 1, 3}), has_text("3 channels"));
  CHECK_THROWS_WITH(check_writable(scratch / "a.csv", {1, 1, 3}), has_text("3 channels"));
  CHECK_THROWS_WITH(check_writable(scratch / "a.png", {1, 1}, {DType::int16}), has_text("int16"));
  CHECK_THROWS_WITH(check_writable(scratch / "a.npy", {0, 1}), has_text("empty"));
  const float sample = 0;
  CHECK_THROWS_WITH(write_image(scratch / "a.npy", view(&sample, {1, 1}, Memory::cuda)), has_text("GPU"));
  check_writable(scratch / "a.png", {1, 1});
  CHECK(scratch.entries() == 0);
}

TEST_CASE("Pages appear together, with the last") {
  const Scratch scratch;
  const fs::path path = scratch.file("a.tif", "old");
  const Values samples{1, 2, 3};
  CHECK_THROWS_WITH(PageWriter(scratch / "a.png", 2), has_text("cannot hold 2 pages"));
  PageWriter pages(path, 2);
  pages.write(view(samples.data(), {1, 3}));
  CHECK(bytes_of(path) == "old");
  SECTION("when all goes well") {
    pages.write(view(samples.data(), {2, 1}), {DType::uint8});
    const Frames frames({path});
    REQUIRE(frames.size() == 2);
    check_image(frames.read(0), {1, 3}, DType::float64, {1, 2, 3});
    check_image(frames.read(1), {2, 1}, DType::uint8, {1, 2});
    CHECK_THROWS_WITH(read_image(path), has_text("it has 2 pages"));
  }
  SECTION("and never after a failure") {
    CHECK_THROWS_WITH(pages.write(view(samples.data(), {0, 1})), has_text("empty"));
    CHECK_THROWS_WITH(pages.write(view(samples.data(), {1, 1})), has_text("earlier page"));
    CHECK(bytes_of(path) == "old");
  }
  CHECK(scratch.entries() == 1);
}

TEST_CASE("Pictures are told by their extension") {
  for (const char* name : {"a.png", "b.PGM", "c.ppm", "d.pnm", "e.JPG", "f.jpeg"}) CHECK(is_picture(name));
  for (const char* name : {"a.npy", "b.csv", "c.tif", "png", "d.png.txt"}) CHECK_FALSE(is_picture(name));
}

}  // namespace
}  // namespace halokit::io::test
