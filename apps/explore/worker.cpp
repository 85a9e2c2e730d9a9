// Candidates run in a process of their own, which one that crashes or hangs takes with it.

#include <sys/prctl.h>

#include <algorithm>
#include <csignal>
#include <iostream>
#include <mutex>

#include "bench/measure.h"
#include "exec/executor.h"
#include "explore/candidate_file.h"
#include "explore/compare.h"
#include "explore/explore.h"
#include "explore/log.h"
#include "explore/worker_process.h"
#include "specialized/cache.h"

namespace halokit::explore {
namespace {

/// The words that all launches of a kernel have in common.
struct Observation {
  Bindings sizes;
  Bindings all;
  std::mutex mutex;

  void add(std::span<const Word> words) {
    const std::lock_guard lock(mutex);
    if (all.empty()) {
      for (const Word word : words) {
        all.emplace_back(word.bits);
        sizes.push_back(word.is_coefficient ? std::nullopt : all.back());
      }
    }
    for (std::size_t i = 0; i < words.size(); ++i) {
      if (all[i] != words[i].bits) all[i] = sizes[i] = std::nullopt;
    }
  }
};

class Worker {
 public:
  explicit Worker(const Json& setup)
      : problem_(Problem::from(setup.at("problem"))), execution_{setup.at("gpu") ? Device::cuda : Device::cpu,
                                                                 setup.at("threads"),
                                                                 nullptr,
                                                                 nullptr,
                                                                 nullptr,
                                                                 &overrides_} {
    if (!setup.at("gpu"))
      overrides_.cpu_level = value_named<Target>(setup.at("level").get<std::string>(), "the level");
    const Executor executor(execution_, {});
    default_kernel_ = setup.at("default");
    hardware_ = cache::hardware_of(executor.call().target, executor.call().queue.gpu);
    workload_ = problem_->prepare(executor.call().memory(), false);
  }

  Json answer(const Json& request) {
    if (request.contains("observe")) return observe(request["observe"]);
    if (request.contains("race")) return {{"seconds", race(request["race"])}};
    if (request.contains("measure"))
      return measure(request["measure"], request.value("promising", 0.0),
                     request.value("hopeless", HUGE_VAL));
    return {{"hardware", hardware_}};
  }

  /// A GPU stays unusable after a fault in a kernel.
  [[nodiscard]] bool is_usable() const {
    try {
      if (execution_.device == Device::cuda) synchronize();
      return true;
    } catch (const Error&) {
      return false;
    }
  }

 private:
  /// An empty path stands for the shipped variants, and gives null; or for a pipeline's default kernel.
  Specialized* load(const std::string& path) {
    if (path.empty()) return default_kernel_.empty() ? nullptr : load(default_kernel_);
    if (!loaded_.contains(path)) loaded_[path] = &read_candidate(path).load();
    return loaded_[path];
  }

  template <class Work>
  auto with(const Specialized* kernel, Work&& work) {
    overrides_.find_specialized = [this, kernel](const ProblemKey& key) -> const Specialized* {
      if (!key.sizes.starts_with(problem_->key_prefix())) return nullptr;
      const std::lock_guard lock(key_mutex_);
      key_ = key;
      return kernel;
    };
    workload_.restart();
    return work();
  }

  /// Runs `work` with the kernel, and reports its arguments. Nothing if it was never launched.
  template <class Work>
  Json watching(Specialized& kernel, Work&& work) {
    const auto seen = std::make_shared<Observation>();
    kernel.observer = [seen](std::span<const Word> words) { seen->add(words); };
    with(&kernel, work);
    kernel.observer = {};
    if (seen->all.empty()) return {};
    return {{"build", kernel_build()},
            {"sizes", encode_bindings(seen->sizes)},
            {"all", encode_bindings(seen->all)}};
  }

  /// Lets the library prepare its launches for these knobs, without a kernel to launch.
  Json observe(const Json& candidate) {
    const Target target = execution_.device == Device::cuda ? Target::cuda : Target::baseline;
    const KernelFile file{
        kernel_build(),       "", "", candidate.at("algorithm"), "observed", target, problem_->kernel_dtype(),
        candidate.at("knobs")};
    const Json arguments = watching(file.load(), [&] { workload_.result(execution_); });
    if (arguments.is_null()) fail("the library would not use these knobs for this problem");
    return {{"arguments", arguments}};
  }

