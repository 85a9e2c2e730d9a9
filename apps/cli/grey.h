#pragma once

#include <cmath>
#include <optional>

#include "halokit/io.h"

namespace halokit::app {

/// Throws if there are several.
io::Image only_image(const io::Frames& images);

/// An image as one channel: luma (Rec. 601) for colour, and without its alpha.
class Grey {
 public:
  /// `name` is for messages. Throws for more than four channels. Missing samples are `gap`.
  Grey(io::Image image, const std::string& name, double gap = NAN);
  /// Throws unless the file holds one image. `axes` is as for `io::Frames`.
  Grey(const std::filesystem::path& path, const io::ReadLimits& limits, const std::string& axes,
       double gap = NAN)
      : Grey(only_image(io::Frames::pages_of(path, limits, axes)), path.string(), gap) {}

  [[nodiscard]] ConstView view() const;
  [[nodiscard]] Shape shape() const { return view().shape; }

 private:
  Array samples_;
};

/// A template, and the pixels of it that count.
class MaskedTemplate {
 public:
  /// Those are where `mask`, if there is one, is not 0, and the opacity is at least half its highest.
  MaskedTemplate(const std::filesystem::path& path, const Grey* mask, const io::ReadLimits& limits,
                 const std::string& axes);

  [[nodiscard]] ConstView view() const { return samples_->view(); }
  [[nodiscard]] std::optional<ConstView> mask() const;

 private:
  std::optional<Grey> samples_;
  std::optional<Array> mask_;
};

}  // namespace halokit::app
