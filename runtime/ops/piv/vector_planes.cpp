#include "ops/piv/vector_planes.h"

#include "exec/convert.h"
#include "ops/piv/records.h"

namespace halokit {

static_assert(abi::status_outlier == static_cast<int>(PivStatus::outlier) &&
              abi::status_blank == static_cast<int>(PivStatus::blank) &&
              abi::status_masked == static_cast<int>(PivStatus::masked));

VectorPlanes::VectorPlanes(const PivSettings& settings, std::int64_t pairs)
    : settings_(settings),
      grid_(settings.passes.back().grid),
      pairs_(pairs),
      values_(start_of(abi::vector_fields, 0)) {}

void VectorPlanes::fetch(const Call& call, const Records& vectors, std::int64_t first) {
  const Batch& planes = vectors.planes();
  const Scratch fetched(call.on_host(), {planes.items, planes.item_stride}, DType::float32);
  download(call, dense_view(planes.data, fetched.view().shape, DType::float32, planes.memory),
           fetched.data());

  std::array<double, abi::vector_fields> factors{};
  factors.fill(1);
  factors[abi::vector_u] = factors[abi::vector_raw_u] = factors[abi::vector_uncertainty] = settings_.speed(0);
  factors[abi::vector_v] = factors[abi::vector_raw_v] = settings_.speed(1);
  const auto [rows, columns, channels] = grid_.count;
  for (std::int64_t pair = 0; pair < vectors.pairs(); ++pair) {
    for (int field = 0; field < abi::vector_fields; ++field) {
      const float* from = static_cast<const float*>(fetched.data()) +
                          (pair * abi::vector_fields + field) * planes.item_stride;
      double* to = &values_[start_of(field, first + pair)];
      const double factor = factors[field];
      for (std::int64_t row = 0; row < rows; ++row, from += planes.strides.row, to += columns) {
        for (std::int64_t column = 0; column < columns; ++column) to[column] = factor * from[column];
      }
    }
    double *x = &values_[start_of(abi::vector_x, first + pair)],
           *y = &values_[start_of(abi::vector_y, first + pair)];
    for (std::int64_t row = 0; row < rows; ++row) {
      for (std::int64_t column = 0; column < columns; ++column) {
        const Point place = settings_.place_of(grid_.x_of(column) + *x, grid_.y_of(row) + *y);
        *x++ = place.x;
        *y++ = place.y;
      }
    }
  }
}

PivField VectorPlanes::field(std::int64_t pair) const {
  PivField field{grid_.count.rows, grid_.count.columns, {}};
  field.vectors.reserve(grid_.count.samples());
  for (std::int64_t index = 0; index < grid_.count.samples(); ++index) {
    const auto at = [&](abi::VectorField which) { return values_[start_of(which, pair) + index]; };
    field.vectors.push_back(
        {at(abi::vector_x), at(abi::vector_y), at(abi::vector_u), at(abi::vector_v), at(abi::vector_quality),
         static_cast<PivStatus>(static_cast<int>(at(abi::vector_status))), at(abi::vector_uncertainty),
         at(abi::vector_correlation), at(abi::vector_raw_u), at(abi::vector_raw_v)});
  }
  return field;
}

}  // namespace halokit
