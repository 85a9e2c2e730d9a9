#include "batch.h"

#include <sys/stat.h>

#include <map>
#include <optional>
#include <set>

#include "core/fail.h"
#include "io/folder.h"
#include "io/formats.h"

namespace halokit::app {
namespace {

namespace fs = std::filesystem;

using FileIdentity = std::pair<dev_t, ino_t>;

std::optional<FileIdentity> identify_regular_file(const fs::path& path) {
  struct stat status {};
  if (stat(path.c_str(), &status) != 0 || !S_ISREG(status.st_mode)) return std::nullopt;
  return FileIdentity{status.st_dev, status.st_ino};
}

fs::path output_name(const fs::path& input, const std::string& format) {
  if (format.empty() && io::find_output_format(input) != nullptr) return input.filename();
  // In "scan.001", what follows the dot is all that tells the files apart.
  const bool typed = io::has_image_extension(input) || io::find_output_format(input) != nullptr;
  return (typed ? input.stem() : input.filename()).concat(".").concat(format.empty() ? "png" : format);
}

}  // namespace

std::vector<Job> plan_batch(const std::vector<fs::path>& inputs, const fs::path& folder,
                            const std::string& format) {
  std::vector<Job> jobs;
  std::map<fs::path, fs::path> input_of;
  for (const fs::path& given : inputs) {
    std::error_code unknown;
    for (const fs::path& input :
         fs::is_directory(given, unknown) ? io::images_in(given) : std::vector{given}) {
      const fs::path output = folder / output_name(input, format);
      if (const auto [other, added] = input_of.emplace(output, input); !added) {
        fail("{:?} and {:?} would both be written to {:?}", other->second.string(), input.string(),
             output.string());
      }
      jobs.push_back({input, output});
    }
  }
  return jobs;
}

void check_inputs_survive(const std::vector<fs::path>& inputs, const std::vector<fs::path>& outputs) {
  std::set<FileIdentity> read;
  for (const fs::path& input : inputs) {
    if (const auto file = identify_regular_file(input)) read.insert(*file);
  }
  std::set<fs::path> written;
  for (const fs::path& output : outputs) {
    std::error_code unknown;
    const bool is_file =
        output.has_filename() && (!fs::exists(output, unknown) || fs::is_regular_file(output, unknown));
    if (is_file && !written.insert(fs::weakly_canonical(fs::absolute(output), unknown)).second && !unknown)
      fail("{:?} is named for two outputs", output.string());
    if (const auto file = identify_regular_file(output); file && read.contains(*file)) {
      fail("cannot write {:?}: it is also an input; choose another output", output.string());
    }
  }
}

void check_inputs_survive(const io::Frames& frames, std::vector<fs::path> given,
                          const std::vector<fs::path>& outputs) {
  for (const io::FrameFile& file : frames.files()) given.emplace_back(file.path);
  check_inputs_survive(given, outputs);
}

}  // namespace halokit::app
