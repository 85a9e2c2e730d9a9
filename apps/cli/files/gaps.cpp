#include "files/gaps.h"

#include <algorithm>
#include <span>
#include <utility>

#include "core/dtypes.h"
#include "io/convert.h"

namespace halokit::app {
namespace {

/// Calls `visitor` with the samples of a float array.
template <class Visitor>
auto visit_reals(Array& array, const Visitor& visitor) {
  const auto count = static_cast<std::size_t>(array.shape().samples());
  return array.dtype() == DType::float64 ? visitor(std::span(static_cast<double*>(array.data()), count))
                                         : visitor(std::span(static_cast<float*>(array.data()), count));
}

}  // namespace

io::Image with_gaps(io::Image image, double value) {
  if (io::declares_gaps(image)) image.pixels = io::with_gaps_as(image, value);
  return image;
}

Gaps::Gaps(io::Image& image, bool may_grow) : image_(&image) {
  if (!io::declares_gaps(image)) return;
  Array reals = io::with_gaps_as_nan(image);
  const auto has_nan = [](auto samples) {
    return std::ranges::any_of(samples, [](auto sample) { return std::isnan(sample); });
  };
  if (may_grow || visit_reals(reals, has_nan)) stored_ = std::exchange(image.pixels, std::move(reals));
}

void Gaps::put_back(Array& result, const Overlay& overlay, std::uint8_t* mask) const {
  const Shape in = stored_.shape(), out = result.shape();
  const std::int64_t in_rows = in.rows / overlay.input_depth, out_rows = out.rows / overlay.result_depth;
  const auto* const was_present = static_cast<const std::uint8_t*>(image_->mask.data());
  const std::int64_t left = overlay.first[0], top = overlay.first[1], front = overlay.first[2];
  const auto restore = [&]<class Real, class Stored>(std::span<Real> samples, const Stored* stored) {
    using Read = std::conditional_t<sum_type(dtype_of<Stored>()) == DType::float64, double, float>;
    const auto* const read = static_cast<const Read*>(image_->pixels.data());
    for (std::int64_t row = 0; row < out.rows; ++row) {
      const std::int64_t z = front + row / out_rows, y = top + row % out_rows;
      if (z < 0 || z >= overlay.input_depth || y < 0 || y >= in_rows) continue;
      for (std::int64_t x = std::max<std::int64_t>(-left, 0); x < std::min(out.columns, in.columns - left);
           ++x) {
        const std::int64_t from = (z * in_rows + y) * in.columns + left + x, to = row * out.columns + x;
        const bool is_masked = was_present != nullptr && was_present[from] == 0;
        if (is_masked) mask[to] = 0;
        for (std::int64_t c = 0; c < out.channels; ++c) {
          if (std::isnan(read[from * in.channels + c]))
            samples[to * out.channels + c] =
                is_masked ? static_cast<Real>(stored[from * in.channels + c]) : NAN;
        }
      }
    }
  };
  visit_dtype(stored_.dtype(), [&]<class Stored>(Stored) {
    visit_reals(result, [&](auto samples) { restore(samples, static_cast<const Stored*>(stored_.data())); });
  });
}

Array Gaps::mark(Array& result, const std::optional<Overlay>& overlay, DType written_as) const {
  if (!io::declares_gaps(*image_) || !is_float(result.dtype())) return {};
  const Shape shape = result.shape();
  const bool has_alpha = image_->has_alpha && shape.channels == image_->pixels.shape().channels;
  const std::int64_t colours = shape.channels - (has_alpha ? 1 : 0);
  const double no_data = image_->no_data.value_or(NAN);
  const auto for_each_pixel = [&](const auto& visitor) {
    visit_reals(result, [&](auto samples) {
      for (std::int64_t pixel = 0; pixel < shape.rows * shape.columns; ++pixel)
        visitor(pixel, samples.subspan(pixel * shape.channels, shape.channels));
    });
  };
  for_each_pixel([&]<class Real>(std::int64_t, std::span<Real> samples) {
    for (Real& sample : samples.first(colours)) {
      if (sample == static_cast<Real>(no_data)) sample = io::step_aside(sample);
    }
  });
  if (!are_nan()) return {};

  Array mask({shape.rows, shape.columns}, DType::uint8);
  auto* const is_present = static_cast<std::uint8_t*>(mask.data());
  std::fill_n(is_present, mask.shape().samples(), 1);
  if (overlay && shape.channels == stored_.shape().channels) put_back(result, *overlay, is_present);
  for_each_pixel([&](std::int64_t pixel, auto samples) {
    if (std::ranges::none_of(samples.first(colours), [](auto sample) { return std::isnan(sample); })) return;
    is_present[pixel] = 0;
    if (has_alpha) samples.back() = 0;
  });
  const bool holds_no_data = is_float(written_as) || as_sample(no_data, written_as) == no_data;
  return image_->mask.data() != nullptr || !holds_no_data ? std::move(mask) : Array();
}

}  // namespace halokit::app
