#include "ops/match/products.h"

#include <algorithm>
#include <cmath>
#include <deque>

#include "core/views.h"
#include "exec/convert.h"
#include "fft/fft.h"
#include "ops/filter/cost_model.h"
#include "ops/match/tiled_products.h"

namespace halokit {
namespace {

/// The direct filter keeps one sum for all the taps, which in float32 is too coarse beyond this many.
constexpr std::int64_t max_float32_filter_taps = 512;

/// Roundings mostly cancel, but those of a sum of like terms do not.
double roundings_of_sum(std::int64_t terms) { return 4 + static_cast<double>(terms) / 8; }

/// Each thread that joins costs as much as 40,000 products, so past this many they only slow a sum.
Call with_useful_threads(Call call, double products) {
  call.threads = static_cast<int>(std::clamp<double>(std::ceil(5e-3 * std::sqrt(products)), 1, call.threads));
  return call;
}

TemplateTiling tiling_of(const Call& call, const ProductsProblem& problem) {
  const PatternGroup& group = problem.group;
  const double products = static_cast<double>(group.shape.samples() * group.size()) *
                          static_cast<double>(problem.positions.samples());
  return {with_useful_threads(call, products),
          {problem.dtype, group.covered(), group.size(), problem.positions, problem.bytes}};
}

/// All patterns in one launch, for few positions. Each lies at its own offset amid zeros.
class TiledProducts final : public Products {
 public:
  TiledProducts(const Call& call, const ProductsProblem& problem)
      : tiling_(tiling_of(call, problem)),
        patterns_(call,
                  {problem.group.size() * tiling_.padded_shape().rows / tiling_.interleaved_rows(),
                   tiling_.columns * tiling_.interleaved_rows()},
                  tiling_.takes_integers() ? DType::int16 : problem.dtype) {
    const PatternGroup& group = problem.group;
    const std::int64_t ways = tiling_.interleaved_rows();
    std::vector<double> packed(patterns_.view().shape.samples());
    for (std::int64_t t = 0; t < group.size(); ++t) {
      const Pattern& member = group.members[t];
      const std::vector<double>& taps = tiling_.takes_integers() ? member.counts : member.weights;
      for (std::int64_t y = 0; y < group.shape.rows; ++y) {
        const auto [row, way] = std::div(t * tiling_.padded_shape().rows + member.first.y + y, ways);
        double* const first = &packed[(row * tiling_.columns + member.first.x) * ways + way];
        for (std::int64_t x = 0; x < group.shape.columns; ++x)
          first[x * ways] = taps[y * group.shape.columns + x];
      }
    }
    convert(call.unreported(), view(packed.data(), patterns_.view().shape), patterns_.view());
    traits_ = {MatchMethod::direct,
               describe(tiling_.variant),
               tiling_.slabs,
               tiling_.row_unit(),
               {tiling_.row_unit(), 1},
               roundings_of_sum(tiling_.chain()),
               tiling_.takes_integers(),
               2 * static_cast<double>(group.shape.samples() * group.size())};
  }

  void run(const Call& call, const ConstView& image, const View& out) const override {
    const double products = traits_.flops / 2 * static_cast<double>(out.shape.rows * out.shape.columns);
    tiling_.run(with_useful_threads(call, products), image, patterns_.view(), out);
  }

  [[nodiscard]] Shape reach(Shape positions) const override {
    return {round_up(positions.rows, tiling_.row_unit()) + tiling_.padded_shape().rows - 1,
            positions.columns + tiling_.columns - 1};
  }

 private:
  TemplateTiling tiling_;
  Scratch patterns_;
};

/// One of convolution's filters for each pattern, for many positions.
class FilteredProducts final : public Products {
 public:
  FilteredProducts(const Call& call, const ProductsProblem& problem, const Choice& choice)
      : covered_(problem.group.covered()) {
    const bool by_fft = choice.method == ConvolveMethod::fft;
    // A scorer refuses a sample that could overflow by its windows' energy, if every sample is in one.
    const bool all_count =
        problem.group.mask.empty() && !problem.whole_sums && covered_ == problem.group.shape;
    const RangeCare care = all_count ? RangeCare::none : RangeCare::avoid_overflow;
    for (const Pattern& member : problem.group.members) {
      const Taps& taps = taps_.emplace_back(call, view(member.weights.data(), problem.group.shape), false,
                                            problem.dtype, false);
      filters_.push_back({by_fft ? choice.transform_filter(call, taps, care)
                                 : direct_filter(call, taps.view(), problem.positions),
                          member.first});
    }
    const Filter& filter = *filters_.front().first;
    const Work work = filter.describe(problem.positions);
    const Shape fft_step = choice.is_fused() ? Shape{choice.fused.step.rows, 2 * choice.fused.step.columns}
                                             : Shape{choice.tiling.rows - filter.taps().rows + 1,
                                                     choice.tiling.columns - filter.taps().columns + 1};
    traits_ = {
        by_fft ? MatchMethod::fft : MatchMethod::direct,
        work.variant,
        1,
        1,
        by_fft ? fft_step : Shape{filter.traits().unit.rows, 64},
        by_fft ? 8 : roundings_of_sum(problem.group.shape.samples()),
        false,
        work.flops * static_cast<double>(filters_.size()) / static_cast<double>(problem.positions.samples())};
  }

