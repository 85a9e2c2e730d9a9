#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string_view>

#include "halokit/array.h"
#include "halokit/border.h"
#include "halokit/execution.h"
#include "halokit/view.h"

/// Signals are views with a row for each channel and a column for each sample. Interleaved samples have a row
/// stride of 1. Taps are one row for all channels, or one row for each.
///
/// `Shape::channels` is 1 for real samples or taps, and 2 for complex ones: the real part, and then the
/// imaginary. An output is complex if either is.
namespace halokit {

/// A view of dense rows of `std::complex`; read-only if that is const.
template <class Complex>
auto complex_view(Complex* data, Shape shape, Memory memory = Memory::host) {
  using Part = std::conditional_t<std::is_const_v<Complex>, const typename Complex::value_type,
                                  typename Complex::value_type>;
  return view(reinterpret_cast<Part*>(data), {shape.rows, shape.columns, 2}, memory);
}

enum class FirMethod {
  automatic,  ///< The faster of the next two, by a cost model.
  direct,     ///< The sum as it is written.
  fft,        ///< Overlap-save, for up to 2^24 taps. On the GPU it may need cuFFT, and wait for the stream.
};

struct FirOptions {
  FirMethod method = FirMethod::automatic;
  /// Keeps outputs 0, N, 2N and so on, for N up to 65536. The direct method computes no others.
  std::int64_t decimate = 1;
  /// Moves the output (taps - 1) / 2 samples earlier. Each row of taps must be of odd length, and symmetric
  /// or antisymmetric to a millionth of its largest tap. For complex taps, that goes for each part.
  bool zero_phase = false;
  /// Applies every row of taps to the one row of the signals.
  bool bank = false;
  /// How the signals continue before their start and after their end. `constant` is zeros.
  Border border = Border::constant;
};

/// The shape of the output of `fir`.
Shape fir_shape(Shape signals, Shape taps, const FirOptions& options = {});

/// out[c, m] = sum over k of taps[c, k] * signals[c, m * decimate + delay - k]. The delay is 0 without
/// `zero_phase`, and under the default border this is then `scipy.signal.lfilter(taps, 1, signals)`.
///
/// The signals and the output are both on the host or both on one GPU, and may overlap or have no samples.
/// Taps are finite; those on the GPU make the call wait for the stream. Sums are in float64 if the signals or
/// the output are, else in float32. An integer output is rounded half to even and saturated.
///
/// With e = 2^-24 or 2^-53 for the type of the sums, and barring underflow, an output is off by at most:
/// - direct: (taps + 2) * e * sum(|taps| * |signal|), over its window;
/// - fft: 32 * e * sum(|taps|) * max(|signal|), over its channel, provided that product is under 1e-5 of
///   overflow;
/// - automatic: as the method that it takes, but by `fft` no more than 2e-4 * sum(|taps|) * max(|signal|)
///   within 1024 samples of its window. Taps and signals without negatives give none.
/// With complex taps, each part of an output is the sum of two such results.
///
/// A NaN or infinity reaches the outputs whose window covers it, and no others. To keep that so, `fft` sums
/// directly the stretches that hold one, or a sample within 2^32 of overflow.
void fir(ConstView signals, ConstView taps, View out, const FirOptions& options = {},
         const Execution& execution = {});

/// Filters an endless signal block by block. The outputs, end to end, are those of one call of `fir`, within
/// its error bound. The state stays in the memory of the blocks, and once their length has settled nothing is
/// allocated. Use it from one thread, and one CUDA stream, at a time.
class FirStream {
 public:
  /// The taps are copied. Every block has `channels` rows. The border is not `wrap`.
  FirStream(ConstView taps, std::int64_t channels, const FirOptions& options = {});
  FirStream(FirStream&&) noexcept;
  FirStream& operator=(FirStream&&) noexcept;
  ~FirStream();

  /// The shape of the output of the next block, if that is `samples` long. Under `reflect` and `mirror`,
  /// there is none until as many samples have come as there are taps.
  [[nodiscard]] Shape output_shape(std::int64_t samples, bool is_complex = false) const;

  /// Takes a block of any length, type and strides. Those of one signal are all real or all complex. A block
  /// that is refused or cancelled leaves the state as it was.
  void process(ConstView block, View out, const Execution& execution = {});

  /// The shape of the outputs that are still owed.
  [[nodiscard]] Shape flush_shape() const;
  /// Ends the signal with them, in the memory of its blocks, and starts a new one.
  void flush(View out, const Execution& execution = {});

  /// The samples that `zero_phase` looks ahead; else 0. A block of so many zeros may take the place of
  /// `flush`.
  [[nodiscard]] std::int64_t delay() const;

  /// Starts a new signal.
  void reset();

 private:
  class State;
  std::unique_ptr<State> state_;
};

enum class FirBand { lowpass, highpass, bandpass, bandstop };

struct FirDesign {
  FirBand band = FirBand::lowpass;
  double cutoff = 0;        ///< Where the gain is one half: between 0 and half the rate. The lower, of two.
  double upper_cutoff = 0;  ///< For `bandpass` and `bandstop`.
  double rate = 2;  ///< Samples a second. The default makes cut-offs fractions of the Nyquist frequency.
  std::int64_t length = 129;  ///< Up to 2^24, and odd for `highpass` and `bandstop`.
};

/// One float64 row of Hamming-windowed taps, within 1e-12 of those of `scipy.signal.firwin`.
Array fir_taps(const FirDesign& design);

/// The same for "lowpass:HZ", "highpass:HZ", "bandpass:LO,HI" or "bandstop:LO,HI".
///
/// Without a `length`, there are enough taps to take the stop bands down by 50 dB. A transition is then half
/// as wide as the narrowest band, and at most a fortieth of the rate. It has the cut-off in its middle.
Array fir_taps(std::string_view design, double rate, std::optional<std::int64_t> length = {});

}  // namespace halokit
