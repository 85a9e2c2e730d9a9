#pragma once

#include <algorithm>
#include <sstream>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

namespace halokit::schedules {

/// One field of a struct of knobs, with its legal range. The struct lists them in `ranges()`.
template <class Knobs>
struct Knob {
  std::string_view name;
  int Knobs::*field;
  int min;
  int max;
};

/// Reads "name:value,name:value". Knobs that are not named keep their defaults.
template <class Knobs>
Knobs parse_knobs(const std::string& text) {
  Knobs knobs;
  const auto ranges = Knobs::ranges();
  std::istringstream items(text);
  for (std::string name, value; std::getline(items, name, ':') && std::getline(items, value, ',');) {
    const auto knob =
        std::find_if(ranges.begin(), ranges.end(), [&](const auto& k) { return k.name == name; });
    if (knob == ranges.end()) throw std::invalid_argument("there is no knob named " + name);
    const int number = std::stoi(value);
    if (number < knob->min || number > knob->max) {
      std::ostringstream message;
      message << "knob " << name << " must be from " << knob->min << " to " << knob->max << ", not "
              << number;
      throw std::invalid_argument(message.str());
    }
    knobs.*(knob->field) = number;
  }
  return knobs;
}

template <class Number>
Number round_up(const Number& value, int multiple) {
  return (value + multiple - 1) / multiple * multiple;
}

}  // namespace halokit::schedules
