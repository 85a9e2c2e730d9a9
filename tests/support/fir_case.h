#pragma once

#include "support/places.h"

namespace halokit::test {

/// Any, and often with interleaved channels.
Layout signal_layout(Random& random);

/// Calls `take(first, count)` on blocks of random lengths, empty ones too, that make up so many samples.
void for_each_block(Random& random, std::int64_t samples,
                    const std::function<void(std::int64_t, std::int64_t)>& take);

struct FirCase {
  Grid signals;
  Grid taps;
  FirOptions options = {};
  DType dtype = DType::float32;
  DType out_dtype = DType::float32;
  Layout layout = {};
  Layout out_layout = {};

  /// Draws the types, layouts, rows of taps and options. `shape` is that of the output, without decimation.
  static FirCase random(Random& random, Shape shape, std::int64_t taps, FirMethod method);

  /// Makes the sums and the output this type.
  void sum_in(DType sums);

  /// Fails the test unless `actual` is within the error bound of the method, or of both for "".
  void require_right(const Grid& actual, std::string_view method) const;

  /// Runs one call, and requires it to be right.
  Report check(const Place& place) const;
};

}  // namespace halokit::test
