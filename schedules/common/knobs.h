#pragma once

#include <algorithm>
#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

/// Knobs are the numbers that a schedule leaves open. The runtime reads them too, so no header of knobs
/// includes Halide.
namespace halokit::schedules {

/// The value that a tuned table or the explorer gives a knob.
struct Setting {
  std::string_view name;
  int value;
};

struct KnobRange {
  std::string_view name;
  int usual;
  int min;
  int max;
  std::string_view help;
};

/// The base of a struct of knobs, each of which is declared once, as in `int band = knob("band", 4, 1, 32)`:
/// its name, its default and its range. One that can be explored also has its help, which `--list-knobs`
/// prints. `Knobs{KnobSet(settings)}` has the values of `settings`.
class KnobSet {
 public:
  /// What a table's `if` can test: "rows_at_most": 3 means `facts.rows <= 3`, "rows_at_least" likewise,
  /// and "interleaved": true means `facts.interleaved`. A key that is no fact fails the build.
  struct Facts {};

  /// `listing`, if given, collects the declarations.
  constexpr explicit KnobSet(std::span<const Setting> settings = {},
                             std::vector<KnobRange>* listing = nullptr)
      : settings_(settings), listing_(listing) {}

  /// Whether a kernel with these knobs gives the right result. An `if` only says where it is fastest.
  [[nodiscard]] constexpr bool can_take(const auto& /*facts*/) const { return true; }

 protected:
  constexpr int knob(std::string_view name, int usual, int min, int max, std::string_view help = {}) {
    if (listing_ != nullptr) listing_->push_back({name, usual, min, max, help});
    const auto given = std::find_if(settings_.begin(), settings_.end(),
                                    [&](const Setting& setting) { return setting.name == name; });
    return given != settings_.end() ? given->value : usual;
  }
  constexpr bool flag(std::string_view name, std::string_view help = {}) {
    return knob(name, 0, 0, 1, help) != 0;
  }

  constexpr int shared_kib_knob() {
    return knob("shared_kib", 64, 64, 227,
                "CUDA: the shared memory that a GPU must offer a block. Every supported GPU has 64");
  }
  constexpr int registers_knob() {
    return knob("registers", 255, 32, 255, "CUDA: the most registers that a thread gets. A block has 65536");
  }

 private:
  std::span<const Setting> settings_;
  std::vector<KnobRange>* listing_;
};

/// What a launch needs to know of any CUDA kernel.
struct LaunchKnobs : KnobSet {
  int shared_kib = shared_kib_knob();
  int registers = registers_knob();
};

/// For stages that compute each output on its own.
struct BlockKnobs : KnobSet {
  /// Outputs of a CPU task, or of a CUDA block with a thread for each column.
  int tile_width = knob("tile_width", 128, 32, 65536);
  int tile_height = knob("tile_height", 8, 1, 64);
};

template <class Knobs>
std::vector<KnobRange> knob_ranges() {
  std::vector<KnobRange> ranges;
  static_cast<void>(Knobs{KnobSet({}, &ranges)});
  return ranges;
}

template <class Number>
constexpr Number round_up(const Number& value, int multiple) {
  return (value + multiple - 1) / multiple * multiple;
}

}  // namespace halokit::schedules
