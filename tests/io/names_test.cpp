#include "support.h"

namespace halokit::io::test {
namespace {

using Names = std::vector<std::string>;

TEST_CASE("A CSV field stays text") {
  CHECK(csv_field("frame 1.png") == "frame 1.png");
  CHECK(csv_field("a,\"b\"\nc") == "\"a,\"\"b\"\"\nc\"");
  CHECK(csv_field("a;=1") == "\"a;=1\"");
  for (const std::string formula : {"=1+1", "+1", "-1.png", "@SUM(A1)", " =1", "\t=1", "\r=1"}) {
    CHECK(csv_field(formula) == "\"'" + formula + '"');
  }
}

TEST_CASE("A header row gives the names of the columns") {
  const std::pair<const char*, Names> tables[] = {
      {"\ufeffRaw ECG WAVEforms\r\n\r\nI, Lead #2 # in mV\r\n1,2\r\n", {"I", "Lead #2"}},
      {"sep=;\n;t [s];I\u2013II;\n;0,5;2;\n", {"t [s]", "I\u2013II"}},
      {"left ear\tright ear\n--------\n1\t2\n", {"left ear", "right ear"}},
      {"  \"a b\"   c\n1 2\n", {"a b", "c"}},
      {"\"a, \"\"b\"\" #1\",\"two\r\nlines\"\r\n1,2\r\n", {"a, \"b\" #1", "two\r\nlines"}},
      {"Channel 1\n0,05\n", {"Channel 1"}},
      {"Scope\ntime,CH1\ns,V\n1,2\n", {"time", "CH1"}},
      {"A title\n1,2,3\n", {}},
      {"sep=,\n1,2\n", {}},
      {"1,2\n3,4\n", {}},
  };
  for (const auto& [text, names] : tables) {
    CAPTURE(text);
    CHECK(read_bytes(text).column_names == names);
  }
  check_refused("\"two\nlines\",b\n1,2\n3\n", "line 4: ragged");
}

TEST_CASE("Any names are written safely, and read back") {
  const Scratch scratch;
  const Values samples{0, 5, -1, 0.5};
  write_image(scratch / "a.csv", view(samples.data(), {1, 4}), {.column_names = {"I", "a b", "x,y", "=1+1"}});
  CHECK(bytes_of(scratch / "a.csv") == "I,a b,\"x,y\",\"'=1+1\"\n0,5,-1,0.5\n");

  const Names awkward{"a",     "",   "1",      "10 Hz",  "-5", "'=x", "'a",   "#1",    "% O2",
                      " a;b ", "\"", "a\n\nb", "k = [1", "NA", "nan", "sep=", "\xb5V", "P2"};
  for (const char* file : {"a.csv", "a.txt"}) {
    for (const std::string& name : awkward) {
      for (const Names& names : {Names{name}, Names{name, name}, Names{"t", name}, Names{name, "2"}}) {
        CAPTURE(file, names);
        const Shape shape{4 / std::ssize(names), std::ssize(names)};
        write_image(scratch / file, view(samples.data(), shape), {.column_names = names});
        const Image table = read_image(scratch / file);
        check_image(table, shape, DType::float64, samples);
        CHECK(table.column_names == names);
      }
    }
  }
  CHECK_THROWS_WITH(check_writable(scratch / "a.csv", {1, 2}, {.column_names = {"a"}}),
                    has_text("1 names do not fit 2"));
}

}  // namespace
}  // namespace halokit::io::test
