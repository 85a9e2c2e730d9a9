#include "explore/function.h"

#include "specialized/kernel_file.h"

namespace halokit::explore {

void Function::bind(const std::string& argument, const Bindings& values) {
  words.push_back(fmt::format("bind.{}={}", argument, encode_bindings(values)));
}

std::vector<Setting> settings_of(const Knobs& knobs) {
  std::vector<Setting> settings;
  for (const auto& [name, value] : knobs) settings.push_back({name, value});
  return settings;
}

Knobs knobs_of(const VariantInfo& variant) {
  Knobs knobs;
  for (const Setting& setting : variant.settings) knobs[std::string(setting.name)] = setting.value;
  return knobs;
}

}  // namespace halokit::explore
