#include <bit>
#include <cmath>

#include "core/dtypes.h"
#include "core/taken_places.h"
#include "exec/constants.h"
#include "exec/convert.h"
#include "exec/executor.h"
#include "ops/rank/rank_filter.h"
#include "peak_flags_variants.h"
#include "peak_samples_variants.h"

namespace halokit {
namespace {

/// A sample that is the maximum of its window.
struct Summit {
  std::int64_t item;
  Voxels place;
  std::array<double, abi::peak_samples> samples;  ///< NaN for a neighbour that is missing.

  [[nodiscard]] double value() const { return samples[0]; }
  [[nodiscard]] double before(int axis) const { return samples.at(1 + 2 * axis); }
  [[nodiscard]] double after(int axis) const { return samples.at(2 + 2 * axis); }

  [[nodiscard]] bool is_peak() const {
    return std::ranges::none_of(std::array{0, 1, 2}, [&](int axis) { return before(axis) == value(); }) &&
           std::ranges::any_of(samples, [&](double other) { return other < value(); });
  }

  [[nodiscard]] double position(int axis) const {
    std::array three{before(axis), value(), after(axis)};
    if (three[0] > 0 && three[2] > 0)
      std::ranges::transform(three, three.begin(), [](double sample) { return std::log(sample); });
    const double shift = (three[2] - three[0]) / (2 * ((three[1] - three[0]) + (three[1] - three[2])));
    return static_cast<double>(place[axis]) + (std::isfinite(shift) ? shift : 0);
  }
};

/// The places in some dense volumes of the samples that equal `maxima`, and are at least `least`. Of those
/// side by side in a row, which are equal, only the first is given.
std::vector<std::int32_t> flagged_places(const Call& call, const ConstBatch& volumes,
                                         const ConstBatch& maxima, double least) {
  const Shape rows{volumes.items * volumes.shape.rows * volumes.shape.columns, volumes.shape.channels};
  const auto as_rows = [&](const ConstBatch& dense) {
    return Buffer(dense_view(writable(dense).data, rows, dense.dtype, dense.memory));
  };
  const Scratch flags(call, {ceil_div(rows.rows, abi::flag_rows), rows.columns}, DType::uint16);
  launch(call, call.choose(variants::peak_flags, volumes.dtype), as_rows(volumes), as_rows(maxima), least,
         Buffer(flags.view()));
  const Staged fetched(call.on_host(), flags.view(), {});
  if (fetched.is_copy()) convert(call, flags.view(), fetched.view());

  std::vector<std::int32_t> places;
  const auto* word = static_cast<const std::uint16_t*>(fetched.view().data);
  for (std::int64_t top = 0; top < rows.rows; top += abi::flag_rows) {
    for (std::int64_t x = 0, last = 0; x < rows.columns; ++x, last = *word++) {
      for (auto bits = static_cast<unsigned>(*word & ~last); bits != 0; bits &= bits - 1) {
        if (const std::int64_t y = top + std::countr_zero(bits); y < rows.rows)
          places.push_back(static_cast<std::int32_t>(y * rows.columns + x));
      }
    }
  }
  return places;
}

/// Those of some dense volumes of floats. Only the flags and the summits' own samples come to the host.
std::vector<Summit> summits_of(const Call& call, const ConstBatch& volumes, const RankWindow& window,
                               double least) {
  const ScratchBatch maxima(call, volumes.shape, volumes.items, volumes.dtype);
  const VolumeJob job{volumes, maxima.batch(), Border::nearest, 0, window.size.centred_start()};
  RankFilter(call, abi::rank_maximum, window, NanPolicy::skip, job).run(call, job);
  const std::vector<std::int32_t> places = flagged_places(call, volumes, maxima.batch(), least);
  if (places.empty()) return {};

  const Voxels size = voxels_of(volumes.shape);
  const Constants uploaded(call, places);
  const Scratch around(call, {abi::peak_samples, std::ssize(places)}, volumes.dtype);
  launch(call, call.choose(variants::peak_samples, volumes.dtype),
         Buffer(volumes.data, volumes.dtype, volumes.memory, {{volumes.items * size.samples(), 1}}),
         Buffer::of_indices(uploaded.view()), static_cast<int>(size.x), static_cast<int>(size.x * size.y),
         Buffer(around.view()));
  std::vector<double> samples(around.view().shape.samples());
  convert(call, around.view(), view(samples.data(), around.view().shape));

  std::vector<Summit> summits(places.size());
  for (std::size_t n = 0; n < places.size(); ++n) {
    const std::int64_t at = places[n];
    Summit& summit = summits[n] = {at / size.samples(), size.place_of(at), {samples[n]}};
    for (int k = 1; k < abi::peak_samples; ++k) {
      const int axis = (k - 1) / 2;
      const bool is_missing = summit.place[axis] == (k % 2 == 1 ? 0 : size[axis] - 1);
      summit.samples.at(k) = is_missing ? NAN : samples[k * places.size() + n];
    }
  }
  return summits;
}

void add_peaks(std::vector<Summit> summits, std::int64_t first_item, Voxels distance,
               const nd::PeakOptions& options, std::vector<nd::Peak>& peaks) {
  std::erase_if(summits, [&](const Summit& summit) {
    return !summit.is_peak() || (options.threshold && summit.value() <= *options.threshold);
  });
  std::ranges::sort(summits, {}, [](const Summit& summit) {
    return std::tuple(summit.item, -summit.value(), summit.place.z, summit.place.y, summit.place.x);
  });
  TakenPlaces taken(distance);
  std::int64_t count = 0;
  for (const Summit* last = nullptr; const Summit& summit : summits) {
    if (last == nullptr || last->item != summit.item) count = 0;
    // Summits within the distance of each other are equal.
    if (count == 0 || last->value() != summit.value()) taken = TakenPlaces(distance);
    last = &summit;
    if (count == options.count || !taken.take(summit.place)) continue;
    peaks.push_back({first_item + summit.item, summit.position(0), summit.position(1), summit.position(2),
                     summit.value()});
    ++count;
  }
}

std::vector<nd::Peak> peaks_of(nd::ConstView images, const nd::Extents& distances, const nd::Axes& named,
                               const nd::PeakOptions& options, const Execution& execution) {
  if (options.threshold && std::isnan(*options.threshold)) fail("the threshold is NaN");
  if (options.count.value_or(0) < 0) fail("count must be 0 or more, not {}", *options.count);
  std::vector<int> along = filter_axes(images, named, distances.size());
  const auto count = static_cast<int>(along.size());
  Voxels distance;
  for (int axis = 0; axis < count; ++axis) {
    const std::int64_t own = for_axis(distances, "distance", axis, count);
    if (own < 1) fail("distance must be at least 1, not {}", own);
    distance[count - 1 - axis] = std::min(own, images.shape[along[axis]]);
  }
  while (along.size() < 3) {
    along.insert(along.begin(), static_cast<int>(images.shape.size()));
    images.shape.push_back(1);
    images.strides.push_back(0);
  }
  const ItemAxes axes{along[0], along[1], along[2]};
  const Shape shape = axes.item_shape(images.shape);
  const std::int64_t items = axes.count(images.shape), run = axes.run_length(std::array{images});
  if (items == 0) return {};
  check_volume(axes.item(images), "image");
  check_sample_count(shape, "image");

  // Reading the images is most of the work, so sending them to a GPU never pays.
  const Executor executor(execution, axes.item(images));
  const Call call = executor.call().unreported();
  const RankWindow window = RankWindow{distance + distance + Voxels{1, 1, 1}}.trimmed(
      abi::rank_maximum, voxels_of(shape), Border::nearest);
  const DType dtype = sum_type(images.dtype);
  const std::int64_t together = std::max<std::int64_t>(
      call.chunk_bytes(call.on_gpu() ? 256 << 20 : 16 << 20) / dense_bytes(shape, dtype), 1);
  std::vector<nd::Peak> peaks;
  executor.timed([&] {
    for (std::int64_t first = 0, some = 0; first < items; first += some) {
      some = std::min(together, run - first % run);
      const ConstBatch given = axes.items(images, first, some);
      const StagedInput volumes(call, given, {dtype, Layout::adjacent, !is_dense(given)});
      add_peaks(summits_of(call, volumes.view(), window, options.threshold.value_or(-HUGE_VAL)), first,
                distance, options, peaks);
    }
  });
  if (execution.report != nullptr) execution.report->method = "selection";
  return peaks;
}

}  // namespace

std::vector<nd::Peak> nd::find_peaks(const ConstView& images, const Extents& distance, const Axes& axes,
                                     const PeakOptions& options, const Execution& execution) {
  return as_operation("find_peaks", [&] { return peaks_of(images, distance, axes, options, execution); });
}

}  // namespace halokit
