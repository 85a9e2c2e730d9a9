#include "bindings.h"
#include "ops/piv/job.h"

namespace halokit::python {
namespace {

/// Gives (`abi::VectorField`, fields, rows, columns), where a status is an index into `piv_statuses`.
/// `dense` is (the channels of `PivPlan::run_dense`, pairs, rows, columns), without gaps.
nb::ndarray<nb::numpy, double> run_piv(const Request& request, const Operand& a, const Operand& b,
                                       const Operand* mask, const Operand* background, const Operand* dense) {
  const ItemAxes frame = request.image_axes(a);
  const std::int64_t pairs = frame.count(a.view().shape);
  if (pairs == 0) fail("piv: there are no pairs");
  auto options = request.options<PivOptions>();
  if (mask != nullptr) options.mask = frame.item(request.repeated(*mask, "mask", a, frame));
  if (background != nullptr)
    options.background = frame.item(request.repeated(*background, "background", a, frame));
  const std::array<nd::ConstView, 2> frames{a.view(), request.paired(b, "second frame", a, frame)};
  const bool ensemble(nb::bool_(request.given("ensemble")));

  Shape grid;
  std::vector<double> values = as_operation("piv", [&] {
    const Unlocked unlocked;
    const Shape shape = frame.item_shape(a.view().shape);
    PivJob job(shape, options, pairs, request.execution(), false);
    grid = job.settings().passes.back().grid.count;
    const auto pair = [&](std::int64_t index) {
      return std::array{frame.item(frames[0], index), frame.item(frames[1], index)};
    };
    if (ensemble) return job.run_ensemble(pairs, pair, request.execution()).release();
    VectorPlanes planes(job.settings(), pairs);
    for (std::int64_t first = 0, run = frame.run_length(frames); first < pairs; first += run) {
      std::optional<Batch> pixels;
      if (dense != nullptr) {
        const nd::View& all = dense->view();
        const View one{all.data,
                       all.dtype,
                       {shape.rows, shape.columns, all.shape.front()},
                       {shape.columns, 1, pairs * shape.samples()},
                       all.memory};
        pixels = crop_items(Batch(one, pairs, shape.samples()), first, run);
      }
      job.run(frame.items(frames[0], first, run), frame.items(frames[1], first, run), pixels,
              request.execution(), planes, first);
    }
    return std::move(planes).release();
  });
  return to_numpy(std::move(values), {abi::vector_fields, ensemble ? 1 : pairs, grid.rows, grid.columns});
}

/// Gives (pixels, 2): the x of each column of a dense field and the y of each row, as far as the longer side.
nb::ndarray<nb::numpy, double> pixel_places(const Request& request, std::int64_t rows, std::int64_t columns) {
  const PivSettings settings({rows, columns}, request.options<PivOptions>(), {});
  std::vector<double> places;
  for (std::int64_t pixel = 0; pixel < std::max(rows, columns); ++pixel) {
    const Point place = settings.place_of(static_cast<double>(pixel), static_cast<double>(pixel));
    places.insert(places.end(), {place.x, place.y});
  }
  return to_numpy(std::move(places), {std::max(rows, columns), 2});
}

}  // namespace

void bind_piv(nb::module_& module) {
  module.def("piv", run_piv, nb::arg(), nb::arg(), nb::arg(), nb::arg().none(), nb::arg().none(),
             nb::arg().none());
  module.def("piv_places", pixel_places);
  nb::list statuses;
  for (int status = 0; status <= static_cast<int>(PivStatus::masked); ++status)
    statuses.append(name_of(static_cast<PivStatus>(status)));
  module.attr("piv_statuses") = statuses;
}

}  // namespace halokit::python
