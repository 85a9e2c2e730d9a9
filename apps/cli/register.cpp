#include <fmt/core.h>

#include <cmath>

#include "axes_option.h"
#include "batch.h"
#include "canvas.h"
#include "command.h"
#include "core/dtypes.h"
#include "core/views.h"
#include "grey.h"
#include "progress.h"

namespace halokit::app {
namespace {

/// Of the frames that are in memory together.
constexpr std::int64_t block_bytes = 64 << 20;

/// Writes the aligned frames: as the pages of one file, or as the files of a folder.
class AlignedFrames {
 public:
  AlignedFrames(std::filesystem::path path, const io::Frames& frames, const io::Image& first)
      : path_(std::move(path)), frames_(frames) {
    std::error_code unknown;
    if (!path_.has_filename() || std::filesystem::is_directory(path_, unknown) || !path_.has_extension()) {
      const DType dtype = first.pixels.dtype();
      extension_ = dtype == DType::uint8 || dtype == DType::uint16 ? "png" : "tif";
      return;
    }
    io::ArrayLayout layout{first.pixels.shape().channels > 1 ? "tyxc" : "tyx", {frames.size()}};
    layout.shape.resize(layout.axes.size(), 1);
    pages_.emplace(path_, frames.size(), layout);
  }

  [[nodiscard]] std::vector<std::filesystem::path> files() const {
    if (pages_) return {path_};
    std::vector<std::filesystem::path> all;
    for (std::int64_t index = 0; index < frames_.size(); ++index) all.push_back(file_of(index));
    return all;
  }

  void write(std::int64_t index, const Array& samples, const io::Image& like) {
    const io::WriteOptions options{.maxval = like.maxval, .has_alpha = like.has_alpha};
    if (pages_) {
      pages_->write(samples.view(), options);
      return;
    }
    if (index == 0) make_folder(path_);
    io::write_image(file_of(index), samples.view(), options);
  }

 private:
  [[nodiscard]] std::filesystem::path file_of(std::int64_t index) const {
    return path_ /
           fmt::format("frame_{:0{}}.{}", index, std::to_string(frames_.size() - 1).size(), extension_);
  }

  std::filesystem::path path_;
  const io::Frames& frames_;
  std::string extension_;
  std::optional<io::PageWriter> pages_;
};

class Register : public Command {
 public:
  explicit Register(CLI::App& parent)
      : Command(parent, "register", "Find how far each frame has drifted, and align the frames",
                "halokit register frames/ --out drift.csv --aligned steady.tif") {
    parser_
        .add_option(
            "FRAMES", paths_,
            "Files, a folder in numeric order, a multi-page TIFF or a 3D NPY; colour is reduced to luma")
        ->required();
    parser_.add_option("--reference", reference_, "The image to measure from (default: the first frame)");
    add_options(options_of(options_));
    axes_.add_to(parser_);
    parser_.add_option("--out", out_, "Write frame,x,y,score here (default: standard output)");
    auto* const aligned = parser_.add_option(
        "--aligned", aligned_, "Write the frames, moved back, to this TIFF or NPY file, or to this folder");
    for (const Option& option : options_of(sampling_)) {
      if (option.name != std::string_view("has_alpha")) add_flag_for(parser_, option)->needs(aligned);
    }
  }

  void run() override {
    io::RowWriter rows(out_);
    const io::Frames frames(paths_, limits(), axes_.letters);
    io::Image first = axes_.first_frame(frames);
    std::optional<AlignedFrames> aligned;
    std::vector<std::filesystem::path> inputs = paths_, outputs;
    if (!aligned_.empty()) outputs = aligned.emplace(aligned_, frames, first).files();
    inputs.push_back(reference_);
    outputs.push_back(out_);
    check_inputs_survive(frames, inputs, outputs);
    const Grey reference = reference_.empty() ? Grey(std::move(first), frames.name(0))
                                              : Grey(reference_, limits(), axes_.letters);

    const Shape shape = reference.shape();
    const std::int64_t most =
        std::clamp<std::int64_t>(block_bytes / dense_bytes(shape, DType::float64), 1, frames.size());
    ProgressMeter progress("frames", frames.size());
    for (std::int64_t start = 0; start < frames.size(); start += most) {
      const std::vector<nd::Drift> drifts =
          measure(frames, start, std::min(most, frames.size() - start), reference);
      for (std::int64_t index = start; const nd::Drift& drift : drifts) {
        if (out_.empty() || std::isnan(drift.x)) progress.clear();
        if (std::isnan(drift.x))
          fmt::print(stderr, "halokit: warning: {} is flat or not finite, so it has no shift\n",
                     frames.name(index));
        rows.write(fmt::format("{}{},{:.4f},{:.4f},{:.6f}", index == 0 ? "frame,x,y,score\n" : "", index,
                               drift.x, drift.y, drift.score));
        if (aligned) align(frames.read(index), index, drift, *aligned);
        ++index;
        progress.advance();
      }
      pause_writing();
    }
    progress.clear();
    finish_writing();
  }

 private:
  std::vector<nd::Drift> measure(const io::Frames& frames, std::int64_t start, std::int64_t count,
                                 const Grey& reference) {
    const Shape shape = reference.shape();
    Array block({count * shape.rows, shape.columns}, sum_type(reference.view().dtype));
    for (std::int64_t index = 0; index < count; ++index) {
      const Grey frame(frames, start + index);
      if (frame.shape() != shape)
        fail("{} is {}, but the reference is {}", frames.name(start + index), describe(frame.shape()),
             describe(shape));
      copy(frame.view(), crop_rows(block.view(), index * shape.rows, shape.rows), {Device::cpu});
    }
    finish_reading();
    const nd::Extents extents{count, shape.rows, shape.columns};
    auto drifts = nd::register_frames({block.data(), block.dtype(), extents, nd::dense_strides(extents)},
                                      reference.view(), {}, options_, execution());
    finish_computing(bytes_of(block.view()));
    return drifts;
  }

  /// A frame without a shift stays as it is.
  void align(const io::Image& frame, std::int64_t index, const nd::Drift& drift, AlignedFrames& aligned) {
    Array moved(frame.pixels.shape(), frame.pixels.dtype());
    nd::Axes axes{0, 1};
    axes.channels_last = moved.shape().channels > 1;
    sampling_.has_alpha = frame.has_alpha;
    nd::shift(frame.pixels.view(), std::isnan(drift.x) ? Point{} : Point{-drift.x, -drift.y}, moved.view(),
              axes, sampling_, {Device::cpu, execution().threads});
    aligned.write(index, moved, frame);
  }

  std::vector<std::filesystem::path> paths_;
  std::filesystem::path reference_, out_, aligned_;
  nd::RegisterOptions options_;
  WarpOptions sampling_;
  AxesOption axes_;
};

}  // namespace

std::unique_ptr<Command> register_command(CLI::App& parent) { return std::make_unique<Register>(parent); }

}  // namespace halokit::app
