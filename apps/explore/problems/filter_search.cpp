#include "explore/problems/filter_search.h"

#include "direct_variants.h"
#include "separable_variants.h"

namespace halokit::explore {
namespace {

bool is_staged(const VariantInfo& variant) { return variant.read_knobs<schedules::FilterKnobs>().staged; }

}  // namespace

std::vector<VariantInfo> FilterSearch::shipped(Target target) const {
  const auto suits = [&, problem = facts()](const auto& variant) { return variant.suits(problem); };
  std::vector<VariantInfo> found =
      separable_ ? suiting(variants::separable, target, suits) : suiting(variants::direct, target, suits);
  // The knobs that a user fixes for floats are those of a staged variant, so the search starts from one.
  if (!integers_) std::stable_partition(found.begin(), found.end(), is_staged);
  return found;
}

Space FilterSearch::space(Target target) const {
  if (!is_staged(shipped(target).front())) {
    if (target == Target::cuda) return {{"tile_height", {8, 16, 24, 32}}};
    return {{"tile_width", {32, 64, 96, 128, 192, 256}}, {"tile_height", {4, 8, 16, 32, 64}}};
  }
  if (target == Target::cuda) {
    return {{"band", {3, 4, 5, 7, 8, 9, 12, 16}},
            {"tile_width", {32, 64, 128, 256}},
            {"tile_height", {16, 24, 32, 48, 64, 128}},
            {"accumulators", {8, 16, 24, 32}}};
  }
  return {{"band", {1, 2, 3, 4, 5, 6, 8}},
          {"tile_width", {128, 256, 512, 1024, 2048, 4096}},
          {"tile_height", {16, 32, 48, 64, 128}},
          {"accumulators", {1, 2, 3, 4, 6, 8, 12}},
          {"vectors", {1, 2, 3, 4, 8}}};
}

bool FilterSearch::complete(Knobs& knobs, Target target) const {
  knobs["max_along"] = std::max(knobs["max_along"], knobs["band"]);
  if (knobs["staged"] == 0) {
    if (target == Target::cuda)
      knobs["tile_width"] = abi::tile_runs * knobs["tile_height"] - knobs["max_reach"];
    return knobs["tile_width"] >= 32 &&
           knobs["tile_width"] <=
               (target == Target::cuda ? std::int64_t{32} * abi::tile_runs : facts().width);
  }
  if (target != Target::cuda)
    return knobs["accumulators"] * knobs["vectors"] <= (target == Target::avx512 ? 28 : 14);
  return knobs[knobs["along_u"] != 0 ? "tile_width" : "tile_height"] % knobs["accumulators"] == 0;
}

void FilterSearch::read_output_type(Border border, double fill) {
  border_ = border;
  fill_ = fill;
  if (!description_.contains("out-dtype")) return;
  integers_ = value_named<DType>(description_.at("out-dtype").get<std::string>(), "the output's type");
  if (!FilterUse(job()).can_store_integers(0))
    fail("no kernel stores {} from {}: leave out --out-dtype", name_of(*integers_), name_of(dtype_));
}

FilterSearch::Facts FilterSearch::facts_of(Shape taps) const {
  const Job like = job();
  Facts found = FilterUse(like).facts(taps);
  found.integer_output = integers_.has_value();
  return found;
}

Job FilterSearch::job() const {
  return {dense_view(nullptr, shape_, dtype_, Memory::host),
          dense_view(nullptr, out_shape(), out_dtype(), Memory::host), border_, fill_};
}

}  // namespace halokit::explore
