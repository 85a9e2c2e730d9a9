#include "explore/explore.h"

#include "command.h"
#include "exec/call.h"
#include "explore/verdict.h"
#include "problem_options.h"

namespace halokit::app {
namespace {

/// What `explore` and `specialize` share.
class SearchCommand : public Command {
 protected:
  SearchCommand(CLI::App& parent, const std::string& name, const std::string& summary,
                const std::string& example)
      : Command(parent, name, summary, example), problem_(parser_) {
    parser_
        .add_option_function<std::vector<std::string>>(
            "--knob",
            [this](const auto& texts) {
              for (const auto& text : texts) add_knob(text);
            },
            "Fixes a knob, or lists its values; other knobs then stay as they ship")
        ->type_name("NAME=V,V,..")
        ->allow_extra_args(false);
    parser_.add_option("--budget", request_.budget, "Seconds to search for")->check(CLI::Range(0.0, 1e9));
    parser_.add_option("--seed", request_.seed, "Of the search (default: 1)");
    parser_
        .add_option("--pack", request_.pack, "Only compile, into this folder, for `halokit explore --run`")
        ->type_name("DIR");
    parser_.add_option("--candidates", request_.candidates, "The most to pack (default: 100)")
        ->check(CLI::Range(1, 100'000));
    parser_.add_option(
        "--target", target_,
        "baseline, avx2, avx512, cuda, arm-64-linux or another Halide target (default: this processor)");
  }

  explore::Request& request() {
    request_.problem = problem_.describe(limits());
    request_.free_size = !problem_.has_size();
    if (request_.free_size && request_.emit.empty()) throw CLI::RequiredError("--size");
    request_.threads = Call::on_cpu(execution()).threads;
    request_.has_threads = execution().threads > 0;
    const Device device = execution().device;
    explore::choose_target(request_, target_, device);
    if (device != Device::automatic && (device == Device::cuda) != (request_.target == Target::cuda))
      throw CLI::ValidationError("--target", "'" + target_ + "' is for another device");
    request_.problem_words = problem_words();
    return request_;
  }

  ProblemOptions problem_;
  explore::Request request_;

 private:
  [[nodiscard]] std::string problem_words() const {
    std::vector<std::string> words;
    for (const CLI::Option* const option : parser_.get_options()) {
      const std::string name = option->get_name();
      const bool is_kept = option->get_positional() || option->get_group() == "Problem" ||
                           name == "--target" || name == "--device" || name == "--threads";
      if (!is_kept || option->count() == 0) continue;
      std::vector<std::string> values = option->results();
      if (option->get_delimiter() == ',') values = {fmt::format("{}", fmt::join(values, ","))};
      for (const std::string& value : values) {
        if (!option->get_positional()) words.push_back(name);
        if (option->get_expected_min() > 0) words.push_back(explore::shell_word(value));
      }
    }
    return fmt::format("{}", fmt::join(words, " "));
  }

  void add_knob(const std::string& text) {
    std::istringstream stream(text);
    std::string name;
    std::getline(stream, name, '=');
    std::set<int> values;
    char comma = ',';
    for (int value = 0; comma == ',' && stream >> value; stream >> comma) {
      values.insert(value);
      comma = 0;
    }
    if (comma != 0)
      throw CLI::ValidationError("--knob", "'" + text + "' is not NAME=V,V,.., such as tile_width=32,64");
    request_.knobs[name].assign(values.begin(), values.end());
  }

  std::string target_;
};

class Explore : public SearchCommand {
 public:
  explicit Explore(CLI::App& parent)
      : SearchCommand(
            parent, "explore", "Search for the fastest schedule of a problem",
            "halokit explore convolve --size 1920x1080 --kernel random:7x7 --budget 60 --log blur.jsonl") {
    parser_.add_option("--log", request_.log,
                       "Record the trials here, or resume from it; with --pack, search near its best");
    parser_.add_flag("!--no-baselines", request_.baselines,
                     "Leave out the unscheduled pipeline and the autoschedulers");
    parser_.add_option("--run", run_, "Measure a pack, which needs no compiler")
        ->type_name("DIR")
        ->excludes("ALGORITHM");
    parser_.add_flag("--list-knobs", lists_knobs_, "Explain the knobs of ALGORITHM, with their ranges")
        ->needs("ALGORITHM");
    parser_.add_flag("--worker", worker_)->group("");
  }

  void run() override {
    if (worker_) return explore::serve_as_worker();
    if (lists_knobs_) return explore::list_knobs(problem_.operation(), problem_.method());
    if (!run_.empty()) return explore::run_pack(run_, request_.log, Call::on_cpu(execution()).threads);
    explore::explore(request());
  }

 private:
  std::filesystem::path run_;
  bool lists_knobs_ = false;
  bool worker_ = false;
};

class Specialize : public SearchCommand {
 public:
  explicit Specialize(CLI::App& parent)
      : SearchCommand(parent, "specialize", "Compile a kernel for one problem, into the cache or a library",
                      "halokit specialize convolve --size 1920x1080 --kernel k.txt --coefficients") {
    request_.name = "halokit_kernel";
    parser_.add_option("--log", request_.log,
                       "Take the best knobs of this exploration, instead of searching");
    parser_.add_flag("--coefficients", request_.coefficients, "Compile in the taps, weights or angle too")
        ->excludes("--arguments");
    auto* const emit =
        parser_.add_option("--emit", request_.emit, "Write a static library and a C header here instead")
            ->type_name("DIR")
            ->excludes("--pack");
    parser_.add_option("--name", request_.name, "Of the emitted function (default: halokit_kernel)")
        ->needs(emit);
    parser_.add_option("--kernel-file", kernel_file_)->group("");
  }

  void run() override {
    if (!kernel_file_.empty()) return explore::compile_default(request(), kernel_file_);
    explore::specialize(request());
  }

 private:
  std::filesystem::path kernel_file_;  ///< How the library has a pipeline compiled.
};

}  // namespace

std::unique_ptr<Command> explore_command(CLI::App& parent) { return std::make_unique<Explore>(parent); }
std::unique_ptr<Command> specialize_command(CLI::App& parent) { return std::make_unique<Specialize>(parent); }

}  // namespace halokit::app
