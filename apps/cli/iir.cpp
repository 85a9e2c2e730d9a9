#include "core/fail.h"
#include "files/notes.h"
#include "ops/signal/design.h"
#include "response_option.h"
#include "signal_command.h"

namespace halokit::app {
namespace {

class Iir : public SignalCommand {
 public:
  explicit Iir(CLI::App& parent)
      : SignalCommand(parent, "iir", "Filter a signal recursively, by second-order sections",
                      "halokit iir ecg.wav clean.wav --sos butter-highpass:0.5 --sos notch:50 --zero-phase") {
    parser_
        .add_option(
            "--sos", filters_,
            fmt::format(
                "A text or NPY file with a row b0,b1,b2,a0,a1,a2 for each section, or: {}. Repeat it to "
                "apply several",
                section_designs))
        ->required()
        ->allow_extra_args(false);
    parser_.add_option("--order", order_, "Of a Butterworth filter")->capture_default_str();
    add_rate("--rate");
    add_options(options_of(options_));
    response_.add_to(parser_);
  }

  void run() override {
    std::vector<std::filesystem::path> files(filters_.begin(), filters_.end());
    SignalInput input = open_input(files);
    files.push_back(input_);
    response_.check(files, output_.path);
    std::vector<double> numbers;
    for (const std::string& filter : filters_) {
      const std::vector<double> own = sections_of(filter);
      numbers.insert(numbers.end(), own.begin(), own.end());
    }
    const ConstView sections = view(numbers.data(), {std::ssize(numbers) / 6, 6});

    // Making it checks the sections.
    IirStream stream(sections, input.shape().rows);
    const Result result{input.shape(), rate_, 16};
    if (options_.zero_phase) {
      run_whole(input, result, std::identity(), [&](const ConstView& signals, const View& out) {
        iir(signals, sections, out, options_, execution());
      });
    } else {
      run_stream(input, result, stream);
    }
    response_.write_of_sections(sections, options_.zero_phase, rate_);
  }

 private:
  [[nodiscard]] std::vector<double> sections_of(const std::string& filter) const {
    const bool is_design = names_sections(filter);
    if (is_design && !rate_) fail("{:?} needs the signal's rate: give --rate", filter);
    if (!is_design && filter.find('/') == std::string::npos && !std::filesystem::exists(filter))
      fail("{:?} is neither a file nor {}", filter, section_designs);
    const io::Image table =
        is_design ? io::Image{iir_sections(filter, *rate_, order_)} : read_numbers(filter, limits());
    const Array& rows = table.pixels;
    if (rows.shape().columns != 6 || rows.shape().channels != 1)
      fail("{:?} has rows of {} numbers, but a section is the six b0, b1, b2, a0, a1, a2", filter,
           rows.shape().columns * rows.shape().channels);
    constexpr std::array<std::string_view, 6> names{"b0", "b1", "b2", "a0", "a1", "a2"};
    if (std::ranges::is_permutation(table.column_names, names) &&
        !std::ranges::equal(table.column_names, names))
      fail("{:?} has the columns {}, but their order must be {}", filter, fmt::join(table.column_names, ", "),
           fmt::join(names, ", "));
    std::vector<double> numbers(rows.shape().samples());
    copy(rows.view(), view(numbers.data(), rows.shape()));
    return numbers;
  }

  std::vector<std::string> filters_;
  int order_ = 4;
  IirOptions options_;
  ResponseOption response_;
};

}  // namespace

std::unique_ptr<Command> iir_command(CLI::App& parent) { return std::make_unique<Iir>(parent); }

}  // namespace halokit::app
