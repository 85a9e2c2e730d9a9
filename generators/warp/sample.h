#pragma once

#include <array>
#include <vector>

#include "generators/common/abi.h"
#include "generators/common/numbers.h"
#include "generators/warp/warp.h"

/// out(x, y) = the sum, over the window of `taps` along each axis at position(x, y), of weight * sample.
///
/// Positions come from a matrix or from maps, and any border is folded into each tap's index. A slice of the
/// output is an item of a batch of images, or a plane of one volume.
namespace halokit::algorithms {

struct SourceAxis {
  Halide::Expr extent;
  Halide::Expr stride;
};

/// Images or a volume with any strides, in one run of memory.
struct SampledSource {
  Halide::Func samples;
  Halide::Expr count;
  Halide::Expr origin;           ///< The place of the first sample.
  std::vector<SourceAxis> axes;  ///< x and y, and z for a volume.
  Halide::Expr channel_stride;
  Halide::Expr slice_stride;
  Halide::Expr border;  ///< An `abi::BorderCode`.
  Halide::Func fills;   ///< For each channel.
};

struct Positions {
  Halide::Expr kind;      ///< An `abi::PositionKind`.
  Halide::Func matrices;  ///< (entry, slice): three rows, which take (x, y, 1) to x, y, and z or w.
  std::array<Halide::Func, 3> maps32, maps64;  ///< (x, y, slice), for each axis.
  Halide::Expr width;                          ///< Of the maps.
};

/// The first tap is at floor(position + half) + lead. What is left of the sum is the fraction t.
struct Interpolant {
  int taps;
  Halide::Expr half;
  Halide::Expr lead;
  Halide::Func polynomials;  ///< (power, tap): each weight, as a polynomial in t. Two taps are linear.
};

struct SampleStages {
  Halide::Var x{"x"}, y{"y"}, channel{"channel"}, slice{"slice"}, tap{"tap"}, row{"row"}, plane{"plane"};
  std::vector<Halide::Expr> kinds{};  ///< The tests that tell the kinds of position apart.
  Halide::Expr is_periodic{};
  Halide::Func place{"place"};      ///< For each axis: the first tap; and then for each, the fraction.
  Halide::Func offsets{"offsets"};  ///< (x, y, slice, tap): along each axis, in samples.
  Halide::Func weights{"weights"};  ///< Likewise. It is not defined for fewer than three taps.
  Halide::Func window{"window"};    ///< (x, y, slice, tap, row, plane, channel)
  Halide::RDom lines{};             ///< The rows and planes of a window.
  Halide::Func blend{"blend"};      ///< (x, y, channel, slice), as are the next.
  Halide::Func value{"value"};
  Halide::Func output{"sampled"};
};

class Sampler {
 public:
  /// With `packed` over 1, a pixel has that many adjacent bytes and is read as one word. The source is then
  /// at least two pixels wide, and its rows have adjacent samples.
  Sampler(SampledSource source, const Positions& positions, Interpolant interpolant, int packed)
      : source_(std::move(source)),
        interpolant_(std::move(interpolant)),
        packed_(packed),
        type_(source_.samples.type()),
        real_(blend_type(type_)),
        rank_(static_cast<int>(source_.axes.size())) {
    place_windows(positions);
    fold_taps();
    gather();
    blend();
  }

  SampleStages stages;

 private:
  using Expr = Halide::Expr;

  /// Positions are limited to this, so that no sum of indices overflows.
  static constexpr int far = (1 << 30) + 64;
  /// As the first tap along x, it marks an output that is the fill.
  static constexpr int nowhere = -far - (1 << 20);

  /// A branch, which a schedule can give a loop of its own.
  [[nodiscard]] Expr for_kind(const std::vector<Expr>& alternatives) const {
    Expr chosen = alternatives.back();
    for (std::size_t kind = stages.kinds.size(); kind-- > 0;)
      chosen = select(stages.kinds[kind], alternatives[kind], chosen);
    return chosen;
  }

  /// The fields of `place`.
  [[nodiscard]] std::vector<Expr> split_up(const std::vector<Expr>& position, Expr is_somewhere) const {
    std::vector<Expr> fields(2 * position.size());
    for (int axis = 0; axis < rank_; ++axis) {
      const Halide::Type type = position[axis].type();
      const Expr limit = Halide::cast(type, far - 64);
      const Expr moved = clamp(position[axis] + Halide::cast(type, interpolant_.half), -limit, limit);
      const Expr first = Halide::cast<int>(floor(moved)) + interpolant_.lead;
      fields[axis] = first;
      fields[rank_ + axis] = Halide::cast(real_, strict_float(moved - floor(moved)));
      is_somewhere = is_somewhere && (source_.border != abi::border_constant ||
                                      (first > -interpolant_.taps && first < source_.axes[axis].extent));
    }
    fields[0] = select(is_somewhere, fields[0], nowhere);
    if (interpolant_.taps == 1) fields.resize(rank_);
    return fields;
  }

