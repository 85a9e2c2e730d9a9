#pragma once

#include <functional>

#include "generators/warp/positions.h"
#include "generators/warp/warp.h"

/// out(x, y) = the sum, over the window of `taps` along each axis at the output's place, of weight * sample.
///
/// In general the border is folded into the index of each tap. But most windows lie whole in the image, or
/// in a copy of it that the border makes, and then one address finds all their taps. So a row is cut into
/// runs, and each takes the cheapest way that serves all its windows.
namespace halokit::algorithms {

struct SourceAxis {
  Halide::Expr extent;
  Halide::Expr stride;
};

/// Images or a volume with any strides, in one stretch of memory.
struct SampledSource {
  Halide::Func samples;
  Halide::Expr count;
  Halide::Expr origin;           ///< The place of the first sample.
  std::vector<SourceAxis> axes;  ///< x and y, and z for a volume.
  Halide::Expr channel_stride;
  Halide::Expr slice_stride;
  Halide::Expr border;  ///< An `abi::BorderCode`.
  Halide::Func fills;   ///< For each channel.
  /// Over 1, a pixel has that many adjacent samples. So have rows, which have at least two pixels.
  int packed;
  /// Over 1, a row of a whole window is adjacent samples, and so many of them are read as one word.
  int word_samples;
};

struct Weights {
  int taps;
  Halide::Expr used_taps;  ///< Any that follow have a weight of 0.
  Halide::Func
      polynomials;  ///< (power, tap): each weight, as a polynomial in the fraction. Two taps are linear.
};

/// One way to sum the windows of a run. Its stages are indexed (x, run, y, slice), and then by what is noted.
struct WindowSum {
  Halide::Func weights;  ///< (tap): along each axis. It is defined for more than two taps.
  Halide::Func window;   ///< (tap or word, row, plane, channel)
  Halide::RDom lines;    ///< The rows and planes of a window.
  Halide::Func sum;      ///< (channel). It is defined for more than one tap.
  Halide::Func value;    ///< (channel)
};

struct SampleStages {
  Halide::Var x{"x"}, run{"run"}, y{"y"}, slice{"slice"}, channel{"channel"}, tap{"tap"}, row{"row"},
      plane{"plane"};
  std::vector<Halide::Expr> kinds{};  ///< As in `Places`.
  Halide::Expr is_periodic{};
  Halide::Func place{"place"};      ///< The fields of `Places`.
  Halide::Func offsets{"offsets"};  ///< (tap): along each axis, in samples.
  WindowSum folded{};
  WindowSum whole{};
  // The next three are defined only for runs of several outputs.
  Halide::Func strays{"strays"};  ///< (run, y, slice): 1 if the border repeats, and some window needs it.
  Halide::Func start{"start"};  ///< A window's `Coverage`, and if it is whole its address and its fractions.
  Halide::Func coverage{"coverage"};  ///< (run, y, slice): the highest.
  Halide::Func chosen{"chosen"};      ///< (channel)
  Halide::Func output{"sampled"};     ///< (x, y, channel, slice)

  [[nodiscard]] std::vector<Halide::Expr> here(const std::vector<Halide::Expr>& more = {}) const {
    std::vector<Halide::Expr> args{x, run, y, slice};
    args.insert(args.end(), more.begin(), more.end());
    return args;
  }
};

class Sampler {
 public:
  /// A run of one output is folded at little cost to others, so it looks for no copies of the image.
  Sampler(SampledSource source, const Positions& positions, Weights weights, int run_length)
      : source_(std::move(source)),
        weights_(std::move(weights)),
        type_(source_.samples.type()),
        real_(blend_type(type_)),
        rank_(static_cast<int>(source_.axes.size())) {
    Places places =
        places_at(positions, rank_, real_, stages.run, run_length, stages.x, stages.y, stages.slice);
    stages.kinds = places.kinds;
    stages.is_periodic = source_.border >= abi::border_reflect;
    if (weights_.taps == 1) places.fields.resize(rank_);
    stages.place(stages.here()) = Halide::Tuple(places.fields);
    sum_folded_windows();
    const std::vector<Expr> here = stages.here({stages.channel});
    if (run_length == 1) {
      const Start start = start_of_window(false);
      sum_whole_windows(start, Halide::cast<bool>(0));
      stages.chosen(here) = select(start.is_whole, stages.whole.value(here), stages.folded.value(here));
    } else {
      const Expr coverage = sum_whole_runs(run_length);
      const Expr whole = stages.whole.value(here);
      stages.chosen(here) =
          select(coverage == covers_whole, whole, coverage == covers_part, stages.folded.value(here),
                 Halide::cast(whole.type(), source_.fills(stages.channel)));
    }
    const Expr chosen =
        stages.chosen(stages.x % run_length, stages.x / run_length, stages.y, stages.slice, stages.channel);
    stages.output(stages.x, stages.y, stages.channel, stages.slice) =
        run_length > 1 ? sample_in_lanes(type_, chosen, weights_.taps > 2)
                       : sample_of_blend(type_, chosen, true);
  }

