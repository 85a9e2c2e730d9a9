#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <vector>

#include "core/fail.h"

namespace halokit::io {

/// Turns indices into 8-bit pixels: of one channel if every colour is grey, else of three; and opacity if
/// given.
class Palette {
 public:
  using Colour = std::array<std::uint8_t, 4>;  ///< Red, green, blue, opacity.

  Palette(std::vector<Colour> colours, bool has_alpha)
      : colours_(std::move(colours)),
        has_alpha_(has_alpha),
        grey_(std::all_of(colours_.begin(), colours_.end(),
                          [](Colour c) { return c[0] == c[1] && c[0] == c[2]; })) {}

  [[nodiscard]] int channels() const { return (grey_ ? 1 : 3) + (has_alpha_ ? 1 : 0); }

  /// Works backwards, so that `pixels` may start where `indices` does.
  template <class Index>
  void expand(const Index* indices, std::int64_t count, std::uint8_t* pixels) const {
    const int step = channels();
    for (std::int64_t i = count - 1; i >= 0; --i) {
      const std::size_t index = indices[i];
      if (index >= colours_.size())
        fail("index {} is outside its palette of {} colours", index, colours_.size());
      const Colour colour = colours_[index];
      std::uint8_t* pixel = pixels + i * step;
      *pixel++ = colour[0];
      if (!grey_) {
        *pixel++ = colour[1];
        *pixel++ = colour[2];
      }
      if (has_alpha_) *pixel = colour[3];
    }
  }

 private:
  std::vector<Colour> colours_;
  bool has_alpha_;
  bool grey_;
};

}  // namespace halokit::io
