#include "command.h"

#include <fmt/core.h>

#include <limits>
#include <utility>

#include "core/thread_pool.h"

namespace halokit::app {

Command::Command(CLI::App& parent, const std::string& name, const std::string& summary,
                 const std::string& example)
    : parser_(*parent.add_subcommand(name, summary)) {
  parser_.footer("Example:\n  " + example);
  for (const Option& option : options_of(execution_)) add_flag_for(parser_, option)->group("Execution");
  check_flag("--threads", CLI::Range(0, max_threads));
  parser_.add_flag("--timing", timing_, "Print how long each step took")->group("Execution");

  const auto add_limit = [&](const std::string& flag, std::int64_t& limit, const std::string& help) {
    parser_.add_option(flag, limit, fmt::format("{} (default: {})", help, limit))
        ->check(CLI::Range(std::int64_t{1}, std::numeric_limits<std::int64_t>::max()).description(""))
        ->group("Limits on input");
  };
  add_limit("--max-samples", limits_.max_samples, "Rows x columns x channels of an image");
  add_limit("--max-channels", limits_.max_channels, "Channels of an image");
  add_limit("--max-text-bytes", limits_.max_text_bytes, "Size of a text file");
}

void Command::add_options(const OptionList& options) {
  for (const Option& option : options) add_flag_for(parser_, option);
}

void Command::check_flag(const std::string& flag, const CLI::Validator& range) {
  parser_.get_option(flag)->check(range);
}

CLI::Option* Command::add_size(Shape& shape, const std::string& help) {
  const auto assign = [&shape](const std::string& text) { shape = parse_size(text, "--size"); };
  return parser_.add_option_function<std::string>("--size", assign, help)->type_name("WxH");
}

void Command::add_dtype(std::optional<DType>& dtype, const std::string& help) {
  const auto assign = [&dtype](const std::string& name) { dtype = value_named<DType>(name, "--dtype"); };
  parser_.add_option_function<std::string>("--dtype", assign, help)
      ->check(CLI::IsMember(std::vector<std::string>(names_of<DType>.begin(), names_of<DType>.end())))
      ->type_name("");
}

Execution Command::execution() {
  execution_.report = timing_ ? &call_report_ : nullptr;
  return execution_;
}

void Command::finish_reading() { read_seconds_ += stopwatch_.lap(); }

void Command::finish_computing(std::int64_t bytes) {
  call_seconds_ += stopwatch_.lap();
  bytes_ += bytes;
  Report call = std::exchange(call_report_, {});
  if (call.method.empty()) return;
  for (const auto sum : {&Report::startup_seconds, &Report::copy_in_seconds, &Report::compute_seconds,
                         &Report::copy_out_seconds, &Report::flops}) {
    call.*sum += report_.*sum;
  }
  // The report names the method of a typical block, so a block of less work than all before it does not
  // count.
  if (call.flops < 2 * report_.flops)
    std::tie(call.device, call.method, call.variant) =
        std::tie(report_.device, report_.method, report_.variant);
  report_ = std::move(call);
}

void Command::pause_writing() { write_seconds_ += stopwatch_.lap(); }

void Command::finish_writing() {
  if (!timing_) return;
  pause_writing();
  const auto step = [](const char* name, double seconds, const std::string& remark = {}) {
    fmt::print(stderr, "{:<9}{:>10.3f} ms{}\n", name, seconds * 1e3, remark);
  };
  const std::string threads =
      fmt::format(" with {} thread{}", report_.threads, report_.threads == 1 ? "" : "s");
  fmt::print(stderr, "{} on {}, variant {}\n", report_.method,
             report_.device == Device::cuda ? "cuda" : "cpu" + threads, report_.variant);
  step("start-up", report_.startup_seconds);
  step("read", read_seconds_);
  step("copy in", report_.copy_in_seconds);
  const double nanoseconds = report_.compute_seconds * 1e9;
  std::string rates = fmt::format("   {:.1f} GB/s", static_cast<double>(bytes_) / nanoseconds);
  if (report_.flops > 0) rates += fmt::format(", {:.1f} GFLOP/s", report_.flops / nanoseconds);
  step("compute", report_.compute_seconds, rates);
  step("copy out", report_.copy_out_seconds);
  step("write", write_seconds_);
  step("total", read_seconds_ + call_seconds_ + write_seconds_);
}

}  // namespace halokit::app
