#include "halokit/rank.h"
#include "core/dtypes.h"
#include "exec/executor.h"
#include "ops/filter/geometry.h"
#include "ops/rank/rank_filter.h"

namespace halokit {
namespace {

/// What the kernels for images and for volumes share.
void fit_traits(Kernel::Traits& traits, const Call& call, const RankFilter& filter, DType dtype) {
  traits.in.dtype = traits.out.dtype = dtype;
  traits.max_items = max_extent;
  traits.sample_seconds = filter.sample_seconds(Rates::cpu(call.on_host().target, 1, dtype));
  traits.reusable = true;
}

class ImageRankKernel final : public Kernel {
 public:
  ImageRankKernel(const Call& call, RankFilter filter, Voxels window, DType dtype)
      : Kernel({.in = {{}, Layout::adjacent},
                .out = {{}, Layout::adjacent},
                .window = Window{{window.y, window.x}}}),
        filter_(std::move(filter)) {
    fit_traits(traits_, call, filter_, dtype);
  }

  void run(const Call& call, const Job& job) const override { filter_.run(call, VolumeJob::of_images(job)); }
  [[nodiscard]] Work describe(Shape out) const override { return filter_.describe(out); }

 private:
  RankFilter filter_;
};

class VolumeRankKernel final : public VolumeKernel {
 public:
  VolumeRankKernel(const Call& call, RankFilter filter, Voxels window, const VolumeJob& like)
      : VolumeKernel(like, window, like.in.dtype), filter_(std::move(filter)) {
    fit_traits(traits_, call, filter_, like.in.dtype);
  }

  [[nodiscard]] Work describe(Shape out) const override { return filter_.describe(out); }

 private:
  void run_on_volumes(const Call& call, const VolumeJob& job) const override { filter_.run(call, job); }

  RankFilter filter_;
};

struct RankCall {
  abi::Rank rank;
  const nd::RankOptions& options;
  const Execution& execution;

  /// `make(call, filter)` gives the kernel for `job`, which is `like` as volumes.
  template <class Make>
  void run(const Batches& batches, const Job& job, const VolumeJob& like, const RankWindow& window,
           const Make& make) const {
    const auto filter_for = [&](const Call& call) {
      return RankFilter(call, rank, window, options.nan, like);
    };
    const auto cost = [&](const Call& cpu, bool on_gpu) {
      return Cost{static_cast<double>(batches.items() * job.out.shape.samples()) *
                  filter_for(cpu).sample_seconds(
                      Rates::expected(cpu, on_gpu, on_gpu ? sum_type(job.in.dtype) : job.in.dtype))};
    };
    Executor::on_best_device(execution, job.in, Traffic::of(batches), cost, Capture::allowed,
                             [&](const Executor& executor) {
                               executor.run(make(executor.call(), filter_for(executor.call())), batches, job);
                             });
  }

  void on_volumes(const nd::ConstView& images, const nd::Footprint& footprint, const nd::View& out,
                  const std::vector<int>& along) const {
    const VolumeAxes axes(images, along);
    std::vector<int> places(3);
    for (const int axis : {0, 1, 2}) places[axes.named(axis)] = axis;
    const Voxels size = axes.size_of(images.shape);
    const RankWindow window = RankWindow::of(footprint, places).trimmed(rank, size, options.border);
    const VolumeBatches volumes = VolumeBatches::of(images, out, axes, size, true);
    if (volumes.batches.count() == 0) return;
    const VolumeJob job{volumes.batches.in(), volumes.batches.out(),       options.border,
                        options.fill,         window.size.centred_start(), volumes.channels};
    run(volumes.batches, job.job(), job, window, [&](const Call& call, RankFilter filter) {
      return std::make_shared<VolumeRankKernel>(call, std::move(filter), window.size, job);
    });
  }

  void on_images(const nd::ConstView& images, const nd::Footprint& footprint, const nd::View& out,
                 ItemAxes axes) const {
    std::vector<int> places{1, 0};
    if (!axes.rows) {
      const int along = axes.columns;
      axes = widened(axes, images);
      places = {axes.columns == along ? 0 : 1};
    } else if (is_column_major(axes.item(images)) && is_column_major(axes.item(out))) {
      axes = {axes.columns, *axes.rows, axes.channels};
      places = {0, 1};
    }
    const Shape shape = axes.item_shape(images.shape);
    const RankWindow window =
        RankWindow::of(footprint, places).trimmed(rank, {shape.columns, shape.rows, 1}, options.border);
    const Batches batches(images, out, axes, shape, true);
    if (batches.count() == 0) return;
    check_input(batches.in(), "image");
    check_output(batches.out(), batches.in().shape);
    const Job job{batches.in(),
                  batches.out(),
                  options.border,
                  options.fill,
                  window.size.centred_start().x,
                  window.size.centred_start().y};
    run(batches, job, VolumeJob::of_images(job), window, [&](const Call& call, RankFilter filter) {
      return std::make_shared<ImageRankKernel>(call, std::move(filter), window.size, images.dtype);
    });
  }
};

void rank_array(std::string_view name, const RankCall& call, const nd::ConstView& images,
                const nd::Footprint& footprint, const nd::View& out, const nd::Axes& axes) {
  as_operation(name, [&] {
    const std::vector<int> along = filter_axes(images, axes, footprint.size.size());
    if (along.size() == 3) return call.on_volumes(images, footprint, out, along);
    check_output_array(out, images.shape);
    call.on_images(images, footprint, out, item_axes(images.shape, axes, 1, 2));
  });
}

}  // namespace

void nd::median(const ConstView& images, const Footprint& footprint, const View& out, const Axes& axes,
                const RankOptions& options, const Execution& execution) {
  rank_array("median", {abi::rank_median, options, execution}, images, footprint, out, axes);
}

void nd::minimum(const ConstView& images, const Footprint& footprint, const View& out, const Axes& axes,
                 const RankOptions& options, const Execution& execution) {
  rank_array("minimum", {abi::rank_minimum, options, execution}, images, footprint, out, axes);
}

void nd::maximum(const ConstView& images, const Footprint& footprint, const View& out, const Axes& axes,
                 const RankOptions& options, const Execution& execution) {
  rank_array("maximum", {abi::rank_maximum, options, execution}, images, footprint, out, axes);
}

}  // namespace halokit
