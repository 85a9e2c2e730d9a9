#include "ops/match/tiled_products.h"

#include <algorithm>

#include "core/cpu.h"
#include "core/views.h"
#include "exec/launch.h"

namespace halokit {
namespace {

/// Slabs that are made only to fill the device. The kernel that adds them up takes them one by one.
constexpr std::int64_t max_extra_slabs = 16;

std::int64_t lanes_of(const variants::corr2_variant& variant) {
  return std::int64_t{variant.knobs.tile_width} * variant.knobs.warps;
}

variants::corr2_variant choose_variant(const Call& call, const TiledProblem& problem) {
  const Specialized* const specialized = call.find_specialized([&] { return problem.key(); });
  return call.choose(
      variants::corr2, problem.dtype,
      [&](const schedules::Corr2Knobs& knobs) { return problem.facts(knobs); }, specialized);
}

}  // namespace

schedules::Corr2Knobs::Facts TiledProblem::facts(const schedules::Corr2Knobs& knobs) const {
  return {ceil_div(100 * (round_up(positions.rows, knobs.accumulators) - positions.rows), positions.rows),
          bytes};
}

ProblemKey TiledProblem::key() const {
  return {fmt::format("match {}, {} of {} at {} positions{}", name_of(dtype), templates, describe(pattern),
                      describe(positions), bytes ? fmt::format(" of bytes {}", dot_product_feature()) : "")};
}

TemplateTiling::TemplateTiling(const Call& call, const TiledProblem& problem)
    : variant(choose_variant(call, problem)),
      columns(round_up(problem.pattern.columns, variant.knobs.tile_width)) {
  // Half of the products of bytes that fit 32 bits. Rounding a slab up to whole tiles may take the rest.
  constexpr std::int64_t max_integer_terms = 1 << 14;
  const std::int64_t longest_chain = problem.dtype == DType::float32 ? 256 : 1024;
  const std::int64_t rows = problem.pattern.rows;
  const std::int64_t for_accuracy =
      ceil_div(rows * columns, takes_integers() ? max_integer_terms : longest_chain * lanes_of(variant));
  const std::int64_t tasks = problem.templates * ceil_div(problem.positions.rows, row_unit()) *
                             (call.on_gpu() ? problem.positions.columns : 1);
  const std::int64_t wanted = call.on_gpu() ? 8 * call.queue.gpu->info.multiprocessors : 4 * call.threads - 3;
  const std::int64_t count = std::max(for_accuracy, std::min(ceil_div(wanted, tasks), max_extra_slabs));
  slab_rows = round_up(ceil_div(rows, count), std::int64_t{variant.knobs.tile_height} *
                                                  (takes_integers() ? 2 : variant.knobs.warps));
  slabs = ceil_div(rows, slab_rows);
}

std::int64_t TemplateTiling::chain() const {
  if (takes_integers()) return 0;
  return slab_rows * columns / lanes_of(variant) + variant.knobs.tile_width;
}

void TemplateTiling::run(const Call& call, const ConstView& image, const ConstView& templates,
                         const View& out) const {
  const std::int64_t rows = slabs * slab_rows / interleaved_rows();
  const std::int64_t count = templates.shape.rows / rows;
  launch(call, variant, Buffer(image),
         Buffer(templates.data, templates.dtype, templates.memory,
                {{templates.shape.columns, 1},
                 {rows, templates.strides.row},
                 {count, rows * templates.strides.row}}),
         static_cast<int>(slab_rows),
         Buffer(out.data, out.dtype, out.memory,
                {{out.shape.columns, 1},
                 {round_up(out.shape.rows, row_unit()), out.strides.row},
                 {count, out.strides.channel},
                 {slabs, count * out.strides.channel}}));
}

}  // namespace halokit
