#pragma once

#include <memory>
#include <optional>
#include <span>

#include "ops/match/centred.h"
#include "ops/match/peak.h"
#include "ops/match/products.h"
#include "score_variants.h"

namespace halokit {

using abi::StripSummary;

struct Search {
  Shape positions;
  DType image;
  MatchMethod method = MatchMethod::automatic;
  /// All positions at once, for one image after another, with a summary for each pattern. Otherwise they come
  /// in chunks, and only the first pattern is summarised, strip by strip.
  bool tracking = false;
};

/// Turns chunks of an image into the score maps of a group of patterns. It holds all the memory for that.
class Scorer {
 public:
  /// In float32, unless the image is float64 or there is a mask. The group outlives this.
  Scorer(const Call& call, const PatternGroup& group, const Search& search);

  /// The time that the cost model expects for all the positions.
  static double seconds(const Call& call, const PatternGroup& group, const Search& search);

  /// The most positions that one run takes.
  [[nodiscard]] Shape chunk() const { return chunk_; }

  /// Takes the image for these positions, whose first window is at (left, top). Returns false if it needs a
  /// `more_precise` scorer, as only one with a mask can.
  bool load(const Call& call, const ConstView& image, std::int64_t left, std::int64_t top, Shape positions);

  /// Fills the maps, and `summary_count` summaries in memory that the call's device can write.
  void score(const Call& call, Shape positions, void* summaries) const;
  [[nodiscard]] std::int64_t summary_count(Shape positions) const;

  /// Whether the squares of the image are too large or too small for float64, so that it must be `Rescaled`.
  [[nodiscard]] bool needs_rescaling(std::span<const StripSummary> summaries) const;

  /// Whether the scores behind these summaries meet the error bound of `match`.
  [[nodiscard]] bool is_precise(std::span<const StripSummary> summaries) const;

  /// The next scorer to try if they do not: in float64, and then without transforms.
  Scorer& more_precise(const Call& call);

  [[nodiscard]] ConstView map(std::int64_t member, Shape positions) const;
  [[nodiscard]] const Products::Traits& traits() const { return products_->traits(); }

  /// Adds this scorer's method, and its work on that many positions, to the report.
  void describe_work(Shape positions, Report& report) const;

 private:
  Scorer(const Call& call, const PatternGroup& group, const Search& search, DType dtype,
         std::optional<Shape> chunk);

  // These two take some rows of the positions, from `top` on.
  void sum_windows(const Call& call, std::int64_t top, Shape positions) const;
  void normalise(const Call& call, std::int64_t top, Shape positions, void* summaries) const;

  [[nodiscard]] View window_sums() const;
  [[nodiscard]] std::int64_t strip_rows(std::int64_t rows) const;

  const PatternGroup& group_;
  Search search_;
  DType dtype_;
  Offset last_;
  double used_pixels_;
  double flat_spread_ = 0;  ///< As in `algorithms::ScoreInputs`: above the error of the window sums.
  std::unique_ptr<Products> products_;
  Shape chunk_;
  const variants::score_variant& variant_;
  Shape windows_;  ///< The positions of all the patterns together.
  CentredImage image_;
  WindowSums sums_;  ///< Of single pixels if there is a mask, whose products with them are the window sums.
  std::unique_ptr<Products> mask_products_;
  std::optional<Scratch> masked_sums_;
  Scratch terms_;
  Scratch numerators_;
  Scratch scores_;
  std::unique_ptr<Scorer> fallback_;
};

}  // namespace halokit
