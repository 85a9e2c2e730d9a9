#pragma once

#include <functional>
#include <span>

#include "io/metadata/metadata.h"

/// The conventions by which the ImageDescription of a TIFF file's first page describes all pages.
namespace halokit::io {

/// What is there to describe.
struct Pages {
  std::int64_t count = 1;
  Shape shape;
  bool is_planar = false;
};

/// The pages that are being written, and what happened to them.
struct Rewriting {
  Pages pages;
  DType dtype;
  const std::vector<PageAxis>& axes;
  const Change& change;
  std::optional<std::array<double, 3>> growth;  ///< As `Change` gives it.
  std::set<std::string>& dropped;
};

struct Description {
  std::string name = {};  ///< For the user; empty if it says nothing but the size.
  std::vector<PageAxis> axes = {};
  /// The pages that it claims, which may lie one after the other behind a single directory.
  std::int64_t claimed_pages = 1;
  std::string doubt = {};           ///< As in `FrameFile`.
  bool holds_counts = false;        ///< Any palette or inversion is only for display.
  bool is_planar = false;           ///< Its shape has the channels before the rows, and so must a result's.
  bool splits_samples = false;      ///< What a directory calls its samples are pages: the last of the axes.
  std::optional<double> unit = {};  ///< Of the resolution tags, in place of their own.
  std::optional<Resolution> resolution = {};  ///< If it has one of its own.
  std::int64_t series = 1;                    ///< The runs of pages that each start with a description.
  /// The text for a result. Null if none would be true.
  std::function<std::string(const Rewriting&)> rewrite = {};
};

// Each gives nothing for a text of another kind. The axes may not fit the pages.
std::optional<Description> imagej_description(std::string_view text, const Pages& pages);
std::optional<Description> ome_description(std::string_view text, const Pages& pages);
/// tifffile's JSON.
std::optional<Description> shaped_description(std::string_view text, const Pages& pages);

/// That JSON, for pages whose axes came from elsewhere.
std::string describe_axes(const Rewriting& result);

/// In metres, or 0 if it is not a length that microscopes use.
double length_of_unit(std::string_view unit);

/// The product of the extents, or -1 if they are not those of a file.
std::int64_t pages_along(std::span<const PageAxis> axes);
/// 1 if no axis has that letter.
std::int64_t extent_along(const std::vector<PageAxis>& axes, char letter);
/// As in "5 t by 2 c".
std::string describe_extents(const std::vector<PageAxis>& axes);

}  // namespace halokit::io