  void place_windows(const Positions& positions) {
    const Halide::Var &x = stages.x, &y = stages.y, &slice = stages.slice;
    std::vector<std::vector<Expr>> alternatives;
    const auto add = [&](abi::PositionKind kind, std::vector<Expr> position, const Expr& is_somewhere) {
      position.resize(rank_);
      stages.kinds.push_back(positions.kind == kind);
      alternatives.push_back(split_up(position, is_somewhere));
    };

    std::vector<Expr> mapped;
    for (const int first : {0, 3, 6}) {
      const auto entry = [&](int column) { return positions.matrices(first + column, slice); };
      mapped.push_back(entry(0) * Halide::cast<double>(x) + (entry(1) * Halide::cast<double>(y) + entry(2)));
    }
    add(abi::positions_affine, mapped, Halide::cast<bool>(1));
    if (rank_ == 2) {
      const Expr horizon(abi::least_depth), scale = 1 / max(mapped[2], horizon);
      add(abi::positions_perspective, {mapped[0] * scale, mapped[1] * scale}, mapped[2] > horizon);
    }
    for (const auto& [kind, maps] :
         {std::pair(abi::positions_float32, positions.maps32), {abi::positions_float64, positions.maps64}}) {
      std::vector<Expr> given(rank_);
      Expr is_finite = Halide::cast<bool>(1);
      for (int axis = 0; axis < rank_; ++axis) {
        // `likely` gives whole vectors a loop of their own, with plain loads.
        const Expr value = maps.at(axis)(clamp(Halide::likely(x), 0, positions.width - 1), y, slice);
        is_finite = is_finite && has_finite_bits(value);
        given[axis] = real_.bits() == 64 ? Halide::cast(real_, value) : value;
      }
      add(kind, given, is_finite);
    }
    stages.kinds.pop_back();

    std::vector<Expr> fields;
    for (std::size_t field = 0; field < alternatives.front().size(); ++field) {
      std::vector<Expr> choices;
      choices.reserve(alternatives.size());
      for (const std::vector<Expr>& alternative : alternatives) choices.push_back(alternative[field]);
      fields.push_back(for_kind(choices));
    }
    stages.place(x, y, slice) = Halide::Tuple(fields);
  }

  [[nodiscard]] Expr field(int index) const { return stages.place(stages.x, stages.y, stages.slice)[index]; }

  /// The index that a border which repeats puts at a tap. Unlike `fold`, it needs no division of integers,
  /// which no CPU does in vectors.
  [[nodiscard]] Expr repeated(const Expr& first, const Expr& extent) const {
    const Expr border = source_.border;
    const Expr turn = 2 * extent - select(border == abi::border_mirror, 2, 1);
    const Expr period = max(
        select(border == abi::border_wrap, extent, turn + select(border == abi::border_reflect, 1, 0)), 1);
    const Expr periods = floor((Halide::cast<double>(first) + 0.5F) * (1 / Halide::cast<double>(period)));
    const Expr length = Halide::cast<std::uint32_t>(period);
    Expr phase = Halide::cast<std::uint32_t>(first) + Halide::cast<std::uint32_t>(stages.tap) -
                 Halide::cast<std::uint32_t>(Halide::cast<int>(periods)) * length;
    // A window may be several periods long. An unsigned difference is the less only if it did not wrap.
    for (int laps = interpolant_.taps / 2; laps > 0; --laps) phase = min(phase, phase - length);
    return min(Halide::cast<int>(phase), turn - Halide::cast<int>(phase));
  }

  void fold_taps() {
    stages.is_periodic = source_.border >= abi::border_reflect;
    std::vector<Expr> offsets(rank_);
    for (int axis = 0; axis < rank_; ++axis) {
      const auto& [extent, stride] = source_.axes[axis];
      const Expr index = clamp(
          select(stages.is_periodic, repeated(field(axis), extent), field(axis) + stages.tap), 0, extent - 1);
      offsets[axis] = axis == 0 && packed_ > 1 ? min(index * packed_, last_word()) : index * stride;
    }
    stages.offsets(stages.x, stages.y, stages.slice, stages.tap) = Halide::Tuple(offsets);
  }

