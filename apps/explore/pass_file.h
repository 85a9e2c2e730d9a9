#pragma once

#include <nlohmann/json.hpp>

#include "generators/pipeline/abi.h"

/// A pass of a pipeline goes to halokit-compile as JSON, which holds nothing but numbers.
namespace halokit::abi {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Value, op, wide, operands, number, index, channel)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Correlation, taps, anchor_x, anchor_y, border, extends, ranks, rank)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Image, type, channels)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Held, value, reader)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Stage, held, halo_x, halo_y, along_rows)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Pass, spacing, periodic, inputs, outputs, values, filters, results,
                                   reductions, stages, tile_width, tile_height, threads)

}  // namespace halokit::abi
