#include "bindings.h"
#include "ops/piv/job.h"

namespace halokit::python {
namespace {

/// `dense` is (the channels of `PivPlan::run_dense`, pairs, rows, columns), without gaps.
std::vector<PivField> measure(const Request& request, const Operand& a, const Operand& b, const Operand* mask,
                              const Operand* background, const Operand* dense) {
  const ItemAxes frame = request.image_axes(a);
  const std::int64_t pairs = frame.count(a.view().shape);
  if (pairs == 0) fail("piv: there are no pairs");
  auto options = request.options<PivOptions>();
  if (mask != nullptr) options.mask = frame.item(request.repeated(*mask, "mask", a, frame));
  if (background != nullptr)
    options.background = frame.item(request.repeated(*background, "background", a, frame));
  const std::array<nd::ConstView, 2> frames{a.view(), request.paired(b, "second frame", a, frame)};
  const bool ensemble(nb::bool_(request.given("ensemble")));

  const Unlocked unlocked;
  return as_operation("piv", [&] {
    const Shape shape = frame.item_shape(a.view().shape);
    PivJob job(shape, options, pairs, request.execution(), false);
    const auto pair = [&](std::int64_t index) {
      return std::array{frame.item(frames[0], index), frame.item(frames[1], index)};
    };
    if (ensemble) return std::vector{job.run_ensemble(pairs, pair, request.execution())};
    std::vector<PivField> fields;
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
      std::ranges::move(job.run(frame.items(frames[0], first, run), frame.items(frames[1], first, run),
                                pixels, request.execution()),
                        std::back_inserter(fields));
    }
    return fields;
  });
}

/// Gives (10, fields, rows, columns): the numbers of `PivVector` in their order, and last an index into
/// `piv_statuses`.
nb::ndarray<nb::numpy, double> run_piv(const Request& request, const Operand& a, const Operand& b,
                                       const Operand* mask, const Operand* background, const Operand* dense) {
  constexpr std::array numbers{&PivVector::x,           &PivVector::y,       &PivVector::u,
                               &PivVector::v,           &PivVector::quality, &PivVector::uncertainty,
                               &PivVector::correlation, &PivVector::raw_u,   &PivVector::raw_v};
  const std::vector<PivField> fields = measure(request, a, b, mask, background, dense);
  const std::size_t count = fields.size() * fields[0].vectors.size();
  std::vector<double> values((numbers.size() + 1) * count);
  double* next = values.data();
  for (const PivField& field : fields) {
    for (const PivVector& vector : field.vectors) {
      for (std::size_t number = 0; number < numbers.size(); ++number)
        next[number * count] = vector.*numbers[number];
      next++ [numbers.size() * count] = static_cast<double>(vector.status);
    }
  }
  return to_numpy(std::move(values),
                  {std::ssize(numbers) + 1, std::ssize(fields), fields[0].rows, fields[0].columns});
}

}  // namespace

void bind_piv(nb::module_& module) {
  module.def("piv", run_piv, nb::arg(), nb::arg(), nb::arg(), nb::arg().none(), nb::arg().none(),
             nb::arg().none());
  nb::list statuses;
  for (int status = 0; status <= static_cast<int>(PivStatus::masked); ++status)
    statuses.append(name_of(static_cast<PivStatus>(status)));
  module.attr("piv_statuses") = statuses;
}

}  // namespace halokit::python