  SampleStages stages;

 private:
  using Expr = Halide::Expr;

  /// How a window lies on the image.
  enum Coverage { covers_nothing, covers_whole, covers_part };

  /// Of a window that may be whole.
  struct Start {
    Expr is_whole;
    Expr address;
    std::vector<Expr> fractions;
  };

  /// How one way finds the taps of a window.
  struct Taps {
    std::function<Expr(int axis)> fraction;
    std::function<Expr(const std::array<Expr, 3>& tap)> address;
    std::function<Expr(const std::array<Expr, 3>& tap)> is_filled;
    std::function<Expr(int tap)> dropped_bits;  ///< Of a packed word, before the pixel.
    Expr is_nothing;
    int word_samples = 1;
  };

  static Expr as_unsigned(const Expr& value) { return Halide::cast<std::uint32_t>(value); }

  /// Whether an index is from 0 to `last`, which is not negative.
  static Expr is_up_to(const Expr& index, const Expr& last) {
    return as_unsigned(index) <= as_unsigned(last);
  }

  /// Unsigned, so that Halide knows no bounds that it would enforce again on each lane.
  [[nodiscard]] Expr offset_of(const Expr& index, int axis) const {
    return Halide::cast<int>(as_unsigned(index) * as_unsigned(stride(axis)));
  }
  [[nodiscard]] Expr stride(int axis) const {
    return axis == 0 && source_.packed * source_.word_samples > 1 ? source_.packed
                                                                  : source_.axes[axis].stride;
  }
  /// Whether a pixel that is read on its own is one word; and whether that has a byte to spare.
  [[nodiscard]] bool has_pixel_words() const { return source_.packed > 1 && type_.bits() == 8; }
  [[nodiscard]] bool pads_pixels() const { return has_pixel_words() && source_.packed == 3; }
  /// Those that the last word of a whole window's row reaches into.
  [[nodiscard]] int pixels_past_window() const {
    const int word = source_.word_samples, spare = (word - weights_.taps * source_.packed % word) % word;
    return word == 1 && pads_pixels() ? 1 : (spare + source_.packed - 1) / source_.packed;
  }
  [[nodiscard]] Expr extent(int axis) const { return source_.axes[axis].extent; }
  [[nodiscard]] Expr field(int index) const {
    const Halide::FuncRef place = stages.place(stages.here());
    return place[index];
  }

  /// Whether the output is the fill: it has no position, or its window lies outside a constant border.
  [[nodiscard]] Expr is_nothing() const {
    const Expr is_constant = source_.border == abi::border_constant;
    const int before = weights_.taps - 1;
    // Under another border, these limits leave out only `nowhere`.
    const Expr lowest = select(is_constant, -before, nowhere + 1);
    Expr is_something = Halide::cast<bool>(1);
    for (int axis = 0; axis < rank_; ++axis) {
      const Expr span = select(is_constant, as_unsigned(extent(axis) - 1 + before), Expr(~0U - 1));
      is_something = is_something && is_up_to(as_unsigned(field(axis)) - as_unsigned(lowest), span);
    }
    return !is_something;
  }

  // A border that repeats has a period. Within that, an index and `turn` less the index are the same sample.
  [[nodiscard]] Expr turn(int axis) const {
    return 2 * extent(axis) - select(source_.border == abi::border_mirror, 2, 1);
  }
  [[nodiscard]] Expr period(int axis) const {
    return max(select(source_.border == abi::border_wrap, extent(axis),
                      turn(axis) + select(source_.border == abi::border_reflect, 1, 0)),
               1);
  }
  /// Of the first tap. Unlike `fold`, it needs no division of integers, which no CPU does in vectors.
  [[nodiscard]] Expr phase(int axis) const {
    const Expr periods =
        floor((Halide::cast<double>(field(axis)) + 0.5F) * (1 / Halide::cast<double>(period(axis))));
    return as_unsigned(field(axis) - Halide::cast<int>(periods) * period(axis));
  }

