#pragma once

#include "core/names.h"
#include "halokit/halokit.h"

namespace halokit {

template <>
inline constexpr auto names_of<Device> = name_list("auto", "cpu", "cuda");
template <>
inline constexpr auto names_of<Border> = name_list("constant", "nearest", "reflect", "mirror", "wrap");
template <>
inline constexpr auto names_of<NanPolicy> = name_list("propagate", "skip");
template <>
inline constexpr auto names_of<Mode> = name_list("same", "full", "valid");
template <>
inline constexpr auto names_of<Operation> = name_list("convolve", "correlate");
template <>
inline constexpr auto names_of<ConvolveMethod> = name_list("auto", "direct", "separable", "fft", "matrix");
template <>
inline constexpr auto names_of<Interpolation> = name_list("nearest", "linear", "cubic", "scatter", "spline2",
                                                          "spline3", "spline4", "spline5");
template <>
inline constexpr auto names_of<ReconstructMethod> = name_list("auto", "step", "spectral", "exact");
template <>
inline constexpr auto names_of<FirMethod> = name_list("auto", "direct", "fft");
template <>
inline constexpr auto names_of<FirBand> = name_list("lowpass", "highpass", "bandpass", "bandstop");
template <>
inline constexpr auto names_of<MatchMethod> = name_list("auto", "direct", "fft");
template <>
inline constexpr auto names_of<NoiseKind> = name_list("binary", "uniform", "normal");

}  // namespace halokit