  /// That of three bytes would reach past its row, so it starts one byte early.
  [[nodiscard]] Expr last_word() const { return source_.axes[0].extent * packed_ - 4; }

  [[nodiscard]] Expr offset(int axis, const Expr& tap) const {
    return stages.offsets(stages.x, stages.y, stages.slice, tap)[axis];
  }

  void gather() {
    const Expr start = source_.origin + stages.slice * source_.slice_stride +
                       (packed_ > 1 ? 0 : stages.channel * source_.channel_stride);
    const Expr place = unsafe_promise_clamped(
        start + offset(0, stages.tap) + offset(1, stages.row) + (rank_ == 3 ? offset(2, stages.plane) : 0), 0,
        source_.count - (packed_ > 1 ? 4 : 1));
    const auto at = [&](int step) { return source_.samples(place + step); };
    stages.window(stages.x, stages.y, stages.slice, stages.tap, stages.row, stages.plane, stages.channel) =
        packed_ > 1 ? Halide::concat_bits({at(0), at(1), at(2), at(3)}) : at(0);
  }

  /// The sample at a tap, whether or not the fill stands there. Integers may be wider than their type.
  [[nodiscard]] Expr sample(int tap, const Expr& row, const Expr& plane) const {
    Expr word = stages.window(stages.x, stages.y, stages.slice, tap, row, plane,
                              packed_ > 1 ? 0 : Expr(stages.channel));
    if (packed_ == 1) return word;
    if (packed_ == 3) word = word >> select(offset(0, tap) == last_word(), Expr(8U), Expr(0U));
    return Halide::cast<int>(word >> Halide::cast<std::uint32_t>(8 * stages.channel) & 0xff);
  }

  [[nodiscard]] Expr is_filled(int axis, const Expr& tap) const {
    const Expr last = select(source_.border == abi::border_constant,
                             Halide::cast<std::uint32_t>(source_.axes[axis].extent - 1), Expr(~0U));
    return Halide::cast<std::uint32_t>(field(axis) + tap) > last;
  }

  void define_weights() {
    std::vector<Expr> weights;
    for (int axis = 0; axis < rank_; ++axis) {
      Expr weight = interpolant_.polynomials(interpolant_.taps - 1, stages.tap);
      for (int power = interpolant_.taps - 2; power >= 0; --power)
        weight = weight * field(rank_ + axis) + interpolant_.polynomials(power, stages.tap);
      weights.push_back(weight);
    }
    stages.weights(stages.x, stages.y, stages.slice, stages.tap) = Halide::Tuple(weights);
  }

  [[nodiscard]] Expr weight(int axis, const Expr& tap) const {
    const Expr fraction = field(rank_ + axis);
    if (interpolant_.taps == 2) return select(tap == 0, 1 - fraction, fraction);
    return stages.weights(stages.x, stages.y, stages.slice, tap)[axis];
  }

  void blend() {
    const std::vector<Halide::Var> here{stages.x, stages.y, stages.channel, stages.slice};
    const int taps = interpolant_.taps;
    const Expr fill = source_.fills(stages.channel);
    Expr blended;
    if (taps == 1) {
      blended = sample(0, 0, 0);
    } else {
      if (taps > 2) define_weights();
      const Halide::RDom& lines = stages.lines = Halide::RDom(0, taps, 0, rank_ == 3 ? taps : 1, "line");
      Expr line_is_filled = is_filled(1, lines.x), line_weight = weight(1, lines.x), line;
      if (rank_ == 3) {
        line_is_filled = line_is_filled || is_filled(2, lines.y);
        line_weight *= weight(2, lines.y);
      }
      for (int tap = 0; tap < taps; ++tap) {
        const Expr term =
            weight(0, tap) * select(line_is_filled || is_filled(0, tap), Halide::cast(real_, fill),
                                    Halide::cast(real_, sample(tap, lines.x, lines.y)));
        line = tap == 0 ? term : line + term;
      }
      stages.blend(here) = Halide::cast(real_, 0);
      stages.blend(here) += line_weight * line;
      blended = stages.blend(here);
    }
    const Expr chosen = select(field(0) == nowhere, Halide::cast(blended.type(), fill), blended);
    stages.value(here) = sample_of_blend(type_, chosen, true);
    stages.output(here) = stages.value(here);
  }

  SampledSource source_;
  Interpolant interpolant_;
  int packed_;
  Halide::Type type_, real_;
  int rank_;
};

}  // namespace halokit::algorithms
