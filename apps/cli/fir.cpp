#include "response_option.h"
#include "signal_command.h"
#include "taps_option.h"

namespace halokit::app {
namespace {

class Fir : public SignalCommand {
 public:
  explicit Fir(CLI::App& parent)
      : SignalCommand(parent, "fir", "Filter the channels of a signal",
                      "halokit fir ecg.wav clean.wav --taps lowpass:40 --zero-phase") {
    taps_.add_to(parser_);
    add_rate("--rate");
    add_options(options_of(options_));
    response_.add_to(parser_);
  }

  void run() override {
    SignalInput input = open_input({taps_.text});
    response_.check({input_, taps_.text}, output_.path);
    taps_.rate = rate_;
    const Array taps = taps_.load(limits());
    const auto shape_for = [&](std::int64_t samples) {
      return fir_shape({input.shape().rows, samples, input.shape().channels}, taps.shape(), options_);
    };
    Result result{shape_for(input.shape().columns), rate_, taps.shape().columns, {1, options_.decimate}};
    if (result.rate) *result.rate /= static_cast<double>(options_.decimate);

    if (options_.border == Border::wrap) {
      run_whole(
          input, result, [&](std::int64_t samples) { return shape_for(samples).columns; },
          [&](const ConstView& signals, const View& out) {
            fir(signals, taps.view(), out, options_, execution());
          });
    } else {
      FirStream stream(taps.view(), input.shape().rows, options_);
      run_stream(input, result, stream);
    }
    response_.write_of_taps(taps.view(), rate_);
  }

 private:
  TapsOption taps_;
  FirOptions options_;
  ResponseOption response_;
};

}  // namespace

std::unique_ptr<Command> fir_command(CLI::App& parent) { return std::make_unique<Fir>(parent); }

}  // namespace halokit::app
