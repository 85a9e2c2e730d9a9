#include "explore/emit/filter.h"

#include "core/dtypes.h"
#include "direct_variants.h"
#include "explore/emit/pass.h"
#include "ops/filter/integer_taps.h"
#include "ops/filter/packed_taps.h"
#include "ops/filter/use.h"
#include "separable_variants.h"

namespace halokit::explore {
namespace {

/// Past this many, a filter needs one of the library's other methods.
constexpr std::size_t max_launches = 1024;

Shape shape_of(const pipelines::WholeFilter& filter) {
  return filter.factors ? filter.factors->shape()
                        : Shape{std::ssize(filter.taps), std::ssize(filter.taps.front())};
}

/// Lays out the launches that `DirectFilter` and `SeparableFilter` would make.
class FilterLaunches {
 public:
  FilterLaunches(Library& library, const FilterCall& call, const Function& kernel)
      : library_(library),
        call_(call),
        settings_(settings_of(kernel.knobs)),
        knobs_{schedules::KnobSet(settings_)},
        tap_type_(tap_type(knobs_.sums, sum_type(kernel.dtype))) {
    kernel.algorithm == "direct" ? add_direct() : add_separable();
  }

  /// The arguments that all launches have in common.
  void bind(Function& kernel) const {
    for (const auto& [name, value] : launches_.front().scalars) {
      const auto agrees = [&, &name = name, &value = value](const Launch& launch) {
        return launch.scalars.at(name) == value;
      };
      if (std::ranges::all_of(launches_, agrees)) kernel.bind(name, {value});
    }
    if (across_.size() == 1) kernel.bind("taps", {{}, {}, *across_.begin(), {}});
  }

  [[nodiscard]] std::string statements(const std::string& kernel, const std::string& out) const {
    std::string text = taps_;
    for (const Launch& launch : launches_) {
      text += fmt::format("launch_filter(run, {}, in, {}, {{Border({}), {}, {}, {}, {}}}, {});\n", kernel,
                          out, static_cast<int>(call_.border), fill(), launch.scalars.at("left"),
                          launch.scalars.at("top"), launch.scalars.at("accumulate"), launch.taps);
    }
    return text;
  }

 private:
  struct Launch {
    std::map<std::string, std::int64_t> scalars;
    std::string taps;  ///< C++ for the arguments after those of a `FilterPass`.
  };

  [[nodiscard]] std::string fill() const {
    return call_.border != Border::constant ? "0.0"
           : call_.fill_value.empty()       ? literal(call_.fill)
                                            : call_.fill_value;
  }

  /// For the taps from `first` on.
  void add_launch(Offset first, std::map<std::string, std::int64_t> scalars, std::string taps) {
    const std::int64_t left = (first.x - call_.filter.anchor.x) * call_.channels;
    if (launches_.size() == max_launches || std::abs(left) > max_extent)
      fail("a filter of {} taps at {},{} is too large for an emitted kernel",
           describe(shape_of(call_.filter)), call_.filter.anchor.x, call_.filter.anchor.y);
    scalars.insert({{"sample_type", static_cast<int>(call_.in_dtype)},
                    {"channels", call_.channels},
                    {"border", static_cast<int>(call_.border)},
                    {"left", left},
                    {"top", first.y - call_.filter.anchor.y},
                    {"accumulate", !launches_.empty()}});
    launches_.push_back({std::move(scalars), std::move(taps)});
  }

  void declare_taps(const char* name, const PackedTaps& packed) {
    std::string source;
    if (call_.takes_taps) {
      const std::span places(static_cast<const double*>(packed.view().data), packed.view().shape.samples());
      source =
          "taps, " + library_.declare("const int", fmt::format("[] = {{{:.0f}}};", fmt::join(places, ",")));
    } else {
      source = library_.add_constants(packed.view());
    }
    taps_ += fmt::format("const PackedTaps {}(run, {}, {}, in);\n", name, source, literal(tap_type_));
  }

