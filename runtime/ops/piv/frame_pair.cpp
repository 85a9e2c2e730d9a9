#include "ops/piv/frame_pair.h"

#include "core/views.h"
#include "deform_variants.h"
#include "exec/convert.h"
#include "exec/launch.h"
#include "generators/piv/abi.h"
#include "ops/filter/methods.h"
#include "ops/match/centred.h"

namespace halokit {

FramePair::FramePair(const Call& call, Shape shape, std::span<const float> offsets, std::int64_t overhang)
    : shape_(shape),
      planes_(call, {4 * shape.rows, padded({1, shape.columns + overhang}).columns}, DType::float32),
      adder_(separable_filter(call, {{1}, {1}}, DType::float32, FilterUse::adding(shape))) {
  if (!offsets.empty())
    convert(call.unreported(), view(offsets.data(), shape),
            offsets_.emplace(call, shape, DType::float32).view());
}

View FramePair::plane(int index) const { return crop_rows(planes_.view(), index * shape_.rows, shape_.rows); }

void FramePair::load(const Call& call, const std::array<ConstView, 2>& frames) {
  is_deformed_ = false;
  for (const int frame : {0, 1}) {
    const View loaded = crop_columns(original(frame), 0, shape_.columns);
    convert(call.unreported(), frames[frame], loaded);
    if (offsets_) add(call, offsets_->view(), loaded);
  }
}

void FramePair::deform(const Call& call, const Predictor& predictor) {
  const WindowGrid& grid = predictor.grid();
  const Scratch nodes(call, {grid.count.rows, grid.count.columns, 2}, DType::float32);
  convert(call.unreported(),
          dense_view(const_cast<Shift*>(predictor.nodes().data()), nodes.view().shape, DType::float32,
                     Memory::host),
          nodes.view());
  is_deformed_ = true;
  for (const int frame : {0, 1}) {
    launch(call, call.choose(variants::deform, DType::float32),
           Buffer(crop_columns(original(frame), 0, shape_.columns)),
           Buffer(nodes.data(), DType::float32, call.memory(),
                  {{2, 1}, {grid.count.columns, 2}, {grid.count.rows, 2 * grid.count.columns}}),
           static_cast<float>(grid.x_of(0)), static_cast<float>(grid.y_of(0)),
           1 / static_cast<float>(grid.step.x), 1 / static_cast<float>(grid.step.y),
           frame == 0 ? -0.5F : 0.5F,
           Buffer(crop_columns(deformed(frame), 0, round_up(shape_.columns, abi::piv_unit))));
  }
}

}  // namespace halokit
