#include "bindings.h"
#include "cuda/gpu.h"
#include "repeat.h"

namespace halokit::python {
namespace {

void translate(const std::exception_ptr& thrown, void*) {
  try {
    std::rethrow_exception(thrown);
  } catch (const Error& error) {
    // A signal's handler has raised what cancelled the call.
    if (PyErr_Occurred() != nullptr) return;
    PyErr_SetString(error.kind() == ErrorKind::out_of_memory ? PyExc_MemoryError : PyExc_ValueError,
                    error.what());
  }
}

template <class Options>
nb::list declared() {
  Options defaults;
  return describe_options(options_of(defaults));
}

/// What the signatures that are written out in the package must agree with.
nb::dict declared_options() {
  nb::dict options;
  options["execution"] = declared<Execution>();
  options["convolve"] = declared<ConvolveOptions>();
  options["correlate"] = declared<ConvolveOptions>();
  options["rotate"] = declared<RotateOptions>();
  for (const char* name : {"shift", "warp_affine", "warp_perspective", "remap"})
    options[name] = declared<WarpOptions>();
  options["resize"] = declared<nd::ResizeOptions>();
  options["register"] = declared<nd::RegisterOptions>();
  options["stencil"] = declared<StencilOptions>();
  options["reconstruct"] = declared<ReconstructOptions>();
  options["deconvolve"] = declared<nd::DeconvolveOptions>();
  options["find_peaks"] = declared<nd::PeakOptions>();
  options["fir"] = declared<FirOptions>();
  options["FirStream"] = declared<FirOptions>();
  options["resample"] = declared<ResampleOptions>();
  options["ResampleStream"] = declared<ResampleOptions>();
  options["iir"] = declared<IirOptions>();
  options["match"] = declared<MatchOptions>();
  options["Tracker"] = declared<TrackerOptions>();
  options["piv"] = declared<PivOptions>();
  return options;
}

void bind_all(nb::module_& module) {
  nb::register_exception_translator(translate);
  // Daemon threads, as Dask's are, may still hold arrays when Python ends.
  nb::set_leak_warnings(false);
  watch_interpreter(
      nb::cast<unsigned long>(nb::module_::import_("threading").attr("main_thread")().attr("ident")));
  module.def("release_memory", [] {
    forget_calls();
    const Unlocked unlocked;
    release_memory();
  });
  module.def("use_cached_kernels", [](bool enabled) {
    forget_calls();
    use_cached_kernels(enabled);
  });
  module.attr("version") = version();
  module.attr("sample_types") = names_of<DType>;
  module.def("declared_options", declared_options);
  module.def("has_doubtful_channels", has_doubtful_channels);
  module.def(
      "synchronize",
      [](const Operand& array, std::uintptr_t stream) {
        if (array.view().memory == Memory::host || array.view().data == nullptr) return;
        const cuda::Gpu& gpu = cuda::gpu_holding(array.view().data);
        const cuda::CurrentGpu current(gpu);
        cuda::synchronize({&gpu, reinterpret_cast<void*>(stream)});
      },
      nb::call_guard<Unlocked>());

  nb::class_<Request>(module, "Request")
      .def(nb::init<std::string, nb::dict, std::uintptr_t, std::vector<int>, bool>());
  nb::class_<Operand>(module, "Operand")
      .def(nb::init<nb::handle, bool>())
      .def_prop_ro("dtype", &Operand::type_name)
      .def_prop_ro("shape", [](const Operand& array) { return array.python_shape(array.view().shape); })
      .def("allocate_beside", &Operand::allocate_beside);

  for (const auto bind :
       {bind_convolution, bind_warps, bind_stencils, bind_deconvolution, bind_peaks, bind_signals,
        bind_matching, bind_piv, bind_piv_fields, bind_pipeline, bind_catalog, bind_repeat})
    bind(module);
}

}  // namespace
}  // namespace halokit::python

NB_MODULE(_native, module) { halokit::python::bind_all(module); }
