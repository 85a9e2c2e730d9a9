#include <fmt/core.h>

#include <memory>

#include "bench/cases.h"
#include "core/views.h"

namespace halokit::bench {
namespace {

struct FirProblem {
  Shape signals{50, 250'000};
  Shape taps{1, 129};
  FirOptions options = {};
  bool interleaved = false;
  bool streamed = false;
  DType dtype = DType::float32;
};

Job fir_job(const FirProblem& problem, Device device) {
  const auto make = [&](Shape shape, DType dtype) {
    if (problem.interleaved) std::swap(shape.rows, shape.columns);
    return std::make_shared<Array>(random_array(shape, dtype, memory_of(device)));
  };
  const DType sums = problem.dtype == DType::float64 ? DType::float64 : DType::float32;
  const auto signals = make(problem.signals, problem.dtype);
  const auto out = make(fir_shape(problem.signals, problem.taps, problem.options), sums);
  const auto taps = std::make_shared<Array>(random_array(problem.taps, sums, Memory::host));
  const auto stream = std::make_shared<FirStream>(taps->view(), problem.signals.rows, problem.options);
  const auto run = [=](const Execution& execution) {
    const auto by_channel = [&](const View& array) {
      return problem.interleaved ? transposed(array) : array;
    };
    if (problem.streamed)
      return stream->process(by_channel(signals->view()), by_channel(out->view()), execution);
    fir(by_channel(signals->view()), taps->view(), by_channel(out->view()), problem.options, execution);
  };
  return {fmt::format("{}x{} * {}", problem.signals.rows, problem.signals.columns, problem.taps.columns), run,
          bytes_of(signals->view()) + bytes_of(out->view()), sums};
}

}  // namespace

std::vector<Case> fir_cases() {
  std::vector<Case> cases;
  const auto add = [&](const std::string& name, const FirProblem& problem) {
    cases.push_back({name, [=](Device device) { return fir_job(problem, device); }, name.starts_with("fir")});
  };
  add("fir-129", {});
  add("fir-4097", {.taps = {1, 4097}});

  for (const Shape shape : {Shape{1, 12'500'000},
                            {2, 6'250'000},
                            {12, 1'041'667},
                            {50, 250'001},
                            {12'500, 1000},
                            {100'000, 125}}) {
    add(fmt::format("signals-planar-{}", shape.rows), {shape});
    if (shape.rows > 1)
      add(fmt::format("signals-interleaved-{}", shape.rows), {.signals = shape, .interleaved = true});
  }
  add("signals-own-taps", {.taps = {50, 129}});
  add("signals-bank", {.signals = {1, 250'000}, .taps = {50, 129}, .options = {.bank = true}});
  add("signals-int16", {.dtype = DType::int16});
  add("signals-float64", {.dtype = DType::float64});
  for (const std::int64_t step : {2, 4, 10, 100})
    add(fmt::format("signals-decimate-{}", step), {.options = {.decimate = step}});
  for (const std::int64_t block : {256, 4096, 250'000}) {
    add(fmt::format("signals-stream-{}", block), {.signals = {50, block}, .streamed = true});
  }

  for (const std::int64_t taps : {5, 31, 64, 127, 255, 383, 513, 1025, 4097, 16385}) {
    const auto with = [&](const char* name, FirMethod method) {
      add(fmt::format("taps-{}-{}", taps, name), {.taps = {1, taps}, .options = {.method = method}});
    };
    if (taps < 2000) with("direct", FirMethod::direct);
    if (taps > 50) with("fft", FirMethod::fft);
    if (taps > 50 && taps < 2000) with("auto", FirMethod::automatic);
  }
  return cases;
}

}  // namespace halokit::bench
