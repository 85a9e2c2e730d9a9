#include "direct_variants.h"
#include "ops/filter/cost_model.h"
#include "ops/filter/methods.h"
#include "ops/filter/packed_taps.h"

namespace halokit {
namespace {

variants::direct_variant direct_variant_for(const Call& call, const ConstView& taps, const FilterUse& use) {
  schedules::FilterKnobs::Facts facts = use.facts(taps.shape);
  const double weight = weight_of(taps);
  facts.whole = use.has_whole_sums(taps, weight);
  return use.choose(call, variants::direct, taps.dtype, facts, weight);
}

/// The sum itself. A kernel too large for one pass of the variant is cut into blocks, whose results add up.
class DirectFilter final : public Filter {
 public:
  DirectFilter(const Call& call, const ConstView& taps, const FilterUse& use)
      : Filter(call, taps.shape, taps.dtype),
        variant_(direct_variant_for(call, taps, use)),
        packed_(call, variant_.knobs.along_u ? taps : transposed(taps),
                tap_type(variant_.knobs.sums, dtype()), variant_.knobs.max_along, variant_.knobs.band) {
    traits_.out.dtype = variant_.dtype;
    traits_.sample_seconds = (0.25 + 0.025 * static_cast<double>(taps.shape.samples())) * nanosecond;
    traits_.reusable = packed_.is_lasting();
  }

  void run(const Call& call, const Job& job) const override {
    const std::int64_t channels = job.in.shape.channels;
    const bool along_u = variant_.knobs.along_u;
    const Parts across = parts_across(variant_.knobs, taps(), channels);
    const Parts& along = packed_.along();
    for (std::int64_t i = 0; i < along.count; ++i) {
      for (std::int64_t j = 0; j < across.count; ++j) {
        const std::int64_t left = job.left + (along_u ? along.first(i) : across.first(j));
        const std::int64_t top = job.top + (along_u ? across.first(j) : along.first(i));
        launch_on_batch(call, variant_, job.in, static_cast<int>(channels), static_cast<int>(job.border),
                        job.fill, static_cast<int>(left * channels), static_cast<int>(top), i + j > 0,
                        Buffer::of(job.out), packed_.block(i, across.first(j), across.length(j)),
                        static_cast<int>(along.length(i)), Buffer::of(job.out));
      }
    }
  }

  [[nodiscard]] Work describe(Shape out) const override {
    return {"direct", halokit::describe(variant_),
            2 * static_cast<double>(out.samples()) * static_cast<double>(taps().samples())};
  }

 private:
  variants::direct_variant variant_;
  PackedTaps packed_;
};

}  // namespace

std::unique_ptr<Filter> direct_filter(const Call& call, const ConstView& taps, const FilterUse& use) {
  return std::make_unique<DirectFilter>(call, taps, use);
}

double direct_filter_seconds(const Call& call, const Rates& rates, Shape taps, const Job& job) {
  const schedules::FilterKnobs& knobs =
      call.choose(variants::direct, rates.dtype, FilterUse(job).facts(taps)).knobs;
  const std::int64_t passes = ceil_div(knobs.along_u ? taps.columns : taps.rows, knobs.max_along) *
                              parts_across(knobs, taps, job.out.shape.channels).count;
  return direct_seconds(rates, job.out.shape, job.out.items, taps, passes);
}

}  // namespace halokit
