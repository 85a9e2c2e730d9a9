#include "ops/piv/pass.h"

#include "validate_variants.h"
#include "vectors_variants.h"

namespace halokit {

Pass::Pass(const Call& call, Arena& arena, const PassSettings& settings, const FramePairs& frames,
           const Pass* previous, const void* zero, std::int64_t ensemble)
    : settings_(settings),
      frames_(frames),
      previous_(previous),
      zero_(zero),
      correlation_(call, arena, settings, frames.original().pairs(), ensemble) {
  const auto records = [&](int fields) {
    return Records(arena, settings.grid.count, fields, frames.original().pairs());
  };
  candidates_ = records(abi::candidate_fields);
  tested_ = records(abi::tested_fields);
  filled_ = records(2);
  nodes_ = records(2);
}

void Pass::add(const Call& call, std::int64_t index, void* tiles) const {
  if (previous_ != nullptr) frames_.deform(call, previous_->field());
  correlation_.add(call, correlated(), frames_.original(), index, tiles);
}

template <class Entry, class... Arguments>
void Pass::launch_on_measured(const Call& call, const Entry& variant, Arguments&&... arguments) const {
  const WindowGrid& grid = settings_.grid;
  const WindowGrid& before = previous_ != nullptr ? previous_->settings_.grid : grid;
  const ConstBatch at_rest{ConstView{zero_, DType::float32, {1, 1}, {1, 1, 1}, call.memory()},
                           nodes_.planes().items, 0};
  launch(call, variant, Buffer(correlation_.facts()), Buffer(correlation_.energies()),
         Buffer(correlation_.peaks()), static_cast<int>(grid.count.columns),
         static_cast<int>(grid.count.rows), static_cast<int>(grid.window.columns),
         static_cast<int>(grid.window.rows), static_cast<int>(grid.step.x), static_cast<int>(grid.step.y),
         Buffer::of(previous_ != nullptr ? ConstBatch(previous_->nodes_.planes()) : at_rest),
         static_cast<float>(before.x_of(0)), static_cast<float>(before.y_of(0)),
         1 / static_cast<float>(before.step.x), 1 / static_cast<float>(before.step.y),
         std::forward<Arguments>(arguments)...);
}

void Pass::validate(const Call& call) const {
  launch_on_measured(call, call.choose(variants::validate, DType::float32), settings_.min_quality,
                     settings_.min_correlation, settings_.max_residual, settings_.least[0],
                     settings_.least[1], settings_.most[0], settings_.most[1],
                     static_cast<int>(settings_.tries_second_peak), candidates_.buffer(), tested_.buffer(),
                     filled_.buffer(), nodes_.buffer());
}

void Pass::describe_vectors(const Call& call, const Records& out) const {
  launch_on_measured(call, call.choose(variants::vectors, DType::float32), tested_.buffer(), filled_.buffer(),
                     Buffer::of(correlated().planes()), settings_.taper, correlation_.worth(), out.buffer());
}

}  // namespace halokit