  void add_direct() {
    const Shape shape = shape_of(call_.filter);
    std::vector<double> flat;
    for (const std::vector<double>& row : call_.filter.taps) flat.insert(flat.end(), row.begin(), row.end());
    const ConstView taps = view(flat, shape);
    const PackedTaps packed(cpu_, knobs_.along_u ? taps : transposed(taps),
                            call_.takes_taps ? DType::float64 : tap_type_, knobs_.max_along, knobs_.band);
    declare_taps("packed", packed);
    const Parts &along = packed.along(), across = parts_across(knobs_, shape, call_.channels);
    for (std::int64_t i = 0; i < along.count; ++i) {
      for (std::int64_t j = 0; j < across.count; ++j) {
        add_launch(knobs_.along_u ? Offset{along.first(i), across.first(j)}
                                  : Offset{across.first(j), along.first(i)},
                   {{"taps_along", along.length(i)}},
                   fmt::format("packed.block({}, {}, {}), {}", i * across.total + across.first(j),
                               across.length(j), packed.view().shape.columns, along.length(i)));
        across_.insert(across.length(j));
      }
    }
  }

  void add_separable() {
    const Factors factors = factors_for(knobs_.sums, call_.filter.factors.value());
    const PackedTaps column(cpu_, factors.column, tap_type_, knobs_.max_along, knobs_.band);
    const PackedTaps row(cpu_, factors.row, tap_type_,
                         knobs_.staged ? static_cast<int>(factors.row.size()) : knobs_.max_along,
                         knobs_.band);
    declare_taps("column", column);
    declare_taps("row", row);
    const Parts &down = column.along(), across = row_parts(knobs_, factors.shape(), call_.channels);
    for (std::int64_t i = 0; i < down.count; ++i) {
      for (std::int64_t j = 0; j < across.count; ++j) {
        add_launch({across.first(j), down.first(i)},
                   {{"column_length", down.length(i)}, {"row_length", across.length(j)}},
                   fmt::format("column.block({}, 1, {}), {}, row.run({}, {}), {}, {} * {}", i,
                               column.view().shape.columns, down.length(i), across.first(j),
                               row.view().shape.columns - across.first(j), across.length(j), fill(),
                               literal(column_sum(factors, knobs_.sums))));
      }
    }
  }

  Library& library_;
  const FilterCall& call_;
  const Call cpu_ = Call::on_cpu();
  std::vector<Setting> settings_;
  schedules::FilterKnobs knobs_;
  DType tap_type_;
  std::string taps_;
  std::vector<Launch> launches_;
  std::set<std::int64_t> across_;  ///< The runs of taps in each launch of a direct filter.
};

}  // namespace

Function general_filter(const FilterCall& call, Target level) {
  const DType sums = sum_type(call.in_dtype, call.out_dtype);
  // These facts rule out the variants that need wide or adjacent rows.
  const schedules::FilterKnobs::Facts facts =
      FilterUse({max_extent, max_extent / call.channels, call.channels}).facts(shape_of(call.filter));
  const auto suits = [&](const auto& variant) { return variant.suits(facts); };
  const VariantInfo variant = call.filter.factors ? suiting(variants::separable, level, sums, suits).front()
                                                  : suiting(variants::direct, level, sums, suits).front();
  return {.algorithm = call.filter.factors ? "separable" : "direct",
          .dtype = sums,
          .knobs = knobs_of(variant),
          .for_baseline = level == Target::baseline};
}

std::string filter_launches(Library& library, const FilterCall& call, Function kernel,
                            const std::optional<std::pair<Shape, Shape>>& shapes) {
  const FilterLaunches launches(library, call, kernel);
  launches.bind(kernel);
  const auto bind_image = [&](const std::string& name, Shape shape, bool is_adjacent) {
    const auto known = [&](std::int64_t value) { return shapes ? std::optional(value) : std::nullopt; };
    const auto row = known(shape.columns * shape.channels);
    kernel.bind(name, {row, is_adjacent ? std::optional(1) : std::nullopt, known(shape.rows), row, 1, {}});
  };
  const auto [in, out] = shapes.value_or(std::pair<Shape, Shape>());
  for (const DType dtype : {DType::uint8, DType::uint16, DType::int16, DType::float32, DType::float64})
    bind_image(fmt::format("as_{}", name_of(dtype)), in, call.fill_value.empty());
  for (const char* const name : {"earlier", "out"}) bind_image(name, out, true);

  const std::string name = library.add_kernel(kernel);
  if (kernel.dtype == call.out_dtype) return launches.statements(name, "out");
  return fmt::format(
      "Scratch sums(run, out.shape, {}, out);\n{}{}", literal(kernel.dtype),
      launches.statements(name, "sums.view()"),
      conversion(library, "sums.view()", kernel.dtype, "out", call.out_dtype, kernel.for_baseline));
}

}  // namespace halokit::explore
