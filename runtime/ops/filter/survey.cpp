#include "ops/filter/survey.h"

#include <cmath>
#include <span>

#include "core/dtypes.h"
#include "exec/convert.h"
#include "exec/kernel.h"
#include "generators/filter/abi.h"
#include "survey_variants.h"

namespace halokit {
namespace {

template <class Real>
Extremes::Found extremes_of(std::span<const Real> fields) {
  Extremes::Found found;
  for (std::size_t cell = 0; cell < fields.size(); cell += abi::cell_fields) {
    found.is_finite &= std::isfinite(fields[cell + abi::cell_mean]);
    found.highest = std::max<double>(found.highest, fields[cell + abi::cell_highest]);
    found.lowest = std::min<double>(found.lowest, fields[cell + abi::cell_lowest]);
  }
  return found;
}

}  // namespace

Survey::Survey(const Call& call, const ConstBatch& images, DType dtype, bool signal)
    : grid_{ceil_div(images.shape.rows, abi::cell_rows(signal)),
            ceil_div(images.shape.columns, abi::cell_columns(signal)), abi::cell_fields},
      cells_(call, {images.items, grid_.samples()}, dtype) {
  const auto& variant = call.choose(variants::survey, dtype, {signal});
  // Waking other threads costs more than a small image does.
  const Call reader = images.items * images.shape.samples() < 1 << 17 ? call.serial() : call;
  for (std::int64_t first = 0; first < images.items; first += max_grid_blocks) {
    const ConstBatch some = crop_items(images, first, max_grid_blocks);
    launch_on_batch(reader, variant, some, cells(first, some.items));
  }
}

Buffer Survey::cells(std::int64_t first, std::int64_t items) const {
  const View rows = crop_rows(view(), first, items);
  return {rows.data,
          rows.dtype,
          rows.memory,
          {{abi::cell_fields, 1},
           {grid_.columns, abi::cell_fields},
           {grid_.rows, grid_.columns * abi::cell_fields},
           {items, grid_.samples()}}};
}

Extremes::Extremes(const Call& call, const ConstView& image, DType dtype)
    : survey_(call, image, dtype, image.shape.rows < abi::cell_side) {
  if (call.on_gpu()) readback_.emplace(call, survey_.view().data, bytes_of(survey_.view()));
}

template <class Read>
auto Extremes::with_cells(const Read& read) const {
  const ConstView cells = survey_.view();
  const void* const on_host = readback_ ? readback_->wait() : cells.data;
  const auto count = static_cast<std::size_t>(cells.shape.samples());
  return cells.dtype == DType::float32 ? read(std::span(static_cast<const float*>(on_host), count))
                                       : read(std::span(static_cast<const double*>(on_host), count));
}

Extremes::Found Extremes::get() const {
  return with_cells([](auto fields) { return extremes_of(fields); });
}

double Extremes::share_of_cells_under(double range) const {
  return with_cells([&](auto fields) {
    double uneven = 0, under = 0;
    for (std::size_t cell = 0; cell < fields.size(); cell += abi::cell_fields) {
      const double own = fields[cell + abi::cell_highest] - fields[cell + abi::cell_lowest];
      uneven += own > 0 ? 1 : 0;
      under += own > 0 && own < range ? 1 : 0;
    }
    return under / std::max(uneven, 1.0);
  });
}

std::vector<Extremes::Found> extremes_of_each(const Call& call, const ConstBatch& images) {
  const Survey survey(call, images, sum_type(images.dtype), images.shape.rows < abi::cell_side);
  const Shape shape = survey.view().shape;
  std::vector<double> cells(shape.samples());
  convert(call, survey.view(), view(cells.data(), shape));
  std::vector<Extremes::Found> found(images.items);
  for (std::int64_t item = 0; item < images.items; ++item)
    found[item] = extremes_of(std::span<const double>(&cells[item * shape.columns], shape.columns));
  return found;
}

}  // namespace halokit
