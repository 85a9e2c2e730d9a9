#include "grey.h"

#include "core/fail.h"
#include "core/views.h"
#include "files/gaps.h"
#include "files/notes.h"
#include "halokit/copy.h"
#include "io/convert.h"

namespace halokit::app {

io::Image only_image(const io::Frames& images) {
  if (images.size() > 1)
    fail("{} is one of {} pages or frames, but a single image is needed", images.name(0), images.size());
  return with_remarks(images.read(0), images.name(0));
}

Grey::Grey(io::Image image, const std::string& name, double gap) {
  image = with_gaps(std::move(image), gap);
  samples_ = std::move(image.pixels);
  const std::int64_t channels = samples_.shape().channels;
  if (channels > 4) {
    fail("{} has {} channels, so it is neither grey nor colour{}", name, channels,
         image.layout.axes.empty() ? "" : "; --axes says what the axes of an NPY file are");
  }
  if (channels > 2) samples_ = io::luma_of(samples_);
}

ConstView Grey::view() const { return channel_of(samples_.view(), 0); }

MaskedTemplate::MaskedTemplate(const std::filesystem::path& path, const Grey* mask,
                               const io::ReadLimits& limits, const std::string& axes) {
  const auto as_doubles = [](const ConstView& plane) {
    Array doubles(plane.shape, DType::float64);
    copy(plane, doubles.view(), {Device::cpu});
    return doubles;
  };
  if (mask != nullptr) mask_ = as_doubles(mask->view());
  io::Image image = only_image(io::Frames::pages_of(path, limits, axes));
  const auto [rows, columns, channels] = image.pixels.shape();
  // A mask of another size is left for matching to refuse.
  if (image.has_alpha && (!mask_ || mask_->shape() == Shape{rows, columns})) {
    Array shown = as_doubles(channel_of(image.pixels.view(), channels - 1));
    const std::span opacities(static_cast<double*>(shown.data()), rows * columns);
    const double least = std::ranges::max(opacities) / 2;
    for (std::size_t index = 0; index < opacities.size(); ++index) {
      const bool is_masked = mask_ && static_cast<const double*>(mask_->data())[index] == 0;
      opacities[index] = !is_masked && opacities[index] >= least && least > 0 ? 1 : 0;
    }
    if (std::ranges::min(opacities) == 0) mask_ = std::move(shown);
  }
  samples_.emplace(std::move(image), path.string());
}

std::optional<ConstView> MaskedTemplate::mask() const {
  return mask_ ? std::optional(mask_->view()) : std::nullopt;
}

}  // namespace halokit::app
