#include "piv/result_folder.h"

#include <algorithm>
#include <set>

#include "canvas.h"
#include "core/fail.h"
#include "files/notes.h"

namespace halokit::app {
namespace {

namespace fs = std::filesystem;

// In place of a fingerprint: for a file that is not to be kept, and for one of version 1.
const std::string void_result = "-", unchecked_result = "?";

std::string file_name(const std::string& name, FieldFormat format) {
  return fmt::format("{}.{}", name, halokit::name_of(format));
}

/// Returns the folder.
const fs::path& make_folder_for(const fs::path& folder, const std::vector<std::string>& names,
                                FieldFormat format) {
  std::set<std::string_view> taken{"mean", "rms"};
  if (format == FieldFormat::txt) taken.insert("settings");
  for (const std::string& name : names) {
    if (!taken.insert(name).second)
      fail("two results would be named {}; rename a frame, or run its folder apart", file_name(name, format));
  }
  make_folder(folder);
  return folder;
}

}  // namespace

ResultFolder::ResultFolder(const fs::path& folder, std::vector<std::string> names, RunSettings settings,
                           bool resume)
    : folder_(make_folder_for(folder, names, settings.format)),
      names_(std::move(names)),
      settings_(std::move(settings)),
      resume_(resume),
      record_(folder) {
  const std::string& earlier = record_.earlier_settings;
  const std::string line = settings_.line(), continued = line + "; begun by version 1";
  continues_version_1_ = resume && !earlier.empty() && earlier != line;
  if (continues_version_1_ && earlier != continued) {
    if (earlier != settings_.line_of_version_1())
      fail("cannot resume: {} was begun with \"{}\", not \"{}\"", folder.string(), earlier, line);
    adopt_version_1();
  }
  refuse_leftovers();
  for (auto& [file, fingerprint] : record_.fingerprints) {
    if (!resume) fingerprint = void_result;
  }
  record_.begin(continues_version_1_ ? continued : line);
}

std::vector<FieldFormat> ResultFolder::formats() const {
  if (settings_.format == FieldFormat::csv) return {FieldFormat::csv};
  return {FieldFormat::csv, settings_.format};
}

void ResultFolder::adopt_version_1() {
  for (const std::string& name : names_) {
    // A file that is older than the settings was left by some run before.
    const std::string file = file_name(name, FieldFormat::csv);
    if (fs::exists(folder_ / file) &&
        fs::last_write_time(folder_ / file) >= fs::last_write_time(record_.path()))
      record_.fingerprints[file] = unchecked_result;
  }
}

void ResultFolder::refuse_leftovers() const {
  std::set<std::string> coming;
  for (const FieldFormat format : formats()) {
    coming.insert({file_name("mean", format), file_name("rms", format)});
    for (const std::string& name : names_) coming.insert(file_name(name, format));
  }
  for (const auto& [file, fingerprint] : record_.fingerprints) {
    if (!coming.contains(file) && fs::exists(folder_ / file))
      fail("{:?} holds results of another run, such as {:?}; name another folder, or move them away",
           folder_.string(), file);
  }
}

std::optional<PivField> ResultFolder::take_finished(std::size_t pair, const std::string& fingerprint) {
  std::string recorded;
  for (const FieldFormat format : formats()) {
    const auto found = record_.fingerprints.find(file_name(names_[pair], format));
    if (found == record_.fingerprints.end() || found->second == void_result ||
        !fs::exists(folder_ / found->first))
      return std::nullopt;
    recorded = found->second;
    if (recorded != fingerprint && recorded != unchecked_result) {
      ++changed_;
      return std::nullopt;
    }
  }
  ++kept_;
  unchecked_ += recorded == unchecked_result ? 1 : 0;
  PivField field = read_field(folder_ / file_name(names_[pair], FieldFormat::csv), settings_.grid);
  statistics_.add(field);
  return field;
}

void ResultFolder::write(const std::string& name, const io::FieldTable& table,
                         const std::string& fingerprint) {
  for (const FieldFormat format : formats()) {
    const std::string file = file_name(name, format);
    // If the run is cut off here, no earlier line may vouch for the new file.
    record_.add(file, void_result);
    write_field(folder_ / file, table, format);
    if (fingerprint != void_result) record_.add(file, fingerprint);
  }
}

void ResultFolder::add(std::size_t pair, const std::string& fingerprint, PivField field) {
  if (writing_.valid()) writing_.get();
  statistics_.add(field);
  writing_ = std::async(std::launch::async, [this, pair, fingerprint, kept = std::move(field)] {
    write(names_[pair], io::FieldTable(kept, settings_.extras), fingerprint);
  });
}

void ResultFolder::finish() {
  if (writing_.valid()) writing_.get();
  std::vector<io::FieldExtra> derivatives = settings_.extras;
  std::erase_if(derivatives, [](io::FieldExtra extra) { return extra < io::FieldExtra::vorticity; });
  const std::vector<std::int64_t>& counts = statistics_.counts();
  const auto write_counted = [&](const std::string& name, io::FieldTable table) {
    table.columns.insert(table.columns.begin() + io::FieldTable::leading,
                         {"count", {counts.begin(), counts.end()}});
    write(name, table, void_result);
  };
  write_counted("mean", io::FieldTable(statistics_.mean(), derivatives));
  write_counted("rms", io::FieldTable(statistics_.rms()));

  if (resume_) fmt::print(stderr, "halokit: {} of {} pairs were already done\n", kept_, names_.size());
  if (changed_ > 0) warn(fmt::format("{} pairs had other frames than before, and were done again", changed_));
  if (unchecked_ > 0)
    warn(fmt::format(
        "{} pairs were kept from halokit 0.1, which did not record their frames or mask and rejected "
        "fewer vectors; without --resume they are done again",
        unchecked_));
}

}  // namespace halokit::app
