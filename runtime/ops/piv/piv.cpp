#include "halokit/piv.h"

#include <cmath>

#include "core/axes.h"
#include "generators/piv/abi.h"
#include "halokit/array.h"
#include "ops/piv/job.h"

namespace halokit {
namespace {

PivField field_of_pixels(PivJob& job, const ConstView& a, const ConstView& b, const Execution& execution) {
  const PivSettings& settings = job.settings();
  const Shape frame = settings.frame;
  Array planes({abi::pixel_fields, frame.samples()}, DType::float32);
  const auto* const samples = static_cast<const float*>(planes.data());
  job.run(a, b,
          View{planes.data(),
               DType::float32,
               {frame.rows, frame.columns, abi::pixel_fields},
               {frame.columns, 1, frame.samples()}},
          execution);
  PivField field{frame.rows, frame.columns, {}};
  field.vectors.reserve(frame.samples());
  for (std::int64_t row = 0; row < frame.rows; ++row) {
    for (std::int64_t column = 0; column < frame.columns; ++column) {
      const auto at = [&](abi::PixelField which) -> double {
        return samples[(which * frame.rows + row) * frame.columns + column];
      };
      const Point place = settings.place_of(static_cast<double>(column), static_cast<double>(row));
      field.vectors.push_back({place.x, place.y, at(abi::pixel_u), at(abi::pixel_v), at(abi::pixel_quality),
                               static_cast<PivStatus>(static_cast<int>(at(abi::pixel_status))),
                               at(abi::pixel_uncertainty), NAN, NAN, NAN});
    }
  }
  return field;
}

PivField field_of_pair(PivJob& job, const ConstView& a, const ConstView& b, const Execution& execution) {
  return job.settings().options.dense ? field_of_pixels(job, a, b, execution)
                                      : job.run(a, b, std::nullopt, execution).field(0);
}

ConstBatch pairs_in(const nd::ConstView& frames, std::string_view what) {
  check_array(frames, what);
  if (frames.shape.size() != 3)
    fail("the {} have {} axes, but must be pairs, rows and columns", what, frames.shape.size());
  return {ConstView{frames.data,
                    frames.dtype,
                    {frames.shape[1], frames.shape[2]},
                    {frames.strides[1], frames.strides[2], 1},
                    frames.memory},
          frames.shape[0], frames.strides[0]};
}

template <class State, class Body>
auto with_plan(const std::unique_ptr<State>& state, const Body& body) {
  if (!state) fail("piv: the plan has been moved from");
  return as_operation("piv", [&] { return body(*state); });
}

}  // namespace

class PivPlan::State : public PivJob {
  using PivJob::PivJob;
};

PivPlan::PivPlan(Shape frame, const PivOptions& options, std::int64_t expected_pairs,
                 const Execution& execution)
    : state_(as_operation(
          "piv", [&] { return std::make_unique<State>(frame, options, expected_pairs, execution, true); })) {}

PivPlan::~PivPlan() = default;
PivPlan::PivPlan(PivPlan&&) noexcept = default;
PivPlan& PivPlan::operator=(PivPlan&&) noexcept = default;

PivField PivPlan::run(ConstView a, ConstView b, const Execution& execution) {
  return with_plan(state_, [&](PivJob& job) { return field_of_pair(job, a, b, execution); });
}

std::vector<PivField> PivPlan::run_each(const nd::ConstView& a, const nd::ConstView& b,
                                        const Execution& execution) {
  return with_plan(state_, [&](PivJob& job) {
    const ConstBatch firsts = pairs_in(a, "first frames"), seconds = pairs_in(b, "second frames");
    if (firsts.items != seconds.items)
      fail("there are {} first frames, but {} second ones", firsts.items, seconds.items);
    std::optional<VectorPlanes> planes;
    if (!job.settings().options.dense && firsts.items > 0)
      planes.emplace(job.run(firsts, seconds, std::nullopt, execution));
    std::vector<PivField> fields(firsts.items);
    for (std::int64_t pair = 0; pair < firsts.items; ++pair)
      fields[pair] =
          planes ? planes->field(pair)
                 : field_of_pixels(job, crop_items(firsts, pair, 1), crop_items(seconds, pair, 1), execution);
    return fields;
  });
}

PivField PivPlan::run_dense(ConstView a, ConstView b, View out, const Execution& execution) {
  return with_plan(state_, [&](PivJob& job) {
    const Shape frame = job.settings().frame;
    check_output(out, {frame.rows, frame.columns, abi::pixel_fields});
    return job.run(a, b, out, execution).field(0);
  });
}

PivField PivPlan::ensemble(std::int64_t pairs, const PairSource& source, const Execution& execution) {
  return with_plan(state_, [&](PivJob& job) { return job.run_ensemble(pairs, source, execution).field(0); });
}

PivField piv(ConstView a, ConstView b, const PivOptions& options, const Execution& execution) {
  return as_operation("piv", [&] {
    PivJob job(a.shape, options, 1, execution, false);
    return field_of_pair(job, a, b, execution);
  });
}

}  // namespace halokit
