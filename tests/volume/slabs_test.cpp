// Python's tests hold whole calls to SciPy. These hold every CPU level, slabs and tiles to a whole call.

#include "catch.h"
#include "support/places.h"

using namespace halokit;
using namespace halokit::test;

namespace {

using Filter = std::function<void(const nd::ConstView& in, const nd::View& out, const Execution& execution)>;

const nd::Axes all_three{0, 1, 2};

/// `seed` decides how the work is cut, and how the arrays lie.
void require_same_when_cut(const Grid& volume, DType from, DType to, double bound, unsigned seed,
                           const Filter& filter) {
  const Operand plain(volume, from, Memory::host), whole(volume.shape, to, Memory::host);
  filter(plain.view(), whole.view(), {Device::cpu, 1});
  const Grid expected = whole.read();
  for_each_place([&](const Place& place) {
    Random random(seed);
    overrides().chunk_bytes = random.pick({0, 3000, 20'000, 100'000});
    overrides().max_span = random.pick({INT32_MAX, INT32_MAX, 30'000});
    overrides().fft_side = random.pick({0, 16, 24});
    CAPTURE(overrides().chunk_bytes, overrides().max_span, overrides().fft_side);
    const Operand in(volume, from, place.memory, test::Layout::random(random));
    const Operand out(volume.shape, to, place.memory, test::Layout::random(random));
    filter(in.view(), out.view(), place.execution);
    require_close(out.read(), expected, bound);
  });
}

Shape random_volume(Random& random) {
  return {random.pick({1, 5, 41}), random.pick({2, 17, 29}), random.pick({3, 31, 67})};
}

Grid positive(Grid grid) {
  for (double& value : grid.values) value = 0.2 + std::abs(value);
  return grid;
}

nd::ConstView array_of(const Grid& grid) { return view(grid.values.data(), grid.shape); }

}  // namespace

TEST_CASE("linear filters of volumes give the same in slabs", "[devices][threads]") {
  Random random(1);
  for (unsigned i = 0; i < 48; ++i) {
    const DType dtype = random.pick({DType::uint8, DType::float32, DType::float32, DType::float64});
    Grid volume = random.grid(random_volume(random), dtype);
    const Grid kernel = positive(
        random.grid({random.pick({2, 3, 7}), random.pick({3, 4}), random.pick({3, 5, 11})}, DType::float32));
    const ConvolveOptions options{.border = static_cast<Border>(random.between(0, 4)),
                                  .fill = 1,
                                  .method = i % 2 == 0 ? ConvolveMethod::direct : ConvolveMethod::fft,
                                  .nan = random.pick({NanPolicy::propagate, NanPolicy::skip})};
    if (dtype != DType::uint8 && random.one_in(2)) volume.values[volume.values.size() / 2] = NAN;
    CAPTURE(i, volume.shape, kernel.shape, dtype, options.border, options.nan);
    const double bound = (dtype == DType::uint8 ? 255 : 1) * static_cast<double>(kernel.values.size()) * 1e-5;
    require_same_when_cut(
        volume, dtype, DType::float32, bound, i, [&](const auto& in, const auto& out, const auto& execution) {
          if (i % 3 == 0)
            return nd::gaussian(in, {1.5, 0.7, 1}, out, {},
                                {.border = options.border, .fill = 1, .nan = options.nan}, execution);
          nd::convolve(in, array_of(kernel), out, all_three, options, execution);
        });
  }
}

TEST_CASE("rank filters give the same in slabs and tiles", "[devices][threads]") {
  Random random(2);
  for (unsigned i = 0; i < 72; ++i) {
    const DType dtype = random.dtype();
    const Grid volume = random.grid(random_volume(random), dtype);
    const std::int64_t side = random.pick({3, 5, 7});
    nd::Footprint window =
        random.pick<nd::Footprint>({{3, 3, 3}, {1, side, side}, {4, 1, 3}, {i % 3 == 1 ? 2 : 9, 12, 5}});
    if (random.one_in(4)) {
      while (std::ssize(window.kept) < window.size[0] * window.size[1] * window.size[2])
        window.kept.push_back(window.kept.empty() || random.one_in(2));
    }
    const nd::RankOptions options{static_cast<Border>(random.between(0, 4)), 1};
    CAPTURE(i, volume.shape, window.size, dtype, options.border);
    require_same_when_cut(volume, dtype, dtype, 0, i,
                          [&](const auto& in, const auto& out, const auto& execution) {
                            std::array{nd::minimum, nd::median, nd::maximum}.at(i % 3)(
                                in, window, out, all_three, options, execution);
                          });
  }
}

TEST_CASE("deconvolution gives the same by every method, and in slabs", "[devices][threads]") {
  Random random(3);
  for (unsigned i = 0; i < 24; ++i) {
    const DType dtype = random.pick({DType::float32, DType::float32, DType::float64});
    const Grid volume = positive(random.grid(random_volume(random), dtype));
    const Grid psf =
        positive(random.grid({i % 2 == 0 ? 1 : 5, random.pick({3, 8, 15}), random.pick({4, 13})}, dtype));
    const nd::DeconvolveOptions options{static_cast<Border>(random.between(0, 4))};
    CAPTURE(i, volume.shape, psf.shape, dtype, options.border);
    require_same_when_cut(
        volume, dtype, dtype, 2e-3, i, [&](const auto& in, const auto& out, const auto& execution) {
          if (i % 2 == 1) return nd::deconvolve(in, array_of(psf), out, 3, all_three, options, execution);
          nd::deconvolve(in, nd::view(psf.values.data(), {psf.shape.columns, psf.shape.channels}), out, 3,
                         {1, 2}, options, execution);
        });
  }
}

TEST_CASE("stencils of volumes give the same at every level", "[devices][threads]") {
  Random random(4);
  for (unsigned i = 0; i < 24; ++i) {
    const DType dtype = random.pick({DType::float32, DType::float64});
    const Grid volume = random.grid(random_volume(random), dtype);
    Grid weights({3, 3, 3}, i % 2 == 0 ? 0 : 0.02);
    for (const int tap : {4, 10, 12, 13, 14, 16, 22}) weights.values[tap] = 0.08;
    const StencilOptions options{.border = static_cast<Border>(random.between(0, 4))};
    CAPTURE(i, volume.shape, dtype, options.border);
    require_same_when_cut(volume, dtype, dtype, 1e-5, i,
                          [&](const auto& in, const auto& out, const auto& execution) {
                            nd::stencil(in, array_of(weights), out, 9, all_three, options, execution, in);
                          });
  }
}

TEST_CASE("peaks are the same at every level", "[devices]") {
  const Grid volume = Random(5).grid({9, 40, 131}, DType::float32);
  const std::vector<nd::Peak> expected = nd::find_peaks(array_of(volume), {1, 2, 3}, {}, {}, {Device::cpu});
  REQUIRE(expected.size() > 100);
  const auto fields = [](const nd::Peak& peak) { return std::array{peak.x, peak.y, peak.z, peak.value}; };
  for_each_place([&](const Place& place) {
    const Operand in(volume, DType::float32, place.memory);
    REQUIRE(std::ranges::equal(nd::find_peaks(in.view(), {1, 2, 3}, {}, {}, place.execution), expected, {},
                               fields, fields));
  });
}
