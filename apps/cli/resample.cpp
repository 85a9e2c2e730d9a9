#include <cmath>

#include "core/fail.h"
#include "ops/signal/ratio.h"
#include "signal_command.h"
#include "taps_option.h"

namespace halokit::app {
namespace {

/// In millihertz.
std::int64_t exact_rate(double rate) {
  const double whole = std::round(1000 * rate);
  if (!(whole < 1e15 && std::abs(1000 * rate - whole) <= 1e-12 * whole))
    fail("a rate of {} Hz has more than three decimals; give the ratio with --up and --down", rate);
  return static_cast<std::int64_t>(whole);
}

class Resample : public SignalCommand {
 public:
  explicit Resample(CLI::App& parent)
      : SignalCommand(parent, "resample", "Change the rate of a signal",
                      "halokit resample take.wav take48.wav --rate 48000") {
    CLI::Option* const rate = parser_.add_option("--rate", new_rate_, "The output's samples a second")
                                  ->check(positive_number())
                                  ->type_name("HZ");
    parser_.add_option("--up", ratio_.up, "In its place: so many samples come out")->excludes(rate);
    parser_.add_option("--down", ratio_.down, "for so many that go in")->excludes(rate);
    add_rate("--input-rate");
    parser_.add_option("--taps", taps_.text, "A text or NPY file with one row (default: a Kaiser low-pass)");
    add_options(options_of(options_));
  }

  void run() override {
    if (!new_rate_ && parser_.count("--up") + parser_.count("--down") == 0)
      throw CLI::RequiredError("--rate, --up or --down");
    SignalInput input = open_input({taps_.text});
    if (new_rate_ && !rate_)
      fail("{:?} does not say its rate: give --input-rate, or --up and --down", input_.string());
    if (new_rate_) ratio_ = {exact_rate(*new_rate_), exact_rate(*rate_)};
    Array taps;
    if (!taps_.text.empty()) options_.taps = (taps = taps_.load(limits())).view();

    // A stream may be longer than one call's signals.
    const Shape one = resample_shape({input.shape().rows, 1, input.shape().channels}, ratio_, options_);
    ratio_ = in_lowest_terms(ratio_);
    const auto outputs = [&](std::int64_t samples) { return resampled_length(samples, ratio_); };
    Result result{{one.rows, outputs(input.shape().columns), one.channels},
                  new_rate_,
                  20 * ceil_div(ratio_.down, ratio_.up),
                  ratio_};
    if (rate_ && !new_rate_)
      result.rate = *rate_ * static_cast<double>(ratio_.up) / static_cast<double>(ratio_.down);

    if (options_.border == Border::wrap) {
      return run_whole(input, result, outputs, [&](const ConstView& signals, const View& out) {
        resample(signals, ratio_, out, options_, execution());
      });
    }
    ResampleStream stream(ratio_, input.shape().rows, options_);
    run_stream(input, result, stream);
  }

 private:
  std::optional<double> new_rate_;
  Ratio ratio_;
  TapsOption taps_;
  ResampleOptions options_;
};

}  // namespace

std::unique_ptr<Command> resample_command(CLI::App& parent) { return std::make_unique<Resample>(parent); }

}  // namespace halokit::app
