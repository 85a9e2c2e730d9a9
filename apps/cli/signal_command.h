#pragma once

#include "command.h"
#include "progress.h"
#include "signal_output.h"

namespace halokit::app {

/// A subcommand that makes one file of signals from another.
class SignalCommand : public Command {
 public:
  SignalCommand(CLI::App& parent, const std::string& name, const std::string& summary,
                const std::string& example);

 protected:
  /// What a filter makes of the input.
  struct Result {
    Shape shape;  ///< Its columns are 0 if the input's length is not known.
    std::optional<double> rate;
    std::int64_t window = 1;  ///< The samples that an output reads.
    Ratio ratio = {1, 1};     ///< Of its rate to the input's, in lowest terms.
  };

  /// Adds `--rate`, or another name for the input's.
  void add_rate(const std::string& flag);

  /// Sets `rate_` from the file, unless it is given. `others` are the further files that are read.
  SignalInput open_input(std::vector<std::filesystem::path> others = {});

  /// Block by block, through one of the library's streams.
  template <class Stream>
  void run_stream(SignalInput& input, const Result& result, Stream& stream) {
    constexpr bool lags = requires { stream.flush_shape(); };
    write_result(input, result, [&](SignalSink& sink) {
      ProgressMeter progress("samples", input.shape().columns);
      input.for_each_block(block_length(input, result), [&](const ConstView& block) {
        std::int64_t outputs = block.shape.columns;
        if constexpr (lags) outputs = stream.output_shape(outputs).columns;
        produce(sink, outputs, bytes_of(block),
                [&](const View& out) { stream.process(block, out, execution()); });
        progress.advance(block.shape.columns);
      });
      if constexpr (lags)
        produce(sink, stream.flush_shape().columns, 0,
                [&](const View& out) { stream.flush(out, execution()); });
      stream.reset();
    });
  }

  /// For a filter that needs all of its signals at once. `outputs(samples)` is the length of its result.
  void run_whole(SignalInput& input, Result result, const std::function<std::int64_t(std::int64_t)>& outputs,
                 const std::function<void(const ConstView&, const View&)>& filter);

  std::filesystem::path input_;
  SignalOutput output_;
  std::optional<double> rate_;

 private:
  /// `pass` gives the whole result to a sink. To normalize WAV, it runs twice.
  void write_result(const SignalInput& input, const Result& result,
                    const std::function<void(SignalSink&)>& pass);
  void produce(SignalSink& sink, std::int64_t outputs, std::int64_t bytes_read,
               const std::function<void(const View&)>& compute);
  [[nodiscard]] std::int64_t block_length(const SignalInput& input, const Result& result) const;

  std::string axes_;
  std::vector<std::string> columns_;
  std::string rate_flag_;
  std::int64_t block_ = 0;
};

}  // namespace halokit::app
