#include "catch.h"
#include "halokit/halokit.h"
#include "ops/pipeline/check.h"
#include "ops/pipeline/program.h"
#include "ops/pipeline/text/numbers.h"
#include "support/places.h"

using namespace halokit;
using namespace halokit::test;

namespace {

std::string with_input(const std::string& lines) { return "halokit pipeline 1\ninput a: float32\n" + lines; }

std::string times(const std::string& text, int count) {
  std::string all;
  while (count-- > 0) all += text;
  return all;
}

pipelines::Plan plan_of(const std::string& lines, Target target, std::span<const Setting> knobs = {}) {
  const Pipeline pipeline(with_input(lines));
  return pipeline.program().plan(pipelines::Signature::declared(pipeline.program().graph, 1), target, knobs);
}

}  // namespace

TEST_CASE("a mistake in a pipeline has its line, its column and its cause") {
  const std::vector<std::pair<std::string, std::string>> mistakes{
      {"output b = a +", "line 3, column 15: expected a number, a name or '(', but the line ends"},
      {"output b = (a\n", "line 3, column 12: this bracket is not closed"},
      {"output b = a $ 1", "line 3, column 14: '$' has no meaning"},
      {"output b = 0 < a < 1", "line 3, column 18: comparisons do not chain"},
      {"output b = blur(a)", "line 3, column 12: there is no function named blur"},
      {"output b = clip(a, 1)", "clip takes 3 arguments, not 2"},
      {"output b: int8 = a", "line 3, column 11: expected one of uint8"},
      {"output a = a", "a is declared twice"},
      {"output b: uint8 = mean(a)", "b is a number"},
      {"output b = a - mean(a)", "line 3, column 14: a sum, mean, min or max of an image is final"},
      {"param s = 2\noutput b = gaussian(a, s)", "line 4, column 24: the sigma is compiled in"},
      {"output b = gaussian(a, -1)", "line 3, column 12: sigma must be"},
      {"output b = gaussian(a, 99, order=9)", "order must be"},
      {"output b = box(a, 2.5)", "the size must be whole"},
      {"output b = box(a, 3, border=edge)", "expected one of constant"},
      {"output b = box(a, 3, order=1)", "box has no option order"},
      {"output b = shift(a, 1)", "the offset must be [x, y]"},
      {"output b = convolve(a, [[1, 2], [3]])", "differ in length"},
      {"output b = convolve(a, [1, nan])", "not a finite"},
      {"output b = convolve(a, [])", "the kernel is empty"},
      {"output b = convolve(a, 'blur')", "no kernel named"},
      {"output b = box(1, 3)", "takes an image"},
      {"output b = a[4]", "from 0 to 3"},
      {"repeat 2\n a = a + 1\n", "line 3, column 1: this repeat has no end"},
      {"repeat 2\n a = a\n repeat 2\n end\nend", "line 5, column 2: a repeat cannot stand inside"},
      {"repeat -1\n a = a\nend", "a whole number from 0"},
      {"repeat 2\n a = float64(a)\nend", "start from float64(a)"},
      {"repeat 2\n a = a\n c = a\nend\noutput b = c", "c is not defined"},
      {"b = a", "has no output"},
      {"output b = " + times("(", 65) + "a" + times(")", 65), "nested over the limit"},
      {"output b = a" + times(" + a", 5000), "over the limit of 4096 operations"},
      {times("#", 1 << 20), "over the limit of 1048576 bytes"}};
  for (const auto& [lines, cause] : mistakes) CHECK_THROWS_WITH(Pipeline(with_input(lines)), has_text(cause));
  CHECK_THROWS_WITH(Pipeline("input a: float32"), has_text("starts with the line"));
  CHECK_THROWS_WITH(Pipeline("halokit pipeline 2"), has_text("format version 2"));
}

