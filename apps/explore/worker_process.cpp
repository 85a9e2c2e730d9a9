#include "explore/worker_process.h"

#include "core/stopwatch.h"

namespace halokit::explore {
namespace {

constexpr double patient_seconds = 3600;

}  // namespace

WorkerProcess::WorkerProcess(const Problem& problem, Target target, int threads,
                             const std::filesystem::path& default_kernel)
    : setup_{{"problem", problem.description()},
             {"gpu", target == Target::cuda},
             {"level", name_of(target)},
             {"threads", threads},
             {"default", default_kernel.string()}} {
  Stopwatch stopwatch;
  hardware_ = require(Json::object()).at("hardware");
  start_seconds_ = stopwatch.lap();
}

Json WorkerProcess::ask(const Json& request, double seconds) {
  if (!child_) {
    child_.emplace(std::vector<std::string>{"/proc/self/exe", "explore", "--worker"});
    Json reply = exchange(setup_, patient_seconds);
    // The worker computes its reference output now, outside the candidate's time limit.
    if (!reply.contains("message") && request.contains("measure") &&
        !request["measure"].get<std::string>().empty()) {
      reply = exchange({{"measure", ""}}, patient_seconds);
    }
    if (reply.contains("message")) fail("{}", reply["message"].get<std::string>());
  }
  return exchange(request, seconds);
}

Json WorkerProcess::require(const Json& request) {
  Json reply = ask(request, patient_seconds);
  if (reply.contains("message")) fail("{}", reply["message"].get<std::string>());
  return reply;
}

Json WorkerProcess::exchange(const Json& request, double seconds) {
  child_->write_line(request.dump());
  const Child::Deadline deadline = Child::in_seconds(seconds);
  Json reply;
  // Skips lines that are not JSON objects, such as the message of an abort.
  while (!reply.is_object()) {
    const std::optional<std::string> line = child_->read_line(deadline);
    if (!line) break;
    reply = Json::parse(*line, nullptr, false);
  }
  if (!reply.is_object()) {
    const bool hung = child_->timed_out();
    const std::string ending = child_->finish();
    reply = {
        {"status", hung ? "hung" : "crashed"},
        {"message", hung ? fmt::format("it ran for over {:.0f} s", seconds) : "it ended with " + ending}};
  }
  if (const std::string status = reply.value("status", ""); status == "crashed" || status == "hung")
    child_.reset();
  return reply;
}

}  // namespace halokit::explore
