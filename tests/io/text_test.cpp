#include <cmath>

#include "support.h"

namespace halokit::io::test {
namespace {

void check_text(const std::string& text, Shape shape, const Values& values) {
  CAPTURE(text);
  check_image(read_bytes(text), shape, DType::float64, values);
}

TEST_CASE("A kernel reads the same however it was saved") {
  for (const char* text : {
           "1 -0.5 3\n0.25 0 6\n",
           "1,-0.5,3\r\n0.25,0,6",
           "1, -0.5, 3,\r0.25, 0, 6,\r",
           "1;-0.5;3\n0.25;0;6\n",
           "1\t-0.5\t3\n0.25\t0\t6\n",
           "  1\t\t-0.5   3;\n0.25\t0 6;\n",
           "1;-0,5;3\n0,25;0;6\n",
           "1\t-0,5\t3\n0,25\t0\t6\n",
           "1 -0,5 3\n0,25 0 6\n",
           "\"1\",\"-0,5\",\"3\"\n\"0,25\",\"0\",\"6\"\n",
           "\ufeff1 \u22120.5\u00a03\n\n# note\n% note\n0.25 0 6 # note\n\n",
           "+1. -5e-1 3E0\n+.25 0 6.000\n",
           "1 -1/2 9/3\n1/4 0/9 6\n",
           "3x3 Sobel kernel, 2024\n-----\na b c\n1 -0.5 3\n0.25 0 6\n",
           "Kernel 1\n1 -0.5 3\n0.25 0 6\n",
           "BM kernel of some length\nx [m],Channel 1,Channel 2\n1,-0.5,3\n0.25,0,6\n",
           "P1 P2 P3\n1 -0.5 3\n0.25 0 6\n",
           "sep=;\n;;;\n;1;-0.5;3;\n;0.25;0;6;\n;;;\n",
           "```csv\n1,-0.5,3\n0.25,0,6\n```\n",
           "[1 -0.5 3; 0.25 0 6]",
           "k = [ % taps\n1, -0.5, ...\n 3\n1/4, 0, 6\n];\n",
           "[[ 1.   -0.5   3.  ]\n [ 0.25  0.\n 6.  ]]",
           "My kernel\nk = np.array([[1, -0.5, 3],\n  [0.25, 0, 6]],\n dtype=np.float32)",
           "[1 -0.5 3]\n[0.25 0 6]\n",
       }) {
    check_text(text, {2, 3}, {1, -0.5, 3, 0.25, 0, 6});
  }
}

TEST_CASE("Taps are a row or a column") {
  check_text("7", {1, 1}, {7});
  check_text("1,2,1", {1, 3}, {1, 2, 1});
  check_text("Channel 1\n1\n2\n1\n", {3, 1}, {1, 2, 1});
  check_text("[1; 2; 1]", {3, 1}, {1, 2, 1});
  check_text("[1, 2,\n 1]", {1, 3}, {1, 2, 1});
  check_text("array([1, 2,\n 3, 4])", {1, 4}, {1, 2, 3, 4});
  check_text("[0.12345678 0.12345678 0.12345678 0.12345678 0.12345678 0.12345678\n 0.12345678]", {1, 7},
             Values(7, 0.12345678));
}

TEST_CASE("One comma in a row is decided by evidence") {
  check_text("0,05\n0,9\n1\n", {3, 1}, {0.05, 0.9, 1});
  check_text("-0,5\n0,5\n", {2, 1}, {-0.5, 0.5});
  check_text("1,2\n3,4\n", {2, 2}, {1, 2, 3, 4});
  check_text("0,1\n-1,0\n0,-1\n", {3, 2}, {0, 1, -1, 0, 0, -1});
  check_text("left,right\n0,5\n0,5\n", {2, 2}, {0, 5, 0, 5});
  check_text("1,234;2,500\n", {1, 2}, {1.234, 2.5});
  check_refused("# taps\n0,25\n0,5\n0,25\n", "line 2: \"0,25\" is ambiguous");
  check_refused("1,234 2,500\n", "line 1: \"1,234\" is ambiguous");
  check_refused("1.234;0,5\n", "one decimal mark");
}

TEST_CASE("A list that is assigned to a name keeps all its values") {
  const Values taps{-3, 0, 19, 32, 19, 0, -3};
  check_text("Radix=10;\nCoefData = -3,\n0,\n19,\n32,\n19,\n0,\n-3;\n", {7, 1}, taps);
  check_text("; 7 taps, radix = 2\nradix = 10;\nWidth = 16;\nCoefData =\n-3, 0, 19,\n32, 19, 0, -3;", {1, 7},
             taps);
  check_text("memory_initialization_radix=10;\nmemory_initialization_vector=-3 0 19 32\n19 0 -3;", {1, 7},
             taps);
  check_text("b = 0.1,\n0.2,\n", {2, 1}, {0.1, 0.2});
  check_text("b=1,2,1", {1, 3}, {1, 2, 1});
  check_text("k =\n  1 2\n  3 4\n", {2, 2}, {1, 2, 3, 4});
  check_refused("Radix=16;\nCoefData = 10,\n20;", "line 1: the radix is \"16\"");
  check_refused("radix=2;\ncoefdata=\n10,\n11;", "line 1: the radix is \"2\"");
}

TEST_CASE("An array in C is read") {
  check_text(
      "/* Order: 2\n * 1 2 3\n */\n#include \"types.h\"\nconst int N = 3;\nconst double H[3] = {0.25, 0.5, "
      "0.25};",
      {1, 3}, {0.25, 0.5, 0.25});
  check_text("static float h[N] =\n{\n  -1.f, // first\n  2e-1F, /* last */\n};\n", {1, 2}, {-1, 0.2});
  check_text("int k[2][2] = {{1, 2},\n {3, 4}};", {2, 2}, {1, 2, 3, 4});
  check_text("int k[][2] = {1, 2, 3, 4};", {2, 2}, {1, 2, 3, 4});
  check_refused("double B[2] = {1, 2};\ndouble A[2] = {1, 0.5};", "2 arrays: \"B\" (line 1), \"A\" (line 2)");
  check_refused("b = [1, 2]\na = [1, 0.5]", "2 arrays: \"b\" (line 1), \"a\" (line 2)");
  check_refused("int h[4] = {1, 2, 1};", "declared with 4 values, but has 3");
  check_refused("int h[] = {0x10, 2};", "\"0x10\" is not a number");
  check_refused("int h[] = {1, 2,\n", "never closed");
}

TEST_CASE("No row of a kernel vanishes") {
  check_refused("a,b\n1,2\n,\n5,6\n", "line 3: the row is empty");
  for (const std::string cell : {"#NV", "#####", "#WERT!", "#N/D", "#\u0417\u041d\u0410\u0427!"}) {
    check_refused("1\n" + cell + "\n3\n", "line 2: ");
    check_refused("1;2\n" + cell + ";4\n5;6\n", "line 2: ");
  }
  check_text("#####\n#TODO\n1,2\n#5,6\n########\n3,4\n,\n", {2, 2}, {1, 2, 3, 4});
  check_refused("Numerator:\n1\n2\nDenominator:\n1\n0.5\n", "save those in a file of their own");
}

TEST_CASE("Bad text is refused with its line") {
  check_refused("", "empty");
  check_refused("# nothing\n\n", "empty");
  check_refused("[]", "empty");
  check_refused("1 2 3\r\n\r\n4 5\r\n", "line 3: ragged");
  check_refused("1,2\n3\n", "line 2: ragged");
  check_refused("[1 2 3\n4 5]", "line 2: ragged");
  check_refused("1,2,3\n4,,6\n", "line 2: value 2 is empty");
  check_refused(",2,1\n", "line 1: value 1 is empty");
  check_refused("a,b,c\n1,2,\n3,4,\n", "line 1: column \"c\" has no values");
  check_refused("a;b;c\n;1;2\n;3;4\n", "line 1: column \"a\" has no values");
  check_refused("1\t\t3\n4\t\t6\n", "line 1: value 2 is empty");
  check_refused("[1,,3]", "line 1: a value between");
  check_refused("1 2\n3 x\n", "line 2: \"x\" is not a number");
  check_refused("l 2 3\n4 5 6\n", "line 1: \"l 2 3\" mixes");
  check_refused("0.5 volts\n0.25\n", "line 1: \"0.5 volts\" mixes");
  check_refused("about 0.5\n0.25\n", "line 1: \"about 0.5\" mixes");
  check_refused("1\n\"\"\n2\n", "line 2: the value is empty");
  check_refused("a,1\nb,2\n", "line 2: \"b,2\" has text in it");
  check_refused(",a,b\n0,5,6\n1,7,8\n", "line 1: the first column has no name");
  for (const std::string cell :
       {"O.5", "0.5x", "NA", "#N/A", "1/0", "1e999", "50%", "+-1", "1.2.3", "\uff15"}) {
    check_refused(cell + "\n1\n", "line 1: \"" + cell + "\" is not a number");
  }
  check_refused("[1 2; 3 4] / 10", "line 1: \"/ 10\" is outside");
  check_refused("k = 1/9 * [1 1 1]", "line 1: \"1/9 *\" is outside");
  check_refused("[1 2 3]'", "outside the brackets");
  check_refused("[1, 2,\n3, 4]", "line 1: the line break is ambiguous");
  check_refused("\n[1 2", "line 2: its [ is never closed");
  check_refused("[[[1]]]", "at most 2 dimensions");
  check_refused("\xff\xfe\x31\0"s, "UTF-16");
  check_refused("1 2 3", "limit of 4 bytes", {.max_text_bytes = 4});
  check_refused("1 2 3", "limit of 2", {.max_samples = 2});
}

TEST_CASE("Text output has the shortest digits that read back") {
  const Scratch scratch;
  const float samples[] = {0.1F, 5, -1e30F, HUGE_VALF, 0, 5};
  write_image(scratch / "a.csv", view(samples, {2, 3}));
  CHECK(bytes_of(scratch / "a.csv") == "0.1,5,-1e+30\ninf,0,5\n");
  write_image(scratch / "a.txt", view(samples, {2, 3}));
  check_image(read_image(scratch / "a.txt"), {2, 3}, DType::float64, {0.1, 5, -1e30, HUGE_VAL, 0, 5});
  write_image(scratch / "pair.csv", view(samples + 4, {1, 2}));
  check_image(read_image(scratch / "pair.csv"), {1, 2}, DType::float64, {0, 5});
}

}  // namespace
}  // namespace halokit::io::test
