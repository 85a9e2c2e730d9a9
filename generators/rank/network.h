#pragma once

#include <Halide.h>

#include <algorithm>
#include <map>
#include <vector>

/// Sorting networks. They are built from minima and maxima, so the comparisons that no result needs drop out.
namespace halokit::algorithms {

using Keys = std::vector<Halide::Expr>;

inline Halide::Expr highest(const Keys& keys) {
  Halide::Expr result = keys.front();
  for (std::size_t i = 1; i < keys.size(); ++i) result = max(result, keys[i]);
  return result;
}

/// That of each `window` rows that follow each other.
inline Keys sliding_highest(const std::vector<Keys>& rows, int window) {
  Keys of_rows, results;
  for (const Keys& row : rows) of_rows.push_back(highest(row));
  for (auto first = of_rows.begin(); of_rows.end() - first >= window; ++first)
    results.push_back(highest({first, first + window}));
  return results;
}

/// Batcher's odd-even merge of two sorted lists of any lengths.
inline Keys merged(const Keys& a, const Keys& b) {
  if (a.empty() || b.empty()) return a.empty() ? b : a;
  if (a.size() == 1 && b.size() == 1) return {min(a[0], b[0]), max(a[0], b[0])};
  const auto every_other = [](const Keys& keys, std::size_t first) {
    Keys some;
    for (std::size_t i = first; i < keys.size(); i += 2) some.push_back(keys[i]);
    return some;
  };
  const Keys even = merged(every_other(a, 0), every_other(b, 0)),
             odd = merged(every_other(a, 1), every_other(b, 1));
  Keys all{even.front()};
  for (std::size_t i = 0; i < odd.size(); ++i) {
    if (i + 1 == even.size()) {
      all.push_back(odd[i]);
    } else {
      all.insert(all.end(), {min(odd[i], even[i + 1]), max(odd[i], even[i + 1])});
    }
  }
  if (even.size() == odd.size() + 2) all.push_back(even.back());
  return all;
}

inline Keys sorted(const Keys& keys) {
  if (keys.size() < 2) return keys;
  const auto middle = keys.begin() + std::ssize(keys) / 2;
  return merged(sorted({keys.begin(), middle}), sorted({middle, keys.end()}));
}

/// The key at `rank` in the merge of two sorted lists: the least, over all ways to take rank + 1 from their
/// fronts, of the highest that is taken.
inline Halide::Expr ranked(const Keys& a, const Keys& b, std::ptrdiff_t rank) {
  Halide::Expr least;
  for (std::ptrdiff_t from_a = std::max<std::ptrdiff_t>(rank + 1 - std::ssize(b), 0);
       from_a <= std::min(rank + 1, std::ssize(a)); ++from_a) {
    const std::ptrdiff_t from_b = rank + 1 - from_a;
    const Halide::Expr last = from_a == 0   ? b[from_b - 1]
                              : from_b == 0 ? a[from_a - 1]
                                            : max(a[from_a - 1], b[from_b - 1]);
    least = least.defined() ? min(least, last) : last;
  }
  return least;
}

/// The medians of windows that overlap (Adams, 2021). The rows that several windows share are merged once,
/// and keys too low or too high to be the median of any of them are dropped.
class SlidingMedians {
 public:
  SlidingMedians(const std::vector<Keys>& rows, int window)
      : window_(window), row_length_(std::ssize(rows[0])) {
    for (int row = 0; row < std::ssize(rows); ++row) known_[{row, row + 1}] = sorted(rows[row]);
    split(0, static_cast<int>(rows.size()) - window, {{}, 0, 0, window * row_length_ / 2});
  }

  Keys medians;

  /// The highest key of that window.
  Halide::Expr top(int first) {
    Keys tops;
    for (int row = first; row < first + window_; ++row) tops.push_back(in_order(row, row + 1).back());
    return highest(tops);
  }

 private:
  /// What is left of the rows from `first` to before `end`, and the median's rank once the others join it.
  struct Core {
    Keys keys;
    int first, end;
    std::ptrdiff_t rank;
  };

  Keys in_order(int first, int end) {
    if (first >= end) return {};
    if (const auto found = known_.find({first, end}); found != known_.end()) return found->second;
    const int middle = (first + end) / 2;
    return known_[{first, end}] = merged(in_order(first, middle), in_order(middle, end));
  }

  /// Of the windows that start at the rows from `first` to `last`.
  void split(int first, int last, Core core) {
    if (const int end = first + window_; last < end) {
      const Keys added = core.keys.empty() ? in_order(last, end)
                                           : merged(in_order(last, core.first), in_order(core.end, end));
      if (first == last) return medians.push_back(ranked(core.keys, added, core.rank));
      const Keys all = merged(core.keys, added);
      const std::ptrdiff_t too_low = std::max<std::ptrdiff_t>(core.rank - (last - first) * row_length_, 0);
      core = {{all.begin() + too_low, all.begin() + std::min(core.rank + 1, std::ssize(all))},
              last,
              end,
              core.rank - too_low};
    }
    split(first, (first + last) / 2, core);
    split((first + last) / 2 + 1, last, core);
  }

  int window_;
  std::ptrdiff_t row_length_;
  std::map<std::pair<int, int>, Keys> known_;
};

/// The median of each `window` rows that follow each other. With `has_nan`, the highest key of the type
/// stands for NaN, and is the result of every window that holds it.
inline Keys sliding_medians(const std::vector<Keys>& rows, int window, bool has_nan) {
  SlidingMedians sliding(rows, window);
  for (int first = 0; has_nan && first < std::ssize(sliding.medians); ++first) {
    const Halide::Expr top = sliding.top(first);
    sliding.medians[first] = select(top == top.type().max(), top, sliding.medians[first]);
  }
  return sliding.medians;
}

}  // namespace halokit::algorithms
