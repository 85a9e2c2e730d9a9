#include <algorithm>
#include <cmath>

#include "catch.h"
#include "core/views.h"
#include "reference/signals.h"
#include "support/fir_case.h"

using namespace halokit;
using namespace halokit::test;

namespace {

/// Their poles lie from 0.3 to 0.97 from the origin, and their a0 is not 1.
Grid stable_sections(Random& random, std::int64_t count) {
  Grid sections = random.grid({count, 6}, DType::float64);
  for (std::int64_t row = 0; row < count; ++row) {
    const double radius = random.real(0.3, 0.97), a0 = random.real(1, 2);
    sections.at(row, 3) = a0;
    sections.at(row, 4) = -2 * a0 * radius * std::cos(random.real(0.1, 3));
    sections.at(row, 5) = a0 * radius * radius;
  }
  return sections;
}

using Filter = std::function<void(const ConstView& sections, const ConstView& in, const View& out)>;

void check_random_case(Random& random, const Place& place, Shape shape, const Filter& filter) {
  const DType dtype = random.dtype(), out_dtype = random.one_in(4) ? random.dtype() : DType::float32;
  const Grid signals = random.grid(shape, dtype), sections = stable_sections(random, random.between(1, 13));
  CAPTURE(describe(shape), sections.shape.rows, dtype, out_dtype);
  const Layout layout = signal_layout(random);
  const Operand in(signals, dtype, place.memory, layout);
  const Operand out(shape, out_dtype, place.memory, random.one_in(2) ? layout : signal_layout(random));
  filter(view(sections.values.data(), sections.shape), in.view(), out.view());

  const Grid expected = reference_iir(signals, sections);
  const auto [lowest, highest] = std::ranges::minmax(expected.values);
  Grid bound = expected;
  for (double& own : bound.values)
    own = 1e-11 * std::max(highest, -lowest) + (out_dtype == DType::float64 ? 0 : 0x1p-24 * std::abs(own));
  require_close(out.read(), expected, bound, out_dtype);
}

}  // namespace

TEST_CASE("recursive filters match the reference, whole and in pieces", "[devices][iir]") {
  for_each_place([](const Place& place) {
    Random random(1);
    for (int i = 0; i < 100; ++i) {
      overrides().chunk_bytes = random.one_in(3) ? random.between(100, 5000) : 0;
      Execution execution = place.execution;
      execution.threads = random.pick({1, 2, 5});
      const std::int64_t samples = random.pick({1, 3, 31, 32, 33, 65, 515, 1100, 9001});
      const Shape shape{random.pick<std::int64_t>({1, 2, 3, 8, 9, 1 + 20'000 / (samples + 100)}), samples};
      check_random_case(random, place, shape,
                        [&](const ConstView& sections, const ConstView& in, const View& out) {
                          iir(in, sections, out, {}, execution);
                        });
    }
  });
}

TEST_CASE("a recursive stream gives what one call gives, for any split", "[devices][iir]") {
  for_each_place([](const Place& place) {
    Random random(2);
    for (int i = 0; i < 30; ++i) {
      const Shape shape{random.pick({1, 2, 11}), random.between(1, 2000)};
      check_random_case(random, place, shape,
                        [&](const ConstView& sections, const ConstView& in, const View& out) {
                          IirStream stream(sections, shape.rows);
                          for_each_block(random, shape.columns, [&](std::int64_t first, std::int64_t count) {
                            stream.process(crop_columns(in, first, count), crop_columns(out, first, count),
                                           place.execution);
                          });
                        });
    }
  });
}

TEST_CASE("a recursive stream outlives a refused block, and can start again", "[devices][iir]") {
  for_each_place([](const Place& place) {
    const Grid halving{{1, 0, 0, 1, -0.5, 0}};
    IirStream stream(view(halving.values.data(), halving.shape), 1);
    const auto in_place = [&](const Grid& block, Memory memory) {
      const Operand both(block, DType::float32, memory);
      stream.process(both.view(), both.view(), place.execution);
      return both.read();
    };
    require_close(in_place({{16, 0}}, place.memory), {{16, 8}});
    REQUIRE_THROWS_WITH(in_place({{7}, {7}}, place.memory), has_text("the block has 2 channels"));
    require_close(in_place({{1, 0}}, Memory::host), {{5, 2.5}});
    stream.reset();
    require_close(in_place({{2, 0}}, place.memory), {{2, 1}});
  });
}
