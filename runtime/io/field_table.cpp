#include "io/field_table.h"

#include <algorithm>

namespace halokit::io {

FieldTable::FieldTable(const PivField& field, const std::vector<FieldExtra>& extras)
    : grid{field.rows, field.columns}, statuses(field.vectors.size()) {
  const auto add = [&](std::string_view name, const auto& records, auto member) {
    if (std::ranges::find(columns, name, &Column::name) != columns.end()) return;
    Column& column = columns.emplace_back(Column{name, std::vector<float>(records.size())});
    for (std::size_t i = 0; i < records.size(); ++i)
      column.values[i] = static_cast<float>(std::invoke(member, records[i]));
  };
  const std::vector<PivVector>& vectors = field.vectors;
  add("x", vectors, &PivVector::x);
  add("y", vectors, &PivVector::y);
  add("u", vectors, &PivVector::u);
  add("v", vectors, &PivVector::v);
  add("quality", vectors, &PivVector::quality);
  std::ranges::transform(vectors, statuses.begin(), &PivVector::status);

  std::vector<PivGradient> gradients;
  for (const FieldExtra extra : extras) {
    if (extra >= FieldExtra::vorticity && gradients.empty()) gradients = piv_gradients(field);
    switch (extra) {
      case FieldExtra::uncertainty: add("uncertainty", vectors, &PivVector::uncertainty); break;
      case FieldExtra::correlation: add("correlation", vectors, &PivVector::correlation); break;
      case FieldExtra::raw:
        add("raw_u", vectors, &PivVector::raw_u);
        add("raw_v", vectors, &PivVector::raw_v);
        break;
      case FieldExtra::vorticity: add("vorticity", gradients, &PivGradient::vorticity); break;
      case FieldExtra::divergence: add("divergence", gradients, &PivGradient::divergence); break;
      case FieldExtra::strain:
        add("strain_xx", gradients, &PivGradient::du_dx);
        add("strain_yy", gradients, &PivGradient::dv_dy);
        add("strain_xy", gradients, &PivGradient::shear_strain);
    }
  }
}

}  // namespace halokit::io
