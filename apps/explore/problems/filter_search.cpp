#include "explore/problems/filter_search.h"

#include "direct_variants.h"
#include "explore/block_limit.h"
#include "ops/filter/integer_taps.h"
#include "separable_variants.h"

namespace halokit::explore {
namespace {

bool is_staged(const VariantInfo& variant) { return variant.read_knobs<schedules::FilterKnobs>().staged; }

}  // namespace

std::vector<VariantInfo> FilterSearch::shipped(Target target) const {
  const auto suits = [&, problem = facts()](const auto& variant) { return variant.suits(problem); };
  std::vector<VariantInfo> found = separable_ ? suiting(variants::separable, target, kernel_dtype(), suits)
                                              : suiting(variants::direct, target, kernel_dtype(), suits);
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
  // Few accumulators mean many threads, so the tile shrinks until a block can hold them.
  const bool along_u = knobs["along_u"] != 0;
  int& along = knobs[along_u ? "tile_width" : "tile_height"];
  const int across = along_u ? 32 : knobs["tile_width"], accumulators = knobs["accumulators"];
  along = std::min(along, std::max(max_block_threads / across, 1) * accumulators);
  return along % accumulators == 0;
}

std::string FilterSearch::plain_coefficients(const Knobs& knobs, Target target) const {
  constexpr std::size_t most_unrolled = 17;
  if (!separable_ || target == Target::cuda || knobs.at("staged") != 0) return {};
  const std::vector<Setting> settings = settings_of(knobs);
  const schedules::FilterKnobs tuning{schedules::KnobSet(settings)};
  if (!tuning.can_take(facts())) return {};
  const auto [column, row] = factors_for(tuning.sums, whole().factors.value());
  // A NaN under a tap of 0 would no longer reach the output.
  const bool drops_nan = is_float(dtype_) && std::ranges::count(column, 0) + std::ranges::count(row, 0) > 0;
  if (drops_nan || std::max(column.size(), row.size()) > most_unrolled) return {};
  return fmt::format("{};{};", fmt::join(column, ","), fmt::join(row, ","));
}

void FilterSearch::choose_stored_type(Border border, double fill, double weight) {
  border_ = border;
  fill_ = fill;
  if (!description_.contains("converts") && FilterUse(job()).can_store_integers(weight))
    integers_ = out_dtype();
}

std::string FilterSearch::launches(Library& library, const Json& candidate) const {
  const Request& request = library.request;
  const FilterCall call{whole(), border_, fill_, dtype_, out_dtype(), channels(), "", takes_arguments()};
  const Function kernel = emitted_kernel(candidate);
  std::string best = filter_launches(library, call, kernel);
  // A second copy of a GPU's unrolled taps could double a megabyte.
  if (!request.free_size && request.target != Target::cuda) {
    best = fmt::format("if (is_dense(in, {}) && is_dense(out, {})) {{\n{}}} else {{\n{}}}\n", literal(shape_),
                       literal(out_shape()),
                       filter_launches(library, call, kernel, std::pair(shape_, out_shape())), best);
  }
  const bool needs_width = request.target != Target::cuda && kernel.knobs.at("staged") == 0;
  const std::string statements = library.by_level(
      best, [&] { return filter_launches(library, call, general_filter(call, Target::baseline)); },
      needs_width ? fmt::format("std::min(in.shape.columns, out.shape.columns) * {} >= {}", channels(),
                                kernel.knobs.at("tile_width"))
                  : "");
  const std::string filter = library.declare(
      "void",
      fmt::format("(Run& run, const View& in, const View& out, const double* taps) {{\n{}}}", statements));
  // The limits are those of `FilterUse::can_store_integers`, and of the sums' type.
  const double most_weight = integers_ ? 0x1p30 / (65535 + std::abs(FilterUse(job()).fill()))
                             : kernel_dtype() == DType::float64 ? 0x1p1023
                                                                : 0x1p127;
  const Facts taps = facts();
  return fmt::format("{}filter_in_chunks(run, input, output, {{{}, {}, {}}}, {}, {});",
                     call.takes_taps ? fmt::format("check_taps(run, taps, {}, {});\n",
                                                   taps.rows * taps.columns, literal(most_weight))
                                     : "",
                     -call.filter.anchor.y, taps.rows, border_ == Border::wrap,
                     call.takes_taps ? "taps" : "nullptr", filter);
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
