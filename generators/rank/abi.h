#pragma once

namespace halokit::abi {

enum Rank { rank_minimum, rank_median, rank_maximum };

/// The samples under a median's footprint are counted in 16 bits.
constexpr int max_median_samples = 65535;

/// A word of flags has a bit for each of so many rows.
constexpr int flag_rows = 16;

/// A peak's sample is gathered with those before and after it along x, y and z.
constexpr int peak_samples = 7;

}  // namespace halokit::abi