  void run(const Call& call, const ConstView& image, const View& out) const override {
    for (std::int64_t t = 0; t < out.shape.channels; ++t) {
      const auto& [filter, first] = filters_[t];
      const ConstView rows = crop_rows(image, first.y, out.shape.rows + filter->taps().rows - 1);
      filter->run(call, {crop_columns(rows, first.x, out.shape.columns + filter->taps().columns - 1),
                         channel_of(out, t)});
    }
  }

  [[nodiscard]] Shape reach(Shape positions) const override {
    return {positions.rows + covered_.rows - 1, positions.columns + covered_.columns - 1};
  }

 private:
  Shape covered_;
  std::deque<Taps> taps_;
  std::vector<std::pair<std::unique_ptr<Filter>, Offset>> filters_;
};

double tiled_seconds(const Call& call, const Rates& rates, const ProductsProblem& problem) {
  const TemplateTiling tiling = tiling_of(call, problem);
  // Adding up the lanes of a slab costs as much as this many taps.
  const std::int64_t taps = tiling.padded_shape().samples() + tiling.slabs * (call.on_gpu() ? 256 : 64);
  const std::int64_t sums =
      round_up(problem.positions.rows, tiling.row_unit()) * problem.positions.columns * problem.group.size();
  if (tiling.variant.name == call.overrides->variant) return 0;
  // A specialized kernel has been measured against the other methods.
  if (tiling.variant.specialized != nullptr) return rates.launch;
  return rates.launch + static_cast<double>(sums) * static_cast<double>(taps) * rates.tap *
                            (call.on_gpu()             ? 3
                             : tiling.takes_integers() ? 0.7
                                                       : 1.2);
}

/// `automatic` stands for the tiled kernel.
Choice choose_products(const Call& call, const ProductsProblem& problem) {
  const Rates rates = Rates::of(call, problem.dtype);
  const Shape taps = problem.group.shape;
  const auto count = static_cast<double>(problem.group.size());
  Job job;
  job.in.shape = {problem.positions.rows + taps.rows - 1, problem.positions.columns + taps.columns - 1};
  job.in.memory = call.memory();
  job.out.shape = problem.positions;

  Choice best{ConvolveMethod::automatic, HUGE_VAL};
  const auto consider = [&](ConvolveMethod method) {
    Choice choice = choose_method(call, {job, taps, problem.dtype, method, false, problem.repeated});
    choice.seconds *= count;
    if (choice.seconds < best.seconds) best = choice;
  };
  if (problem.method != MatchMethod::fft) {
    if (!problem.whole_sums) best.seconds = tiled_seconds(call, rates, problem);
    if (problem.dtype == DType::float64 || taps.samples() <= max_float32_filter_taps)
      consider(ConvolveMethod::direct);
  }
  // Asking for cuFFT loads it, so first see whether a transform could win at all.
  const double least_fft =
      count * (static_cast<double>(job.in.shape.samples()) * rates.fused_point + 8 * rates.launch);
  if (problem.method == MatchMethod::fft ||
      (problem.method == MatchMethod::automatic && least_fft < best.seconds &&
       (!call.on_gpu() || cufft_problem(call).empty()))) {
    consider(ConvolveMethod::fft);
  }
  return best;
}

}  // namespace

std::unique_ptr<Products> make_products(const Call& call, const ProductsProblem& problem) {
  const Choice choice = choose_products(call, problem);
  if (choice.method == ConvolveMethod::automatic) return std::make_unique<TiledProducts>(call, problem);
  return std::make_unique<FilteredProducts>(call, problem, choice);
}

double products_seconds(const Call& call, const ProductsProblem& problem) {
  return choose_products(call, problem).seconds;
}

}  // namespace halokit
