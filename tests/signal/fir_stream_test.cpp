#include <algorithm>

#include "catch.h"
#include "core/views.h"
#include "support/allocations.h"
#include "support/fir_case.h"

using namespace halokit;
using namespace halokit::test;

namespace {

/// Feeds the case's signals in blocks of these lengths, over and over, and then the zeros that end them.
Grid streamed(const FirCase& drawn, const Place& place, const std::vector<std::int64_t>& lengths) {
  const Shape shape = drawn.signals.shape;
  FirStream stream(view(drawn.taps.values.data(), drawn.taps.shape), shape.rows, drawn.options);
  const Operand in(drawn.signals, drawn.dtype, place.memory, drawn.layout);
  const Operand out(fir_shape(shape, drawn.taps.shape, drawn.options), drawn.out_dtype, place.memory,
                    drawn.out_layout);
  std::int64_t written = 0;
  const auto process = [&](const ConstView& block) {
    const std::int64_t outputs = stream.output_shape(block.shape.columns).columns;
    REQUIRE(written + outputs <= out.view().shape.columns);
    stream.process(block, crop_columns(out.view(), written, outputs), place.execution);
    written += outputs;
  };
  for (std::int64_t first = 0, turn = 0; first < shape.columns; ++turn) {
    const std::int64_t length = std::min(lengths[turn % lengths.size()], shape.columns - first);
    process(crop_columns(in.view(), first, length));
    first += length;
  }
  if (stream.delay() > 0)
    process(Operand(Grid({shape.rows, stream.delay()}), drawn.dtype, place.memory).view());
  REQUIRE(written == out.view().shape.columns);
  return out.read();
}

}  // namespace

TEST_CASE("F1: short and empty blocks give what one call gives", "[devices][fir]") {
  for_each_place([](const Place& place) {
    for (const FirMethod method : {FirMethod::direct, FirMethod::fft}) {
      const FirCase given{
          {{1, 2, 3, 4, 5, 6, 7, 8}, {-1, -2, -3, -4, -5, -6, -7, -8}}, {{1, 2, 3, 4, 5}}, {method}};
      require_close(streamed(given, place, {1, 0, 2, 1, 4}),
                    {{1, 4, 10, 20, 35, 50, 65, 80}, {-1, -4, -10, -20, -35, -50, -65, -80}},
                    method == FirMethod::fft ? 1e-4 : 0);
    }
  });
}

TEST_CASE("streams match the reference on random cases", "[devices][fir]") {
  for_each_place([](const Place& place) {
    Random random(1);
    for (int i = 0; i < 50; ++i) {
      const auto drawn =
          FirCase::random(random, {random.pick({1, 2, 9}), random.between(1, 600)}, random.between(1, 70),
                          random.pick({FirMethod::direct, FirMethod::direct, FirMethod::fft}));
      drawn.require_right(streamed(drawn, place, {random.between(0, 3), random.between(1, 200), 0, 7}), "");
    }
  });
}

TEST_CASE("blocks may be longer than a stream's buffer, and together fill it many times", "[devices][fir]") {
  for_each_place([](const Place& place) {
    Random random(2);
    // With so many channels, the buffer has room for a block of 128.
    for (const std::int64_t taps : {1, 6, 11}) {
      auto drawn = FirCase::random(random, {2048, 620}, taps, FirMethod::direct);
      drawn.options.decimate = taps == 11 ? 3 : 1;
      drawn.require_right(streamed(drawn, place, {100, 3, 90, 129, 128, 150}), "direct");
    }
  });
}

TEST_CASE("a stream outlives refused blocks and changes of type, and can start again", "[devices][fir]") {
  for_each_place([](const Place& place) {
    const Grid taps{{1, 10}};
    FirStream stream(view(taps.values.data(), taps.shape), 1);
    const auto in_place = [&](const Grid& block, DType dtype, Memory memory) {
      const Operand both(block, dtype, memory);
      stream.process(both.view(), both.view(), place.execution);
      return both.read();
    };
    require_close(in_place({{1, 2}}, DType::float32, place.memory), {{1, 12}});
    REQUIRE_THROWS_WITH(in_place({{7}, {7}}, DType::float32, place.memory),
                        has_text("the block has 2 channels, but the stream has 1"));
    require_close(in_place({{3}}, DType::float64, place.memory), {{23}});
    require_close(in_place({{4}}, DType::int16, Memory::host), {{34}});
    stream.reset();
    require_close(in_place({{5, 6}}, DType::float32, place.memory), {{5, 56}});
  });
}

TEST_CASE("a stream's steady state allocates nothing", "[devices][fir]") {
  for_each_place([](const Place& place) {
    if (place.target == Target::cuda && place.memory == Memory::host) return;
    Random random(3);
    const Grid taps = random.grid({1, 129}, DType::float32);
    Execution execution = place.execution;
    execution.threads = 1;
    for (const Shape shape : {Shape{2, 320}, Shape{8, 40'000}}) {
      const Operand block(random.grid(shape, DType::float32), DType::float32, place.memory);
      const auto check = [&](auto stream, std::int64_t outputs, const char* name) {
        CAPTURE(name, shape.rows);
        const Operand out({shape.rows, outputs}, DType::float32, place.memory, {.column_major = true});
        const auto run = [&] {
          for (int i = 0; i < 3; ++i) {
            if constexpr (requires { stream.output_shape(0); })
              outputs = stream.output_shape(shape.columns).columns;
            stream.process(block.view(), crop_columns(out.view(), 0, outputs), execution);
          }
        };
        run();
        const std::int64_t before = allocations();
        run();
        const std::int64_t after = allocations();
        REQUIRE(after == before);
      };
      const ConstView row = view(taps.values.data(), taps.shape);
      check(FirStream(row, shape.rows, {FirMethod::direct}), shape.columns, "direct");
      check(FirStream(row, shape.rows, {FirMethod::fft}), shape.columns, "fft");
      check(FirStream(row, shape.rows, {.decimate = 40, .border = Border::mirror}), shape.columns,
            "decimating");
      check(ResampleStream({3, 2}, shape.rows), 2 * shape.columns, "resampling");
      check(IirStream(iir_sections("notch:50", 1000).view(), shape.rows), shape.columns, "recursive");
    }
  });
}