  void sum_folded_windows() {
    // The word of the last three bytes would reach past its row, so it starts one byte early.
    const Expr last_word = extent(0) * source_.packed - 4;
    std::vector<Expr> offsets(rank_);
    for (int axis = 0; axis < rank_; ++axis) {
      // A window may be several periods long. An unsigned difference is the less only if it did not wrap.
      Expr own = phase(axis) + as_unsigned(stages.tap);
      for (int laps = weights_.taps / 2; laps > 0; --laps) own = min(own, own - as_unsigned(period(axis)));
      const Expr repeated = min(Halide::cast<int>(own), turn(axis) - Halide::cast<int>(own));
      const Expr index =
          clamp(select(stages.is_periodic, repeated, field(axis) + stages.tap), 0, extent(axis) - 1);
      offsets[axis] = offset_of(index, axis);
      if (axis == 0 && pads_pixels())
        offsets[0] =
            Halide::cast<int>(as_unsigned(offsets[0]) - select(index == extent(0) - 1, Expr(1U), Expr(0U)));
    }
    stages.offsets(stages.here({stages.tap})) = Halide::Tuple(offsets);

    const auto offset = [&](int axis, const Expr& tap) -> Expr {
      return stages.offsets(stages.here({tap}))[axis];
    };
    const auto address = [&](const std::array<Expr, 3>& tap) {
      return offset(0, tap[0]) + offset(1, tap[1]) + (rank_ == 3 ? offset(2, tap[2]) : 0);
    };
    const auto is_filled = [&](const std::array<Expr, 3>& tap) {
      Expr is_inside = Halide::cast<bool>(1);
      for (int axis = rank_ - 1; axis >= 0; --axis)
        is_inside =
            is_inside && is_up_to(field(axis) + tap.at(axis),
                                  select(source_.border == abi::border_constant, extent(axis) - 1, -1));
      return !is_inside;
    };
    const auto dropped_bits = [&](int tap) {
      // A test of `offsets` would keep Halide from skipping this way.
      return pads_pixels() ? as_unsigned(8 * max(offset(0, tap) - (last_word - 1), 0)) : Expr(0U);
    };
    stages.folded = sum_windows("folded", {[&](int axis) { return field(rank_ + axis); }, address, is_filled,
                                           dropped_bits, is_nothing()});
  }

  /// With `in_copies`, a window may also be whole in a copy that a periodic border makes.
  [[nodiscard]] Start start_of_window(bool in_copies) const {
    Start start{Halide::cast<bool>(1), 0, {}};
    for (int axis = 0; axis < rank_; ++axis) {
      // In a mirrored copy the taps run backwards, and the weights are symmetric.
      const Expr own = Halide::cast<int>(phase(axis));
      const Expr is_mirrored = in_copies ? own >= extent(axis) : Halide::cast<bool>(0);
      const Expr first =
          in_copies ? select(is_mirrored, turn(axis) - own - (weights_.used_taps - 1), own) : field(axis);
      const Expr last = extent(axis) - weights_.taps - (axis == 0 ? pixels_past_window() : 0);
      start.is_whole = start.is_whole && first >= 0 && first <= last;
      start.address += offset_of(first, axis);
      if (weights_.taps > 1)
        start.fractions.push_back(select(is_mirrored, 1 - field(rank_ + axis), field(rank_ + axis)));
    }
    return start;
  }

  void sum_whole_windows(const Start& start, const Expr& is_fill) {
    const auto at = [&](const std::array<Expr, 3>& tap) {
      return start.address +
             (tap[0] * stride(0) + tap[1] * stride(1) + (rank_ == 3 ? tap[2] * stride(2) : 0));
    };
    stages.whole =
        sum_windows("whole", {[&](int axis) { return start.fractions[axis]; }, at,
                              [](const auto& /*tap*/) { return Halide::cast<bool>(0); },
                              [](int /*tap*/) { return Expr(0U); }, is_fill, source_.word_samples});
  }

  /// Sums the windows of a run as if all were whole, and returns its `Coverage`.
  Expr sum_whole_runs(int run_length) {
    const auto fields_of = [&](const Start& found) {
      std::vector<Expr> fields{
          select(is_nothing(), covers_nothing, found.is_whole, covers_whole, covers_part),
          select(found.is_whole, found.address, 0)};
      fields.insert(fields.end(), found.fractions.begin(), found.fractions.end());
      return fields;
    };
    const Start inside = start_of_window(false);
    stages.start(stages.here()) = Halide::Tuple(fields_of(inside));

    // Looking for a copy costs as much as the sum, so only a run that leaves the image does.
    Halide::Func is_outside("is_outside"), in_copies("in_copies");
    is_outside(stages.here()) = select(inside.is_whole, 0, 1);
    in_copies(stages.here()) = Halide::Tuple(fields_of(start_of_window(true)));
    const auto at = [&](const Expr& x) { return std::vector<Expr>{x, stages.run, stages.y, stages.slice}; };
    Halide::RDom tested(0, run_length, "tested"), strayed(0, run_length, "strayed");
    tested.where(stages.is_periodic);
    Halide::FuncRef strays = stages.strays(stages.run, stages.y, stages.slice);
    strays = 0;
    strays = max(strays, is_outside(at(tested)));
    strayed.where(strays > 0);
    stages.start(at(strayed)) = Halide::Tuple(in_copies(at(strayed)));

    const std::vector<Expr> kept = Halide::Tuple(stages.start(stages.here())).as_vector();
    sum_whole_windows({{}, kept[1], {kept.begin() + 2, kept.end()}}, kept[0] == covers_nothing);

    const Halide::RDom each(0, run_length, "each");
    Halide::FuncRef coverage = stages.coverage(stages.run, stages.y, stages.slice);
    coverage = int{covers_nothing};
    coverage = max(coverage, stages.start(at(each))[0]);
    return coverage;
  }

