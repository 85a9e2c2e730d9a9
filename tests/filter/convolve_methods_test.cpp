#include <cmath>
#include <limits>

#include "catch.h"
#include "core/dtypes.h"
#include "core/views.h"
#include "reference/convolve.h"
#include "separable_variants.h"
#include "support/convolve_case.h"

using namespace halokit;
using namespace halokit::test;

namespace {

Grid outer_product(Random& random, Shape shape) {
  const Grid column = random.grid({shape.rows, 1}, DType::float64);
  const Grid row = random.grid({1, shape.columns}, DType::float64);
  Grid kernel(shape);
  for (std::int64_t j = 0; j < shape.rows; ++j) {
    for (std::int64_t i = 0; i < shape.columns; ++i) kernel.at(j, i) = column.at(j, 0) * row.at(0, i);
  }
  return kernel;
}

ConvolveCase draw(Random& random, Shape image, Shape kernel, ConvolveMethod method) {
  ConvolveCase drawn = ConvolveCase::random(random, image, kernel, method);
  if (method == ConvolveMethod::separable || random.one_in(3)) drawn.kernel = outer_product(random, kernel);
  return drawn;
}

ConvolveCase draw_small(Random& random, ConvolveMethod method) {
  const Shape image{random.pick({1, 2, 7, 31, 33, 67}), random.pick({1, 5, 17, 64, 131}),
                    random.pick({1, 1, 2, 3})};
  return draw(random, image,
              {random.between(1, random.pick({3, 9, 24})), random.between(1, random.pick({3, 9, 24}))},
              method);
}

}  // namespace

TEST_CASE("every method matches the reference on random cases", "[devices]") {
  const auto [method, name] =
      GENERATE(table<ConvolveMethod, std::string>({{ConvolveMethod::separable, "separable"},
                                                   {ConvolveMethod::fft, "fft"},
                                                   {ConvolveMethod::matrix, "matrix"},
                                                   {ConvolveMethod::automatic, ""}}));
  for_each_place([method = method, name = name](const Place& place) {
    Random random(11);
    for (int i = 0; i < 100; ++i) {
      overrides().fft_side = random.pick({0, 32, 48});
      overrides().chunk_bytes = random.pick({0, 0, 10000});
      const std::string used = draw_small(random, method).check(place).method;
      REQUIRE((name.empty() ? used != "matrix" : used == name));
    }
  });
}

TEST_CASE("every staged separable variant for floats is right across tiles and passes", "[devices]") {
  for_each_place([](const Place& place) {
    Random random(12);
    for (const auto& variant : variants::separable) {
      if (variant.target != place.target || !is_float(variant.dtype) || !variant.knobs.staged) continue;
      overrides().variant = variant.name;
      const auto check = [&](Shape image, Shape kernel) {
        ConvolveCase drawn = draw(random, image, kernel, ConvolveMethod::separable);
        drawn.sum_in(variant.dtype);
        REQUIRE(drawn.check(place).variant == describe(variant));
      };
      const int width = variant.knobs.tile_width;
      const int height = variant.knobs.tile_height;
      const int reach = variant.knobs.max_reach;
      for (int rows = 1; rows <= 2 * variant.knobs.band + 1; ++rows) check({height + 3, 37, 3}, {rows, 2});
      check({std::min(8 * height, 260), std::min(4 * width, 2100) + 1}, {3, 4});
      check({3, width + 1}, {1, reach + 1});
      for (const int beyond : {0, 1}) {
        check({3, 5}, {variant.knobs.max_along + beyond, 2});
        check({5, 3, 2}, {2, reach / 2 + 1 + beyond});
      }
    }
  });
}

TEST_CASE("only kernels of rank one are separable", "[devices]") {
  for_each_place([](const Place& place) {
    ConvolveCase job{Grid(Shape{9, 9}, 1), {{1, 2, 1}, {2, 4, 2}}, {.method = ConvolveMethod::separable}};
    job.kernel.at(0, 0) += 1e-8;
    job.check(place);
    job.sum_in(DType::float64);
    REQUIRE_THROWS_WITH(job.run(place), has_text("not separable"));
    job.kernel = Grid(Shape{4, 3}, 0);
    require_close(job.run(place), Grid(Shape{9, 9}, 0));
  });
}

