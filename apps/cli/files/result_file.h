#pragma once

#include "files/gaps.h"
#include "io/metadata/metadata.h"

namespace halokit::app {

/// The type of a picture that keeps the depth of such samples.
DType picture_type(DType samples);

/// A file of images or volumes, which keeps what still holds of their sources' metadata.
class ResultFile {
 public:
  /// `axes` are those of its pages, and `depth_axis` the one that volumes lie along. An NPY file gets the
  /// axes of `array` if it has any; or else those of the pages, unless they are a plain stack.
  ResultFile(const std::filesystem::path& path, std::vector<io::PageAxis> axes,
             std::optional<std::size_t> depth_axis, const io::ArrayLayout& array, std::int64_t channels);

  /// What a result was made from, and how.
  struct Source {
    const io::Image& image;
    const Gaps& gaps;
    io::Change change = {};
    std::optional<Gaps::Overlay> overlay = {};  ///< None if pixels have moved.
  };

  /// Takes the items in the order of `Items`, each volume as a tall image.
  io::WriteResult add(Array& result, const Source& source, io::WriteOptions options);

 private:
  struct Item {
    ConstView tall;
    Array samples, mask;  ///< The first is empty unless it holds `tall`.
    io::WriteOptions options;
  };

  [[nodiscard]] std::shared_ptr<io::Metadata> metadata_of(const Source& source, Shape plane) const;

  std::vector<io::PageAxis> axes_;
  std::int64_t depth_ = 1;
  std::size_t interleaved_ = 1;  ///< The volumes whose planes take turns, as channels do in ImageJ.
  io::PageWriter writer_;
  std::vector<Item> waiting_;
};

}  // namespace halokit::app
