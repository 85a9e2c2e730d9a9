#include "bindings.h"
#include "ops/signal/batches.h"

namespace halokit::python {
namespace {

/// Time runs along the one axis that was named, and a last axis holds the parts of each sample. With
/// `with_rows`, the channels run along the last of the others.
ItemAxes signal_axes(const Request& request, const Operand& signals, bool with_rows) {
  const int last = static_cast<int>(signals.view().shape.size()) - 1;
  const int time = axis_index(signals.view().shape, request.axes().along.back());
  return {with_rows ? std::optional(time == last ? last - 1 : last) : std::nullopt, time, last + 1};
}

template <class Rule>
nb::tuple signal_shape(const Request& request, const Operand& signals, const Rule& rule) {
  const ItemAxes item = signal_axes(request, signals, true);
  const nd::Extents given = signals.with_parts().shape;
  nd::Extents shape = item.with_item_shape(given, rule(item.item_shape(given)));
  shape.pop_back();
  return signals.python_shape(shape);
}

/// Of an array of one or two axes, whose channels are its parts.
ConstView rows_of(const Operand& numbers) {
  const nd::Extents& shape = numbers.view().shape;
  if (shape.size() > 2 && shape.back() != 1)
    fail("taps and sections are rows, but these have a third axis of {}", shape.back());
  return ItemAxes{0, 1, static_cast<int>(shape.size())}.item(numbers.with_parts());
}

/// A stream's constructor takes no CUDA stream, so numbers on a GPU are fetched in the order of the caller's.
Array fetched(const Request& request, const Operand& numbers) {
  const ConstView rows = rows_of(numbers);
  Array on_host(rows.shape, rows.dtype);
  if (rows.shape.samples() > 0) copy(rows, on_host.view(), {.stream = request.execution().stream});
  return on_host;
}

std::int64_t channels_of(const Request& request) {
  return request.read<std::int64_t>("channels", "an integer");
}

Ratio ratio_of(const Request& request) {
  return {request.read<std::int64_t>("up", "an integer"), request.read<std::int64_t>("down", "an integer")};
}

ResampleOptions resample_options(const Request& request, const Operand* taps) {
  auto options = request.options<ResampleOptions>();
  if (taps != nullptr) options.taps = rows_of(*taps);
  return options;
}

template <class Stream>
nb::class_<Stream> bind_stream(nb::module_& module, const char* name) {
  nb::class_<Stream> bound(module, name);
  bound.def("reset", &Stream::reset)
      .def(
          "process",
          [](Stream& self, const Request& request, const Operand& block, const Operand& out) {
            const ItemAxes item = signal_axes(request, block, true);
            self.process(item.item(block.with_parts()), item.item(out.with_parts()), request.execution());
          },
          nb::call_guard<Unlocked>());
  if constexpr (requires(Stream & self) { self.flush_shape(); }) {
    bound
        .def("output_shape",
             [](const Stream& self, const Request& request, const Operand& block) {
               return signal_shape(request, block,
                                   [&](Shape shape) { return self.output_shape(shape.columns); });
             })
        .def("flush_shape",
             [](const Stream& self, const Request& request, const Operand& like) {
               return signal_shape(request, like, [&](Shape /*shape*/) { return self.flush_shape(); });
             })
        .def(
            "flush",
            [](Stream& self, const Request& request, const Operand& out) {
              self.flush(signal_axes(request, out, true).item(out.with_parts()), request.execution());
            },
            nb::call_guard<Unlocked>());
  }
  return bound;
}

void bind_streams(nb::module_& module) {
  bind_stream<FirStream>(module, "FirStream")
      .def("__init__",
           [](FirStream* self, const Request& request, const Operand& taps) {
             new (self) FirStream(fetched(request, taps).view(), channels_of(request),
                                  request.options<FirOptions>());
           })
      .def("delay", &FirStream::delay);
  bind_stream<ResampleStream>(module, "ResampleStream")
      .def(
          "__init__",
          [](ResampleStream* self, const Request& request, const Operand* taps) {
            auto options = request.options<ResampleOptions>();
            Array on_host;
            if (taps != nullptr) options.taps = (on_host = fetched(request, *taps)).view();
            new (self) ResampleStream(ratio_of(request), channels_of(request), options);
          },
          nb::arg(), nb::arg().none());
  bind_stream<IirStream>(module, "IirStream")
      .def("__init__", [](IirStream* self, const Request& request, const Operand& sections) {
        new (self) IirStream(fetched(request, sections).view(), channels_of(request));
      });
}

auto numpy_of(const Array& designed) {
  const auto* const first = static_cast<const double*>(designed.data());
  return to_numpy({first, first + designed.shape().samples()},
                  {designed.shape().rows, designed.shape().columns});
}

}  // namespace

void bind_signals(nb::module_& module) {
  bind_streams(module);
  module.def("fir_shape", [](const Request& request, const Operand& signals, const Operand& taps) {
    return signal_shape(request, signals, [&](Shape shape) {
      return fir_shape(shape, rows_of(taps).shape, request.options<FirOptions>());
    });
  });
  module.def("fir",
             [](const Request& request, const Operand& signals, const Operand& taps, const Operand& out) {
               const auto options = request.options<FirOptions>();
               const Unlocked unlocked;
               as_operation("fir", [&] {
                 fir_array(signals.with_parts(), rows_of(taps), out.with_parts(),
                           signal_axes(request, signals, false), options, request.execution());
               });
             });
  module.def(
      "resample_shape",
      [](const Request& request, const Operand& signals, const Operand* taps) {
        return signal_shape(request, signals, [&](Shape shape) {
          const Shape one =
              resample_shape({1, shape.columns}, ratio_of(request), resample_options(request, taps));
          return Shape{shape.rows, one.columns};
        });
      },
      nb::arg(), nb::arg(), nb::arg().none());
  module.def(
      "resample",
      [](const Request& request, const Operand& signals, const Operand* taps, const Operand& out) {
        const Ratio ratio = ratio_of(request);
        const ResampleOptions options = resample_options(request, taps);
        const Unlocked unlocked;
        as_operation("resample", [&] {
          resample_array(signals.with_parts(), ratio, out.with_parts(), signal_axes(request, signals, false),
                         options, request.execution());
        });
      },
      nb::arg(), nb::arg(), nb::arg().none(), nb::arg());
  module.def("iir",
             [](const Request& request, const Operand& signals, const Operand& sections, const Operand& out) {
               const auto options = request.options<IirOptions>();
               const Unlocked unlocked;
               as_operation("iir", [&] {
                 iir_array(signals.with_parts(), rows_of(sections), out.with_parts(),
                           signal_axes(request, signals, false), options, request.execution());
               });
             });
  module.def(
      "fir_taps",
      [](std::string_view design, double rate, std::optional<std::int64_t> length) {
        return numpy_of(fir_taps(design, rate, length));
      },
      nb::arg(), nb::arg(), nb::arg().none());
  module.def("iir_sections", [](std::string_view design, double rate, int order) {
    return numpy_of(iir_sections(design, rate, order));
  });
}

}  // namespace halokit::python
