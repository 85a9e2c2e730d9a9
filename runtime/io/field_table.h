#pragma once

#include <string_view>
#include <vector>

#include "core/names.h"
#include "halokit/piv.h"

namespace halokit::io {

/// What a file may hold besides x, y, u, v, quality and status.
enum class FieldExtra { uncertainty, correlation, raw, vorticity, divergence, strain };

}  // namespace halokit::io

template <>
inline constexpr auto halokit::names_of<halokit::io::FieldExtra> =
    halokit::name_list("uncertainty", "correlation", "raw", "vorticity", "divergence", "strain");

namespace halokit::io {

/// A field as named columns, with a value for each vector.
struct FieldTable {
  /// The first columns are x, y, u, v and quality. In a file, the statuses follow them.
  static constexpr std::size_t leading = 5;

  struct Column {
    std::string_view name;
    std::vector<float> values;
  };

  explicit FieldTable(const PivField& field, const std::vector<FieldExtra>& extras = {});

  Shape grid;
  std::vector<Column> columns;
  std::vector<PivStatus> statuses;
};

}  // namespace halokit::io
