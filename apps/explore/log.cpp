#include "explore/log.h"

#include <algorithm>
#include <fstream>

namespace halokit::explore {
namespace {

constexpr int log_version = 1;

bool is_same(const Json& a, const Json& b) {
  return a.at("kind") == b.at("kind") && a.at("knobs") == b.at("knobs");
}

/// The next record must start on a line of its own.
void cut_torn_line(const std::filesystem::path& path) {
  std::ostringstream text;
  text << std::ifstream(path).rdbuf();
  const std::size_t whole = text.view().rfind('\n') + 1;
  if (whole == text.view().size()) return;
  if (Json::accept(text.view().substr(whole))) {
    std::ofstream(path, std::ios::app) << '\n';
  } else {
    std::filesystem::resize_file(path, whole);
  }
}

}  // namespace

std::string line_of(const Json& record) { return record.dump(-1, ' ', true, Json::error_handler_t::replace); }

Log Log::read(const std::filesystem::path& path) {
  std::ifstream file(path);
  if (!file) fail("cannot read {:?}: {}", path.string(), std::generic_category().message(errno));
  Log log;
  std::int64_t number = 0;
  for (std::string line; std::getline(file, line);) {
    ++number;
    if (line.find_first_not_of(" \t\r") == std::string::npos) continue;
    const Json record = Json::parse(line, nullptr, false);
    if (record.is_discarded() && file.eof() && !log.header_.is_null()) break;
    const std::string type = record.is_object() ? record.value("record", "") : "";
    if (type == "header" && log.header_.is_null()) {
      if (record.value("version", 0) != log_version) {
        fail("{:?} has format version {}, but only {} is known", path.string(), record.value("version", 0),
             log_version);
      }
      log.header_ = record;
    } else if (type == "trial" && !log.header_.is_null()) {
      log.trials_.push_back(record);
    } else if (type == "final" && !log.header_.is_null()) {
      log.final_ = record.at("results");
    } else {
      fail("line {} of {:?} is no record of an exploration", number, path.string());
    }
  }
  if (log.header_.is_null()) fail("{:?} is empty", path.string());
  return log;
}

Log::Log(const std::filesystem::path& path, Json header) {
  header.update({{"record", "header"}, {"version", log_version}, {"halokit", version()}});
  if (std::filesystem::is_regular_file(path) && !std::filesystem::is_empty(path)) {
    *this = read(path);
    for (const char* field : {"problem", "target", "hardware", "threads"}) {
      if (header_[field] != header[field])
        fail("{:?} is a log with another {}; name a new file", path.string(), field);
    }
    cut_torn_line(path);
  }
  if (!path.empty()) file_ = std::make_unique<io::RowWriter>(path, io::RowWriter::Existing::append);
  if (header_.is_null()) write(header_ = std::move(header));
}

void Log::add_trial(Json trial) {
  trial["record"] = "trial";
  write(trials_.emplace_back(std::move(trial)));
}

void Log::add_final(const Json& results) {
  final_ = results;
  write({{"record", "final"}, {"results", results}});
}

void Log::write(const Json& record) {
  if (file_) file_->write(line_of(record));
}

const Json* Log::find(const Json& candidate) const {
  const auto found = std::find_if(trials_.begin(), trials_.end(),
                                  [&](const Json& trial) { return is_same(trial, candidate); });
  return found == trials_.end() ? nullptr : &*found;
}

std::vector<Json> Log::ranked(bool by_final) const {
  std::vector<Json> right;
  std::copy_if(trials_.begin(), trials_.end(), std::back_inserter(right),
               [](const Json& trial) { return trial.at("status") == "ok"; });
  // The others were timed against the shipped kernel too, which the final has timed again.
  double drift = 1;
  for (const Json& result : final_) {
    if (by_final && result.at("kind") == "shipped" && find(result) != nullptr)
      drift = result.at("seconds").get<double>() / find(result)->at("seconds").get<double>();
  }
  for (Json& trial : right) {
    trial["seconds"] = trial.at("seconds").get<double>() * drift;
    for (const Json& result : final_) {
      if (!by_final || !is_same(trial, result)) continue;
      trial.update(result);
      trial["finalist"] = true;
    }
  }
  const auto order = [](const Json& trial) {
    return std::pair(!trial.contains("finalist"), trial.at("seconds").get<double>());
  };
  std::stable_sort(right.begin(), right.end(),
                   [&](const Json& a, const Json& b) { return order(a) < order(b); });
  return right;
}

double Log::shipped_seconds() const {
  for (const Json& trial : ranked()) {
    if (trial.at("kind") == "shipped") return trial.at("seconds");
  }
  fail("the log has no time for the shipped kernel");
}

}  // namespace halokit::explore