TEST_CASE("a pipeline's operators bind as Python's do") {
  const std::vector<std::pair<std::string, double>> sums{{"1 - 2 - 3", -4},
                                                         {"2 ** 3 ** 2", 512},
                                                         {"-2 ** 2", -4},
                                                         {"2 ** -1 * 6", 3},
                                                         {"-7 % 4", 1},
                                                         {"1 + 2 * 3 < 8", 1},
                                                         {"not 1 == 2 and 0 or 5", 1},
                                                         {"uint8(300) + int16(-2.5)", 253}};
  for (const auto& [text, value] : sums)
    CHECK(Pipeline(with_input("param p = " + text + "\noutput b = a")).parameters().at("p") == value);
}

TEST_CASE("a pipeline tells its outputs, and refuses channels that do not fit") {
  const Pipeline pipeline(
      with_input("input m: uint8[1]\noutput b: int16 = stack(a[2], m)\noutput c = a * m\noutput d = sum(a)"));
  const std::vector<Pipeline::Port> outputs = pipeline.outputs({3, 1});
  CHECK((outputs.at(0).dtype == DType::int16 && outputs.at(0).channels == 2));
  CHECK((outputs.at(1).dtype == DType::float32 && outputs.at(1).channels == 3));
  CHECK((outputs.at(2).name == "d" && !outputs.at(2).dtype));
  CHECK_THROWS_WITH(pipeline.outputs({2, 1}), has_text("line 4, column 26: there is no channel 2"));
  CHECK_THROWS_WITH(pipeline.outputs({3, 3}), has_text("m is declared with 1 channels"));
}

TEST_CASE("a chain is one pass, and is cut where its halo would be too wide") {
  for (const Target target : {Target::avx2, Target::cuda}) {
    CHECK(plan_of("output b = gaussian(a, 1) - box(convolve(a, 'edge'), 5)", target).steps.size() == 1);
    CHECK(plan_of(times("a = gaussian(a, 2)\n", 12) + "output b = a", target).steps.size() > 1);
    const pipelines::Plan wide = plan_of("output b = gaussian(a * a, 40)", target);
    REQUIRE(wide.steps.size() == 2);
    CHECK(std::holds_alternative<pipelines::Plan::Unfused>(wide.steps.back()));
    const pipelines::Plan loop =
        plan_of("repeat 100\n a = a + convolve(a, 'laplacian') / 5\nend\noutput b = a", target);
    REQUIRE(loop.steps.size() == 1);
    CHECK(std::get<pipelines::Plan::Repeat>(loop.steps.front()).depth > 1);
  }
}

TEST_CASE("a pipeline runs in place on a batch in parts, and its check finds a wrong kernel",
          "[unsanitized]") {
  const Pipeline pipeline(
      with_input("param gain = 1\noutput b = gain * shift(a, [1, 0], border=wrap)\noutput total = sum(b)"));
  std::vector<float> samples{1, 2, 3, 4, 5, 6, 7, 8, 9};
  const nd::View images = nd::view(samples.data(), {3, 1, 3, 1});
  const Overrides in_parts{.max_span = 6};
  CHECK(pipeline.run({images}, {images}, {{"gain", 2}}, {.device = Device::cpu, .overrides = &in_parts}) ==
        std::vector<double>{90});
  CHECK(samples == std::vector<float>{6, 2, 4, 12, 8, 10, 18, 14, 16});

  const Call call = Call::on_cpu();
  const auto compiled = [&](const Pipeline& one) {
    return one.program().compiled(call, pipelines::Signature::declared(one.program().graph, 1),
                                  std::array{1.0});
  };
  const Pipeline mirrored(
      with_input("param gain = 1\noutput b = gain * shift(a, [1, 0], border=mirror)\noutput total = sum(b)"));
  Specialized mixed = compiled(pipeline)->kernel;
  const pipelines::Plan& plan = compiled(pipeline)->plan;
  const std::vector<double> numbers = evaluate(plan.lowered.graph, std::array{1.0});
  CHECK(first_wrong_output(call, plan, mixed, numbers).empty());
  mixed.definitions = compiled(mirrored)->kernel.definitions;
  CHECK_THAT(first_wrong_output(call, plan, mixed, numbers), has_text("sample 0 of output 0 of pass 0"));
}