  [[nodiscard]] WindowSum sum_windows(const std::string& name, const Taps& taps) const {
    WindowSum way{Halide::Func(name + "_weights"),
                  Halide::Func(name + "_window"),
                  {},
                  Halide::Func(name + "_sum"),
                  Halide::Func(name)};
    const bool has_channels_in_words = taps.word_samples > 1 ? source_.packed > 1 : has_pixel_words();
    const int word_samples = taps.word_samples == 1 && has_pixel_words() ? 4 : taps.word_samples;
    const Expr in_slice = taps.word_samples > 1
                              ? taps.address({0, stages.row, stages.plane}) + stages.tap * word_samples
                              : taps.address({stages.tap, stages.row, stages.plane});
    const Expr place = unsafe_promise_clamped(
        in_slice +
            (source_.origin + stages.slice * source_.slice_stride + stages.channel * source_.channel_stride),
        0, source_.count - word_samples);
    std::vector<Expr> parts(word_samples);
    for (int step = 0; step < word_samples; ++step) parts[step] = source_.samples(place + step);
    way.window(stages.here({stages.tap, stages.row, stages.plane, stages.channel})) =
        word_samples > 1 ? Halide::concat_bits(parts) : parts.front();
    const auto sample = [&](int tap, const Expr& row, const Expr& plane) {
      const auto word = [&](const Expr& index) -> Expr {
        return way.window(stages.here({index, row, plane, has_channels_in_words ? 0 : Expr(stages.channel)}));
      };
      if (taps.word_samples > 1) {
        const Expr in_row = tap * source_.packed + (has_channels_in_words ? Expr(stages.channel) : 0);
        return tap_of_word(word(in_row / word_samples), type_, in_row % word_samples);
      }
      if (!has_channels_in_words) return word(tap);
      return Halide::cast<int>(word(tap) >> taps.dropped_bits(tap) >> as_unsigned(8 * stages.channel) & 0xff);
    };

    const Expr fill = source_.fills(stages.channel);
    const std::vector<Expr> own = stages.here({stages.channel});
    if (weights_.taps > 1) {
      const auto weight = weights_of(taps, way);
      const Halide::RDom& lines = way.lines =
          Halide::RDom(0, weights_.taps, 0, rank_ == 3 ? weights_.taps : 1, "line");
      Expr line;
      for (int tap = 0; tap < weights_.taps; ++tap) {
        const Expr term =
            weight(0, tap) * select(taps.is_filled({tap, lines.x, lines.y}), Halide::cast(real_, fill),
                                    Halide::cast(real_, sample(tap, lines.x, lines.y)));
        line = tap == 0 ? term : line + term;
      }
      way.sum(own) = Halide::cast(real_, 0);
      way.sum(own) += (rank_ == 3 ? weight(1, lines.x) * weight(2, lines.y) : weight(1, lines.x)) * line;
    }
    const Expr blended = weights_.taps > 1 ? Expr(way.sum(own)) : sample(0, 0, 0);
    way.value(own) = select(taps.is_nothing, Halide::cast(blended.type(), fill), blended);
    return way;
  }

  /// The weight of a tap along an axis.
  [[nodiscard]] std::function<Expr(int, Expr)> weights_of(const Taps& taps, WindowSum& way) const {
    if (weights_.taps == 2)
      return [&](int axis, const Expr& tap) {
        return select(tap == 0, 1 - taps.fraction(axis), taps.fraction(axis));
      };
    std::vector<Expr> weights;
    for (int axis = 0; axis < rank_; ++axis) {
      Expr weight = weights_.polynomials(weights_.taps - 1, stages.tap);
      for (int power = weights_.taps - 2; power >= 0; --power)
        weight = weight * taps.fraction(axis) + weights_.polynomials(power, stages.tap);
      weights.push_back(weight);
    }
    way.weights(stages.here({stages.tap})) = Halide::Tuple(weights);
    return [&](int axis, const Expr& tap) -> Expr { return way.weights(stages.here({tap}))[axis]; };
  }

  SampledSource source_;
  Weights weights_;
  Halide::Type type_, real_;
  int rank_;
};

}  // namespace halokit::algorithms
