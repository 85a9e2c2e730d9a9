#include "direct_volume_variants.h"
#include "ops/filter/packed_taps.h"
#include "ops/volume/methods.h"

namespace halokit {
namespace {

const variants::direct_volume_variant& direct_variant(const Call& call, Voxels taps, std::int64_t channels,
                                                      DType sums) {
  return call.choose(variants::direct_volume, sums, {(taps.x - 1) * channels, taps.y, taps.z});
}

/// The parts of the taps along x, y and z that the passes of a variant take.
std::array<Parts, 3> parts_of(const schedules::DirectVolumeKnobs& knobs, Voxels taps, std::int64_t channels) {
  return {Parts(taps.x, knobs.max_reach / channels + 1), Parts(taps.y, knobs.max_rows),
          Parts(taps.z, knobs.max_planes)};
}

/// With a row for each column of each plane.
std::vector<double> by_columns(const VolumeTaps& taps) {
  std::vector<double> turned(taps.values.size());
  const auto [columns, rows, planes] = taps.size;
  for (std::int64_t index = 0; index < std::ssize(turned); ++index)
    turned[index] =
        taps.values[(index / rows / columns * rows + index % rows) * columns + index / rows % columns];
  return turned;
}

/// The sum itself. A kernel too large for one pass of the variant is cut into blocks, whose results add up.
class DirectVolumeFilter final : public VolumeKernel {
 public:
  DirectVolumeFilter(const Call& call, const VolumeTaps& taps, DType sums, const VolumeJob& like)
      : VolumeKernel(like, taps.size, sums),
        taps_(taps.size),
        variant_(direct_variant(call, taps_, like.channels, sums)),
        packed_(call, view(by_columns(taps).data(), {taps_.z * taps_.x, taps_.y}), sums,
                variant_.knobs.max_rows, variant_.knobs.band) {
    traits_.sample_seconds = (0.5 + 0.025 * static_cast<double>(taps_.samples())) * nanosecond;
    traits_.reusable = packed_.is_lasting();
  }

  [[nodiscard]] Work describe(Shape out) const override {
    return {"direct", halokit::describe(variant_),
            2 * static_cast<double>(out.samples()) * static_cast<double>(taps_.samples())};
  }

 private:
  void run_on_volumes(const Call& call, const VolumeJob& job) const override {
    const auto [across, down, deep] = parts_of(variant_.knobs, taps_, job.channels);
    const std::int64_t pitch = packed_.view().shape.columns;
    for (std::int64_t pass = 0; pass < across.count * down.count * deep.count; ++pass) {
      const std::int64_t i = pass % across.count, j = pass / across.count % down.count,
                         k = pass / across.count / down.count;
      VolumeJob part = job;
      part.start = job.start + Voxels{across.first(i), down.first(j), deep.first(k)};
      const ConstView taps =
          crop_rows(packed_.view(), (j * taps_.z + deep.first(k)) * taps_.x + across.first(i), 1);
      const auto as = [&](DType dtype) { return Buffer::of_volumes(job.in, dtype); };
      Buffer block(taps.data, taps.dtype, taps.memory,
                   {{pitch, 1}, {across.length(i), pitch}, {deep.length(k), taps_.x * pitch}});
      const auto rows = static_cast<int>(down.length(j));
      with_placement(part, [&](auto... placement) {
        launch(call, variant_, as(DType::uint8), as(DType::uint16), as(DType::int16), as(DType::float32),
               as(DType::float64), static_cast<int>(job.in.dtype), placement..., job.fill, block, rows,
               pass > 0, Buffer::of_volumes(job.out), Buffer::of_volumes(job.out));
      });
    }
  }

  Voxels taps_;
  const variants::direct_volume_variant& variant_;
  PackedTaps packed_;
};

}  // namespace

std::unique_ptr<Kernel> direct_volume_filter(const Call& call, const VolumeTaps& taps, DType sums,
                                             const VolumeJob& like) {
  return std::make_unique<DirectVolumeFilter>(call, taps, sums, like);
}

double direct_volume_seconds(const Call& call, const Rates& rates, Voxels taps, const VolumeJob& job) {
  const auto [across, down, deep] =
      parts_of(direct_variant(call, taps, job.channels, rates.dtype).knobs, taps, job.channels);
  const auto passes = static_cast<double>(across.count * down.count * deep.count);
  const double tap = std::max(1.15 * rates.tap, rates.lone_tap / static_cast<double>(taps.y));
  return (passes + 1) * rates.launch +
         static_cast<double>(job.out.items * job.out.shape.samples()) *
             overlapped(rates, 1.5 * passes * rates.sample, static_cast<double>(taps.samples()) * tap);
}

}  // namespace halokit
