#pragma once

#include "generators/filter/columns.h"
#include "generators/filter/sum_arithmetic.h"

/// Sums over a sliding box, at a cost that hardly depends on its size. A running sum would be simpler, but
/// its subtractions drift, and never lose a NaN. Here each output is the sum of its own samples alone.
namespace halokit::algorithms {

using abi::box_chunk;

struct Box {
  Halide::Expr size;
  Halide::Expr weight;  ///< Of each sample.
};

/// chunks(u, m * step + phase, item) = the weighted sum of samples top + m * `box_chunk` onward, `box_chunk`
/// of them, of a column.
struct ChunkSums {
  Halide::Func rows{"source_rows"};  ///< (sample, row of the output): as from `Columns::place_of`.
  Halide::Func chunks{"chunk_sums"};

  ChunkSums(const Columns& columns, const Halide::Expr& top, const Halide::Expr& weight) {
    const Halide::Var u("u"), y("y"), k("k");
    rows(k, y) = columns.place_of(top + y / columns.step * box_chunk + k);
    Halide::Expr sum = weight * columns.read_or_fill(u, rows(0, y), y % columns.step);
    for (int next = 1; next < box_chunk; ++next)
      sum += weight * columns.read_or_fill(u, rows(next, y), y % columns.step);
    chunks(columns.source.with_batch({u, y})) = sum;
  }
};

/// What a run of `box_chunk` outputs reads. Samples and chunks are counted from the start of its first
/// window.
struct BoxSamples {
  Sequence head;   ///< Sample k, for k under 2 * `box_chunk`.
  Sequence tail;   ///< Sample size / `box_chunk` * `box_chunk` + k, likewise.
  Sequence chunk;  ///< The weighted sum of chunk k.
};

/// The window of output i of a run is the samples from i to the end of the first chunk, whose sum is
/// `suffix`, and then all the others, whose sum is `prefix`. Both are scans over the run. A box shorter than
/// a chunk is summed as it stands, into `suffix`.
struct BoxSum {
  /// An update of either sum, after the first.
  struct Step {
    Halide::Func sum;
    int update;
    Halide::RDom domain;  ///< x: along the run, or a group of terms; y: which terms, if there are several.
    bool reads_samples;
  };

  Halide::Func suffix, prefix;
  std::vector<Step> steps;

  /// `here` indexes the sums, and starts with i. Terms are added `group` at a time.
  BoxSum(const std::string& name, const std::vector<Halide::Var>& here, const BoxSamples& samples,
         const Box& box, int group)
      : suffix(name + "_suffix"), prefix(name + "_prefix") {
    using Halide::Expr;
    const auto at = [&](const Expr& i) {
      std::vector<Expr> place(here.begin(), here.end());
      place[0] = i;
      return place;
    };
    const auto add_step = [&](Halide::Func& sum, const Halide::RDom& domain, const Expr& i, const Expr& value,
                              bool reads_samples = true) {
      sum(at(i)) = value;
      steps.push_back({sum, sum.num_update_definitions() - 1, domain, reads_samples});
    };
    const Expr zero = Halide::cast(box.weight.type(), 0);
    const Expr is_long = box.size >= box_chunk;
    const Expr rest = box.size % box_chunk;
    const auto once_if = [](const Expr& condition) { return select(condition, 1, 0); };
    // Adds the first `count` of `terms` to the first prefix.
    const auto add_terms = [&](const Expr& count, const Sequence& term, bool reads_samples) {
      const Halide::RDom r(0, group, 0, select(is_long, (count + group - 1) / group, 0));
      const Expr k = r.y * group + r.x;
      add_step(prefix, r, 0,
               prefix(at(0)) + (group == 1 ? term(k) : select(k < count, term(min(k, count - 1)), zero)),
               reads_samples);
    };

    suffix(here) = Halide::undef(zero.type());
    prefix(here) = Halide::undef(zero.type());
    suffix(at(box_chunk)) = zero;
    prefix(at(0)) = zero;

    const Halide::RDom back(0, box_chunk, 0, once_if(is_long));
    const Expr i = box_chunk - 1 - back.x;
    add_step(suffix, back, i, suffix(at(i + 1)) + box.weight * samples.head(i));
    add_terms(
        box.size / box_chunk - 1, [&](const Expr& k) { return samples.chunk(k + 1); }, false);
    add_terms(
        rest, [&](const Expr& k) { return box.weight * samples.tail(k); }, true);
    const Halide::RDom on(0, box_chunk - 1, 0, once_if(is_long));
    add_step(prefix, on, on.x + 1, prefix(at(on.x)) + box.weight * samples.tail(rest + on.x));

    const Halide::RDom clear(0, box_chunk, 0, once_if(!is_long));
    add_step(suffix, clear, clear.x, zero, false);
    add_step(prefix, clear, clear.x, zero, false);
    const Halide::RDom each(0, box_chunk, 0, select(is_long, 0, rest));
    add_step(suffix, each, each.x, suffix(at(each.x)) + box.weight * samples.head(each.x + each.y));
  }

  [[nodiscard]] Halide::Expr operator()(const std::vector<Halide::Expr>& place) const {
    return suffix(place) + prefix(place);
  }
};

}  // namespace halokit::algorithms
