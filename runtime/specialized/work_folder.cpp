#include "specialized/work_folder.h"

#include <cstdlib>

#include "core/fail.h"

namespace halokit {

WorkFolder::WorkFolder() {
  std::string name = std::filesystem::absolute(std::filesystem::temp_directory_path()) / "halokit-XXXXXX";
  if (mkdtemp(name.data()) == nullptr)
    fail("cannot make {}: {}", name, std::generic_category().message(errno));
  path_ = name;
}

WorkFolder::~WorkFolder() {
  std::error_code ignored;
  std::filesystem::remove_all(path_, ignored);
}

}  // namespace halokit
