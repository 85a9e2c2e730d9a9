#include "ops/filter/cost_model.h"
#include "ops/filter/integer_taps.h"
#include "ops/filter/long_filters.h"
#include "ops/filter/methods.h"
#include "ops/filter/packed_taps.h"
#include "separable_variants.h"

namespace halokit {
namespace {

/// Both passes in one kernel. Factors too long for a staged variant are cut into parts, and each pair adds
/// its share.
class SeparableFilter final : public Filter {
 public:
  /// The factors are in the form that the variant's sums take.
  SeparableFilter(const Call& call, const variants::separable_variant& variant, const Factors& factors,
                  DType sums, bool accumulate)
      : Filter(call, factors.shape(), sums),
        variant_(variant),
        column_(call, factors.column, tap_type(knobs().sums, sums), knobs().max_along, knobs().band),
        row_(call, factors.row, tap_type(knobs().sums, sums),
             knobs().staged ? static_cast<int>(taps().columns) : knobs().max_along, knobs().band),
        column_sum_(column_sum(factors, knobs().sums)),
        accumulate_(accumulate) {
    traits_.out.dtype = variant.dtype;
    if (!knobs().staged) traits_.in.layout = traits_.out.layout = Layout::adjacent;
    traits_.sample_seconds = (0.1 + 0.025 * static_cast<double>(taps().rows + taps().columns)) * nanosecond;
    traits_.reusable = column_.is_lasting() && row_.is_lasting();
  }

  void run(const Call& call, const Job& job) const override {
    const std::int64_t channels = job.in.shape.channels;
    const double fill = job.border == Border::constant ? job.fill : 0;
    const Parts& down = column_.along();
    const Parts across = row_parts(knobs(), taps(), channels);
    for (std::int64_t i = 0; i < down.count; ++i) {
      for (std::int64_t j = 0; j < across.count; ++j) {
        launch_on_batch(call, variant_, job.in, static_cast<int>(channels), static_cast<int>(job.border),
                        fill, static_cast<int>((job.left + across.first(j)) * channels),
                        static_cast<int>(job.top + down.first(i)), accumulate_ || i + j > 0,
                        Buffer::of(job.out), column_.block(i, 0, 1), static_cast<int>(down.length(i)),
                        row_.run(across.first(j)), static_cast<int>(across.length(j)), fill * column_sum_,
                        Buffer::of(job.out));
      }
    }
  }

  [[nodiscard]] Work describe(Shape out) const override {
    return {"separable", halokit::describe(variant_),
            2 * static_cast<double>(out.samples()) * static_cast<double>(taps().rows + taps().columns)};
  }

 private:
  [[nodiscard]] const schedules::FilterKnobs& knobs() const { return variant_.knobs; }

  variants::separable_variant variant_;
  PackedTaps column_;
  PackedTaps row_;
  double column_sum_;
  bool accumulate_;
};

}  // namespace

std::unique_ptr<Filter> separable_filter(const Call& call, const Factors& factors, DType dtype,
                                         const FilterUse& use) {
  const bool is_short = std::max(factors.column.size(), factors.row.size()) <= max_integer_taps;
  schedules::FilterKnobs::Facts facts = use.facts(factors.shape());
  facts.whole = is_short && use.has_bytes() && whole_factors(factors);
  facts.fixed_point = is_short && use.has_bytes() && use.within_one_count && fixed_point_factors(factors);
  const auto variant = use.choose(call, variants::separable, dtype, facts, factors.weight());
  if (variant.specialized == nullptr && variant.name != call.overrides->variant) {
    if (auto filter = factors.is_box() ? box_filter(call, factors, dtype, use) : nullptr) return filter;
    if (auto filter = variant.knobs.staged ? two_pass_filter(call, factors, dtype, use) : nullptr)
      return filter;
  }
  return std::make_unique<SeparableFilter>(call, variant, factors_for(variant.knobs.sums, factors), dtype,
                                           use.accumulate);
}

double separable_filter_seconds(const Call& call, const Rates& rates, Shape taps, bool is_box,
                                const Job& job) {
  const FilterUse use(job);
  const Shape out = job.out.shape;
  if (is_box && has_box_filter(call, taps, rates.dtype, use)) return box_seconds(rates, out, job.out.items);
  const auto knobs = use.choose(call, variants::separable, rates.dtype, use.facts(taps), 1).knobs;
  if (!knobs.staged) return unstaged_seconds(rates, out, job.out.items, taps);
  if (has_two_pass_filter(call, taps, rates.dtype, use))
    return two_passes_seconds(rates, out, job.out.items, taps);
  return separable_seconds(rates, out, job.out.items, taps, ceil_div(taps.rows, knobs.max_along),
                           row_parts(knobs, taps, out.channels).count);
}

}  // namespace halokit
