#include "piv/run_record.h"

#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include <fstream>
#include <iomanip>
#include <sstream>

#include "core/fail.h"

namespace halokit::app {
namespace {

std::string record_line(const std::string& file, const std::string& fingerprint) {
  std::ostringstream line;
  line << fingerprint << ' ' << std::quoted(file);
  return line.str();
}

}  // namespace

RunRecord::RunRecord(const std::filesystem::path& folder)
    : path_(folder / "settings.txt"), lock_(open(folder.c_str(), O_RDONLY | O_CLOEXEC)) {
  // A file system without locks gives another error, and must still serve.
  if (flock(lock_, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK) {
    close(lock_);
    fail("another run is writing to {:?}", folder.string());
  }
  std::ifstream file(path_);
  std::getline(file, earlier_settings);
  for (std::string fingerprint, name; file >> fingerprint >> std::quoted(name);)
    fingerprints[name] = fingerprint;
}

RunRecord::~RunRecord() { close(lock_); }

void RunRecord::begin(const std::string& settings) {
  io::write_atomically(path_, [&](std::ostream& out) {
    out << settings << '\n';
    for (const auto& [file, fingerprint] : fingerprints) out << record_line(file, fingerprint) << '\n';
  });
  lines_.emplace(path_, io::RowWriter::Existing::append);
}

void RunRecord::add(const std::string& file, const std::string& fingerprint) {
  lines_->write(record_line(file, fingerprint));
}

}  // namespace halokit::app
