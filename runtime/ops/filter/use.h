#pragma once

#include "ops/filter/filter.h"
#include "schedules/filter/knobs.h"

namespace halokit {

/// What a direct or separable filter is made for, which decides its variant.
struct FilterUse {
  /// For any jobs with outputs of about this shape.
  FilterUse(Shape out) : image(out) {}
  /// For jobs with the types, shapes and fill of this one, which must outlive the use. Their layouts may
  /// differ, at the cost of a copy.
  FilterUse(const Job& like) : image(like.out.shape), job(&like) {}
  /// Like the first, where results are added to what the output holds.
  static FilterUse adding(Shape out) {
    FilterUse use(out);
    use.accumulate = true;
    return use;
  }

  Shape image;
  const Job* job = nullptr;
  bool accumulate = false;
  bool within_one_count = false;  ///< That is all the accuracy that an integer output needs.
  const Specialized* specialized = nullptr;

  /// The fill, or 0 if the border has none.
  [[nodiscard]] double fill() const {
    return job != nullptr && job->border == Border::constant ? job->fill : 0;
  }
  /// Whether the samples and the fill are all values of uint8.
  [[nodiscard]] bool has_bytes() const;
  /// Whether `abi::sums_whole` can sum them under these taps, which are on the host and have that
  /// `weight_of`.
  [[nodiscard]] bool has_whole_sums(const ConstView& taps, double weight) const;
  /// Whether a kernel can round its sums and store them as the output's integers. `weight` is the sum of the
  /// taps' magnitudes.
  [[nodiscard]] bool can_store_integers(double weight) const;

  /// All but the facts that depend on the values of the taps.
  [[nodiscard]] schedules::FilterKnobs::Facts facts(Shape taps) const;

  /// One that stores the output's integers, if it can; else one whose output has the type of the `sums`.
  template <class Entry>
  [[nodiscard]] Entry choose(const Call& call, std::span<const Entry> table, DType sums,
                             schedules::FilterKnobs::Facts facts, double weight) const {
    const auto own = [&](DType dtype) {
      return specialized != nullptr && specialized->general.dtype == dtype ? specialized : nullptr;
    };
    facts.integer_output = can_store_integers(weight);
    if (facts.integer_output) {
      if (own(job->out.dtype) != nullptr && specialized->as<Entry>().knobs.can_take(facts))
        return specialized->as<Entry>();
      // A kernel that was specialized for sums comes before a shipped one for integers.
      const Entry* const variant = own(sums) == nullptr ? call.find(table, job->out.dtype, facts) : nullptr;
      if (variant != nullptr) return *variant;
    }
    facts.integer_output = false;
    return call.choose(table, sums, facts, own(sums));
  }
};

/// Whether `abi::sums_whole` can take the sums of bytes under whole taps of this weight.
constexpr bool fits_whole_sums(double weight) { return weight * 255 <= 32767; }

/// The type in which a variant takes its taps.
constexpr DType tap_type(abi::Sums kind, DType sums) {
  return kind == abi::sums_whole ? DType::int16 : kind == abi::sums_fixed_point ? DType::uint16 : sums;
}

}  // namespace halokit