TEST_CASE("one transform serves a kernel as large as the image, for every mode and border", "[devices]") {
  for_each_place([](const Place& place) {
    Random random(13);
    for (int i = 0; i < 25; ++i) {
      const Shape image{random.between(20, 40), random.between(20, 40)};
      draw(random, image, {random.between(20, 45), random.between(20, 45)}, ConvolveMethod::fft).check(place);
    }
    // A constant border lets windows wrap around, so 1.5 times the side is enough.
    const ConvolveCase square{random.grid({64, 64}, DType::float32),
                              random.grid({64, 64}, DType::float32),
                              {.fill = 3, .method = ConvolveMethod::fft}};
    REQUIRE_THAT(square.check(place).variant, has_text("96x96"));
  });
}

TEST_CASE("a large kernel is checked wherever it lies", "[devices]") {
  for_each_place([](const Place& place) {
    Random random(14);
    ConvolveCase job{random.grid({12, 11}, DType::float32),
                     random.grid({130, 131}, DType::float64),
                     {.method = ConvolveMethod::fft}};
    job.kernel_beside_image = true;
    job.check(place);
    job.kernel.at(3, 100) = std::numeric_limits<double>::infinity();
    REQUIRE_THROWS_WITH(job.run(place), has_text("tap at 100,3"));
  });
}

TEST_CASE("scattered NaNs stay local in every tile and channel", "[devices]") {
  for_each_place([](const Place& place) {
    Random random(15);
    for (int i = 0; i < 30; ++i) {
      overrides().fft_side = 32;
      ConvolveCase drawn = draw_small(
          random, random.pick({ConvolveMethod::fft, ConvolveMethod::fft, ConvolveMethod::separable}));
      drawn.image_dtype = drawn.out_dtype = random.pick({DType::float32, DType::float64});
      drawn.image = random.grid(drawn.image.shape, drawn.image_dtype);
      drawn.image.values[random.between(0, drawn.image.shape.samples() - 1)] =
          std::numeric_limits<double>::quiet_NaN();
      drawn.check(place);
    }
  });
}

TEST_CASE("samples that overflow a transform go to the direct method, or are refused", "[devices]") {
  for_each_place([](const Place& place) {
    ConvolveCase job{Grid(Shape{40, 40}, 0x1p126), Grid(Shape{140, 140}, 0x1p-16)};
    job.kernel.at(70, 70) = 0x1p-10;
    const Grid expected(job.image.shape, (1599 + 64) * 0x1p110);
    Report report;
    require_close(job.run(place, &report), expected);
    CHECK(report.method == "fft");
    job.options.method = ConvolveMethod::fft;
    REQUIRE_THROWS_WITH(job.run(place), has_text("overflow"));

    // These sum to zero, and overflow only at the highest frequency.
    for (std::size_t i = 0; i < job.image.values.size(); i += 2) job.image.values[i] *= -1;
    REQUIRE_THROWS_WITH(job.run(place), has_text("overflow"));
  });
}

TEST_CASE("auto takes each method where it plainly wins", "[devices]") {
  for_each_place([](const Place& place) {
    Random random(16);
    const Operand image(random.grid({1500, 1500}, DType::float32), DType::float32, place.memory);
    const Operand out(Shape{1500, 1500}, DType::float32, place.memory);
    const auto method_for = [&](const Grid& kernel) {
      Report report;
      convolve(image.view(), view(kernel.values.data(), kernel.shape), out.view(), {},
               {place.execution.device, 3, nullptr, &report, nullptr, &overrides()});
      return report.method;
    };
    CHECK(method_for(random.grid({3, 3}, DType::float64)) == "direct");
    CHECK(method_for(outer_product(random, {25, 25})) == "separable");
    CHECK(method_for(random.grid({90, 90}, DType::float64)) == "fft");
    if (place.target != Target::cuda) return;

    overrides().without_cufft = true;
    if (place.memory == Memory::cuda) CHECK(method_for(random.grid({40, 40}, DType::float64)) == "fft");
    CHECK(method_for(random.grid({130, 130}, DType::float64)) == "direct");
    CHECK_THROWS_WITH(
        convolve(image.view(), image.view(), out.view(), {.method = ConvolveMethod::fft}, place.execution),
        has_text("pip install nvidia-cufft"));
  });
}

