#pragma once

#include "exec/cost_model.h"
#include "fft/fft.h"
#include "ops/pointwise/combine.h"
#include "ops/volume/taps.h"

/// Overlap-save in the planes, and plain sums of their spectra along z. That needs no room for a border along
/// z, and keeps a plane's rounding errors within the kernel's depth.
namespace halokit {

struct PlaneTiling {
  Shape tile;
  double seconds;  ///< By the cost model; infinite if no transform is large enough.
};

PlaneTiling choose_plane_tiling(const Call& call, const Rates& rates, Voxels taps, const VolumeJob& job);

/// The spectra of a kernel's planes, in the memory of a call.
class PlaneTransforms {
 public:
  PlaneTransforms(const Call& call, const VolumeTaps& taps, DType dtype, Shape tile);

  /// The job has one channel, that type and finite samples. With a `finish`, whose `b` is shaped like the
  /// output, each sum goes through that on its way there.
  void run(const Call& call, const VolumeJob& job, const Combination* finish = nullptr) const;

  [[nodiscard]] Work describe(Shape out) const;
  [[nodiscard]] Shape tile() const { return tile_; }
  /// The outputs of a tile in each plane.
  [[nodiscard]] Shape step() const { return {tile_.rows - taps_.y + 1, tile_.columns - taps_.x + 1}; }

 private:
  /// Runs `work(call, first, tiles, spectra)` for that many planes: on a GPU all at once and in place, and on
  /// a CPU one at a time, so that each stays in the cache.
  template <class Work>
  void for_planes(const Call& call, const View& spectra, std::int64_t planes, const Work& work) const;
  [[nodiscard]] std::shared_ptr<const fft::RealTransform> transform(const Call& call,
                                                                    std::int64_t planes) const;
  [[nodiscard]] Batch tiles_at(void* data, Memory memory, std::int64_t planes) const;

  /// Writes the spectra of so many planes of the job's input, from its start on, to the rows of `spectra`.
  void forward(const Call& call, const VolumeJob& job, const View& spectra) const;
  void inverse(const Call& call, const View& spectra, const Batch& out, const Combination* finish) const;
  /// Of the spectra that a tile works in, for so many planes of the output and of the input.
  [[nodiscard]] Shape room_for(const Call& call, std::int64_t planes, std::int64_t depth) const;
  void run_tile(const Call& call, const VolumeJob& job, const Combination* finish, const View& room) const;

  Voxels taps_;
  DType dtype_;
  Shape tile_;
  fft::Layout layout_;
  Scratch kernel_;  ///< A row for each plane, and zeros up to a whole band.
};

}  // namespace halokit
