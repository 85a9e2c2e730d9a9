#include "signal_command.h"

#include "batch.h"
#include "core/fail.h"
#include "files/notes.h"

namespace halokit::app {

SignalCommand::SignalCommand(CLI::App& parent, const std::string& name, const std::string& summary,
                             const std::string& example)
    : Command(parent, name, summary, example) {
  parser_
      .add_option("IN", input_, "WAV, NPY (a row for each channel) or CSV (a column for each); - is a pipe")
      ->required();
  parser_.add_option("OUT", output_.path, "The same; the extension picks the format")->required();
  parser_
      .add_option("--axes", axes_,
                  "The axes of an NPY or text file, with t for time; the output gets the same")
      ->check(CLI::IsMember({"t", "tc", "ct"}))
      ->type_name("");
  parser_
      .add_option("--columns", columns_,
                  "The columns of a table to filter, by name or by place from 0 (default: all numbers but "
                  "times and indices)")
      ->delimiter(',')
      ->allow_extra_args(false)
      ->type_name("LIST");
  parser_.add_option("--block", block_, "Samples of each channel that are filtered at a time")
      ->check(CLI::Range(std::int64_t{1}, max_extent))
      ->type_name("N");
  add_dtype(output_.dtype, "The output's type (default: float, or the input's depth for WAV)");
  parser_.add_flag("--normalize", output_.normalize,
                   "Scale the result to the output's range instead of clipping");
}

void SignalCommand::add_rate(const std::string& flag) {
  parser_
      .add_option(rate_flag_ = flag, rate_,
                  "The input's samples a second (default: from WAV or a column of times)")
      ->check(positive_number())
      ->type_name("HZ");
}

SignalInput SignalCommand::open_input(std::vector<std::filesystem::path> others) {
  if (input_ == "-" && !std::filesystem::exists(input_)) input_ = "/dev/stdin";
  others.push_back(input_);
  check_inputs_survive(others, {output_.path});
  SignalInput input(input_, limits(), axes_, columns_);
  const std::optional<double> own = input.rate();
  if (own && rate_ && *own != *rate_) {
    if (input.wav() != nullptr) fail("{} is {}, but the WAV file's is {}", rate_flag_, *rate_, *own);
    if (std::abs(*rate_ / *own - 1) > 1e-3)
      warn(fmt::format("{} {} is used in place of the {} Hz that the times give", rate_flag_, *rate_, *own));
  }
  if (!rate_) rate_ = own;
  return input;
}

void SignalCommand::run_whole(SignalInput& input, Result result,
                              const std::function<std::int64_t(std::int64_t)>& outputs,
                              const std::function<void(const ConstView&, const View&)>& filter) {
  const ConstView signals = input.hold_whole();
  result.shape.columns = outputs(signals.shape.columns);
  write_result(input, result, [&](SignalSink& sink) {
    produce(sink, result.shape.columns, bytes_of(signals), [&](const View& out) { filter(signals, out); });
  });
}

void SignalCommand::write_result(const SignalInput& input, const Result& result,
                                 const std::function<void(SignalSink&)>& pass) {
  if (const Shape guess = input.shape(); axes_.empty() && !input.array().layout.axes.empty() &&
                                         guess.columns < std::min(guess.rows, result.window)) {
    warn(
        fmt::format("{:?} is taken to be {} channels of only {} samples; pass --axes tc if "
                    "time runs down its columns, or else --axes ct",
                    input_.string(), guess.rows, guess.columns));
  }
  std::unique_ptr<SignalSink> sink = output_.open(input, result.shape, result.rate, result.ratio, 0);
  if (output_.normalize && output_.is_wav()) {
    if (!input.can_be_read_again()) fail("--normalize reads the signal twice, which a pipe does not allow");
    PeakSink rehearsal(result.shape.rows, output_.natural_dtype(input));
    pass(rehearsal);
    sink = output_.open(input, result.shape, result.rate, result.ratio, rehearsal.peak());
  }
  pass(*sink);
  if (const std::int64_t clipped = sink->finish(); clipped > 0) {
    fmt::print(stderr, "halokit: {} of {} samples were clipped; --normalize or --dtype float32 keeps them\n",
               clipped, sink->samples());
  }
  finish_writing();
  DropNotes().add(output_.path, sink->dropped);
}

void SignalCommand::produce(SignalSink& sink, std::int64_t outputs, std::int64_t bytes_read,
                            const std::function<void(const View&)>& compute) {
  if (outputs == 0 && bytes_read == 0) return;
  finish_reading();
  const View out = sink.next(outputs);
  compute(out);
  finish_computing(bytes_read + bytes_of(out));
  sink.take(out);
  pause_writing();
}

/// WAV goes in blocks that stay in the cache, unless the windows need longer ones.
std::int64_t SignalCommand::block_length(const SignalInput& input, const Result& result) const {
  if (block_ > 0) return block_;
  if (input.wav() == nullptr && !output_.is_wav()) return max_extent;
  const std::int64_t growth = std::max<std::int64_t>(result.ratio.up / result.ratio.down, 1);
  const std::int64_t width = std::max(result.shape.rows, input.shape().rows) * growth;
  return std::max((std::int64_t{1} << 19) / width + 1,
                  std::min(32 * result.window, (std::int64_t{1} << 22) / width + result.window));
}

}  // namespace halokit::app
