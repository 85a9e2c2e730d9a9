#pragma once

#include <array>
#include <set>

#include "halokit/io.h"

namespace halokit::io {

/// A part of a file that is carried from input to output as it is.
struct Block {
  enum class Kind { colour_profile, exif, xmp, tiff_tag, png_chunk, jpeg_marker, wav_chunk };
  enum class Holds { always, on_same_grid, in_same_units };

  Kind kind;
  std::string name;  ///< For the user.
  std::string bytes;
  Holds holds = Holds::always;
  std::uint32_t id = 0;    ///< Of a TIFF tag or a JPEG marker. A chunk's bytes start with its own.
  std::uint16_t type = 0;  ///< Of a TIFF tag, whose values are in the host's byte order.
};

Block profile_block(std::string_view bytes);
Block xmp_block(std::string_view bytes);

constexpr double inch = 0.0254, centimetre = 0.01;

struct Resolution {
  double x = 1, y = 1;  ///< Pixels in a unit.
  double unit = 0;      ///< In metres, or 0 if it is not known.

  /// Nothing if the numbers are none, or tell only that pixels are square.
  static std::optional<Resolution> of(double x, double y, double unit);
  /// Whole numbers up to `most` in another unit, if they are within 0.1%.
  [[nodiscard]] std::optional<std::array<std::uint32_t, 2>> rounded(double new_unit, double most) const;
};

/// What an operation does to an image.
struct Change {
  /// Its rows take (x, y, z, 1) of the result to x, y and z in the source.
  using Map = std::array<std::array<double, 4>, 3>;
  static constexpr Map identity{{{1, 0, 0, 0}, {0, 1, 0, 0}, {0, 0, 1, 0}}};

  std::optional<Map> to_source = identity;  ///< None if it is not affine, or not known.
  bool keeps_units = true;                  ///< As a mean does, but not a derivative or a stretch.

  [[nodiscard]] bool keeps_grid() const { return to_source == identity; }
  /// By how much a pixel grows along x, y and z, if it stays a rectangle.
  [[nodiscard]] std::optional<std::array<double, 3>> growth(const std::optional<Resolution>& before) const;
};

struct Description;

struct Metadata {
  Shape shape;  ///< Of the image that it came with.
  std::optional<Resolution> resolution = {};
  std::vector<Block> blocks = {};
  std::shared_ptr<const Description> description = {};  ///< Of a TIFF file, which all its pages share.
  std::vector<PageAxis> axes = {};                      ///< Of those pages.
  std::optional<Change> change = {};                    ///< Since it was read, if that is known.
  std::optional<std::array<double, 3>> growth = {};     ///< Of a pixel by that change; `still_true` sets it.
  std::set<std::string> dropped = {};                   ///< The names of what is not carried.
  std::vector<std::string> remarks = {};                ///< What a user should know of how it was read.

  /// Removes those blocks and returns them. What no encoder takes is named as dropped.
  std::vector<Block> take(Block::Kind kind);
  template <class Test>
  void drop_if(const Test& test) {
    for (const Block& block : blocks) {
      if (test(block)) dropped.insert(block.name);
    }
    std::erase_if(blocks, test);
  }
  /// Of all that is left in it.
  [[nodiscard]] std::vector<std::string> names() const;
};

/// What holds of an image of that shape after the change. The description is left to its `rewrite`.
Metadata still_true(Metadata metadata, Shape shape, const WriteOptions& options);

}  // namespace halokit::io