TEST_CASE("a plan serves many images after its kernel is gone", "[devices]") {
  for_each_place([](const Place& place) {
    Random random(17);
    for (const auto method :
         {ConvolveMethod::direct, ConvolveMethod::separable, ConvolveMethod::fft, ConvolveMethod::matrix}) {
      ConvolveCase job{Grid(Shape{50, 60, 2}),
                       outer_product(random, {8, 5}),
                       {.border = Border::wrap, .method = method},
                       true};
      const Operand out(job.image.shape, DType::float32, place.memory);
      Grid borrowed = job.kernel;
      const ConvolvePlan plan(out.view(), view(borrowed.values.data(), borrowed.shape), out.view(),
                              job.options, place.execution, Operation::correlate);
      std::fill(borrowed.values.begin(), borrowed.values.end(), 0);

      for (int i = 0; i < 3; ++i) {
        job.image = random.grid(job.image.shape, DType::float32);
        plan.run(Operand(job.image, DType::float32, place.memory, Layout::random(random)).view(), out.view());
        require_close(out.read(), reference_convolve(job.image, job.kernel, job.options, true).values, 1e-5);
      }
      CHECK_THROWS_WITH(plan.run(crop_rows(out.view(), 0, 9), out.view()),
                        has_text("the plan is for 60x50x2 float32"));
    }
  });
}

TEST_CASE("the convolution matrix times the image is the convolution") {
  Random random(18);
  for (int i = 0; i < 60; ++i) {
    ConvolveCase job = draw(random, {random.between(1, 9), random.between(1, 9)},
                            {random.between(1, 12), random.between(1, 5)}, ConvolveMethod::matrix);
    job.options.fill = 0;
    const SparseMatrix matrix =
        convolution_matrix(job.image.shape, view(job.kernel.values.data(), job.kernel.shape), job.options,
                           job.correlation ? Operation::correlate : Operation::convolve);
    const Grid expected = reference_convolve(job.image, job.kernel, job.options, job.correlation).values;
    Grid product(expected.shape);
    for (std::int64_t row = 0; row < matrix.rows; ++row) {
      for (std::int64_t entry = matrix.row_starts[row]; entry < matrix.row_starts[row + 1]; ++entry) {
        product.values.at(row) += matrix.values[entry] * job.image.values.at(matrix.indices[entry]);
      }
    }
    require_close(product, expected, 1e-8);
  }
  const Grid kernel(Shape{64, 64}, 1);
  CHECK_THROWS_WITH(convolution_matrix({512, 512}, view(kernel.values.data(), kernel.shape)),
                    has_text("need 12.0 GiB"));
  CHECK_THROWS_WITH(convolution_matrix({4, 4}, view(kernel.values.data(), kernel.shape), {.fill = 2}),
                    has_text("fill"));
}

TEST_CASE("one large transform skips only rows that are zero or not wanted", "[devices]") {
  for_each_place([](const Place& place) {
    Random random(35);
    // That size of band asks for the plans that large tiles get.
    overrides().chunk_bytes = 1 << 30;
    overrides().fft_side = 96;
    for (int i = 0; i < 40; ++i) {
      ConvolveCase::random(random, {random.between(1, 40), random.between(1, 40), random.between(1, 2)},
                           {random.between(1, 25), random.between(1, 25)}, ConvolveMethod::fft)
          .check(place);
    }
  });
}
