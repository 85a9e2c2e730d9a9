#include "ops/options.h"

#include <algorithm>
#include <cstring>

namespace halokit {
namespace {

Option method_option(EnumField method) {
  return {"method", "How to compute; auto takes the fastest", method};
}

Option tolerance_option(std::optional<double>& tolerance) {
  return {"tolerance", "Stop at this relative residual, and say so if it is not reached", &tolerance};
}

Option steps_per_pass_option(int& steps) {
  return {"steps_per_pass", "The most steps in a pass over memory; 1 is the plain loop, and 0 leaves it open",
          &steps};
}

Option interpolation_option(Interpolation& interpolation) {
  return {"interpolation", "How to sample; cubic is Catmull-Rom, and scatter is for rotate alone",
          &interpolation};
}

Option alpha_option(bool& has_alpha) { return {"has_alpha", "The last channel is opacity", &has_alpha}; }

template <class Options>
OptionList sampling_options(Options& options) {
  return {interpolation_option(options.interpolation),
          border_option(options.border),
          {"fill", "The value outside a constant border: one, or one for each channel",
           Fills{&options.fill, &options.fills}},
          alpha_option(options.has_alpha)};
}

}  // namespace

std::string_view EnumField::get() const {
  int index = 0;
  std::memcpy(&index, field_, sizeof index);
  return names_[index];
}

void EnumField::set(std::string_view name, std::string_view option) const {
  const int index = index_of_name(names_, name, option);
  std::memcpy(field_, &index, sizeof index);
}

std::string with_dashes(std::string name) {
  std::replace(name.begin(), name.end(), '_', '-');
  return name;
}

Option border_option(Border& border) { return {"border", "How the image continues outside", &border}; }

Option signal_border_option(Border& border) {
  return {"border", "How the signal continues past its ends; constant is zeros", &border};
}

Option fill_option(double& fill) { return {"fill", "The value outside a constant border", &fill}; }

Option nan_option(NanPolicy& nan) {
  return {"nan", "Whether a NaN reaches every result that it has a part in, or is left out", &nan};
}

OptionList options_of(Execution& execution) {
  return {{"device", "Where to compute; auto starts CUDA only when that pays", &execution.device},
          {"threads", "CPU threads; 0 takes all that are allowed", &execution.threads}};
}

OptionList options_of(ConvolveOptions& options) {
  return {{"mode", "Which outputs to compute", &options.mode},
          border_option(options.border),
          fill_option(options.fill),
          method_option(&options.method),
          {"origin", "Moves the kernel's anchor, as in scipy.ndimage",
           Origin{&options.origin, &options.origin_z}},
          nan_option(options.nan)};
}

OptionList options_of(nd::GaussianOptions& options) {
  return {{"order", "Which derivative of the Gaussian to take along each axis", &options.order},
          border_option(options.border),
          {"truncate", "How many standard deviations the taps reach", &options.truncate},
          fill_option(options.fill),
          nan_option(options.nan)};
}

OptionList options_of(nd::RankOptions& options) {
  return {border_option(options.border), fill_option(options.fill), nan_option(options.nan)};
}

OptionList options_of(nd::PeakOptions& options) {
  return {{"threshold", "A peak's sample is above this", &options.threshold},
          {"count", "The most peaks of each image; the highest are kept", &options.count}};
}

OptionList options_of(nd::DeconvolveOptions& options) { return {border_option(options.border)}; }

OptionList options_of(WarpOptions& options) { return sampling_options(options); }

OptionList options_of(RotateOptions& options) {
  OptionList list = sampling_options(options);
  list.push_back({"expand", "Grow the canvas to hold the whole picture", &options.expand});
  list.push_back({"center", "The point to rotate about (default: the middle)", &options.center});
  return list;
}

OptionList options_of(nd::ResizeOptions& options) {
  return {interpolation_option(options.interpolation),
          {"antialias", "Smooth along an axis that shrinks", &options.antialias},
          alpha_option(options.has_alpha)};
}

OptionList options_of(nd::RegisterOptions& options) {
  return {
      {"max_shift", "The farthest that a frame lies along x or y (default: half its side)",
       &options.max_shift},
      {"blur", "The sigma of the finest detail that counts; more suits noisy, smooth frames", &options.blur}};
}

OptionList options_of(StencilOptions& options) {
  return {tolerance_option(options.tolerance), border_option(options.border),
          steps_per_pass_option(options.steps_per_pass)};
}

OptionList options_of(ReconstructOptions& options) {
  return {{"iterations", "Steps to take; the most, with a tolerance", &options.iterations},
          tolerance_option(options.tolerance),
          {"method", "How to compute; auto is exact without iterations or a tolerance", &options.method},
          steps_per_pass_option(options.steps_per_pass)};
}

OptionList options_of(FirOptions& options) {
  return {method_option(&options.method),
          {"decimate", "Keep one output in so many", &options.decimate},
          {"zero_phase", "Remove the delay of symmetric or antisymmetric taps of odd length",
           &options.zero_phase},
          {"bank", "Apply every row of taps to a single channel", &options.bank},
          signal_border_option(options.border)};
}

OptionList options_of(ResampleOptions& options) { return {signal_border_option(options.border)}; }

OptionList options_of(IirOptions& options) {
  return {{"zero_phase", "Filter forwards and then backwards, which leaves no delay", &options.zero_phase}};
}

OptionList options_of(MatchOptions& options) {
  return {method_option(&options.method), nan_option(options.nan)};
}

OptionList options_of(TrackerOptions& options) {
  return {{"follow", "Move the search with the target", &options.follow},
          {"vote", "The share of the best score that earns a vote", &options.vote},
          {"min_score", "The target is lost under this score", &options.min_score},
          {"blur", "Smooth templates and frames by a Gaussian of this sigma", &options.blur},
          {"specialize", "First compile a kernel for these sizes, unless the cache has one",
           &options.specialize}};
}

OptionList options_of(PivOptions& options) {
  return {
      {"windows", "The window of each pass", &options.windows},
      {"step", "The distance between vectors (default: half the last window)", Spacing{&options.step}},
      {"y_up", "Measure y and v upward", &options.y_up},
      {"scale", "The length of one pixel, in any unit; applies to x, y, u and v", &options.scale},
      {"dt", "The time from one frame to the next, in any unit; makes u and v velocities", &options.dt},
      {"taper", "How far the weights fall toward a window's edge, from 0 to 1 (default: by its size)",
       &options.taper},
      {"highpass", "Subtract from each frame its Gaussian blur of this sigma", &options.highpass},
      {"cap", "Cut pixels to so many standard deviations above the mean", &options.cap},
      {"min_quality", "Reject a peak that is not this many times the next", &options.min_quality},
      {"min_correlation", "Reject a peak whose correlation coefficient is lower", &options.min_correlation},
      {"max_residual", "Reject a vector past this in the normalised median test", &options.max_residual},
      {"limits", "Reject u and v outside these, in the units of the result", &options.limits},
      {"second_peak", "Try the second peak where the first is rejected", &options.second_peak},
      {"from_first", "Give displacements from the first frame's positions, not from halfway",
       &options.from_first},
      {"dense", "A vector at every pixel", &options.dense},
      {"dense_sigma", "The Gaussian that a dense vector is fitted under; more is smoother",
       &options.dense_sigma}};
}

OptionList options_of(NoiseOptions& options) {
  return {{"kind", "0 or 1; [0, 1) or an integer type's range; or mean 0 and variance 1", &options.kind},
          {"seed", "The same seed gives the same noise", &options.seed}};
}

}  // namespace halokit