  /// Describes the first wrong output of the kernel that is in use, if there is one.
  std::string check() {
    return workload_.check ? workload_.check(execution_)
                           : first_difference(workload_.result(execution_), expected_, problem_->tolerance());
  }

  /// A candidate's time is `relative` to the shipped one. Over `hopeless`, one short run is all that it gets.
  Json measure(const std::string& path, double promising, double hopeless) {
    Specialized* const kernel = load(path);
    if (std::isfinite(hopeless)) {
      const double relative = time(kernel, 0) / time(load(""), 0);
      // A second look keeps a hiccup of the machine from dropping a good one.
      if (relative > hopeless && time(kernel, 0) / time(load(""), 0) > hopeless)
        return {{"status", "slow"}, {"relative", relative}};
    }
    if (expected_.data() == nullptr && !workload_.check) {
      expected_ = with(nullptr, [&] {
        return problem_->prepare(bench::memory_of(execution_.device), true).result(execution_);
      });
    }
    Json reply;
    std::string difference;
    const auto checking = [&] { difference = check(); };
    if (path.empty()) {
      with(kernel, checking);
      if (!difference.empty())
        fail("the problem is too sensitive to rounding to check candidates on: {}", difference);
      Report report;
      with(kernel, [&] {
        workload_.run({execution_.device, execution_.threads, nullptr, &report, nullptr, &overrides_});
      });
      reply = {{"method", report.method}, {"variant", report.variant}, {"key", key_.sizes}};
      if (!key_.coefficients.empty()) reply["key_with_coefficients"] = cache::problem_text(key_, true);
    } else if (workload_.check) {
      with(kernel, checking);
    } else if ((reply["arguments"] = watching(*kernel, checking)).is_null()) {
      return {{"status", "unsuited"}, {"message", "the library would not use these knobs for this problem"}};
    }
    if (!difference.empty()) return {{"status", "wrong"}, {"message", difference}};
    reply["status"] = "ok";
    if (path.empty()) {
      reply["seconds"] = time(kernel, 0.08);
    } else {
      reply["relative"] = relative_time(path, promising);
    }
    return reply;
  }

  /// One that seems `promising` gets the median of three races, so that no fluke takes a place in the final.
  double relative_time(const std::string& path, double promising) {
    std::vector<double> ratios;
    do {
      const std::vector<double> seconds = race({"", path});
      ratios.push_back(seconds[1] / seconds[0]);
    } while (ratios.size() < 3 && ratios.front() < promising);
    std::ranges::sort(ratios);
    return ratios[ratios.size() / 2];
  }

  /// With no budget, that of one warm run.
  double time(const Specialized* kernel, double budget) {
    return with(kernel, [&] {
      return bench::median_seconds([&] { workload_.run(execution_); }, execution_.device, budget);
    });
  }

  /// By turns, so that a drift of the clock or the load affects all alike. Each gets the median of its ratios
  /// to the first, times the first's median.
  std::vector<double> race(const std::vector<std::string>& paths) {
    const Turns plan(time(load(paths.back()), 0), execution_.device == Device::cuda);
    std::vector<std::vector<double>> turns(paths.size());
    for (int turn = 0; turn < plan.count; ++turn) {
      for (std::size_t i = 0; i < paths.size(); ++i)
        turns[i].push_back(time(load(paths[i]), plan.budget) / (i > 0 ? turns[0].back() : 1));
    }
    std::vector<double> seconds;
    for (std::vector<double>& values : turns) {
      std::ranges::sort(values);
      seconds.push_back(values[values.size() / 2] * (seconds.empty() ? 1 : seconds.front()));
    }
    return seconds;
  }

  std::unique_ptr<Problem> problem_;
  Overrides overrides_;
  Execution execution_;
  std::string hardware_;
  std::string default_kernel_;
  Workload workload_;
  Array expected_;
  std::mutex key_mutex_;
  ProblemKey key_;
  std::map<std::string, Specialized*> loaded_;
};

}  // namespace

void serve_as_worker() {
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  std::optional<Worker> worker;
  for (std::string line; std::getline(std::cin, line);) {
    Json reply;
    try {
      const Json request = Json::parse(line);
      reply = (worker ? *worker : worker.emplace(request)).answer(request);
    } catch (const std::exception& error) {
      reply = {{"status", "failed"}, {"message", error.what()}};
      if (!worker || !worker->is_usable()) reply["status"] = "crashed";
    }
    std::cout << line_of(reply) << std::endl;
  }
}

}  // namespace halokit::explore
