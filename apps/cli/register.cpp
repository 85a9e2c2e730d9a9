#include <fmt/core.h>

#include <cmath>

#include "batch.h"
#include "canvas.h"
#include "command.h"
#include "core/dtypes.h"
#include "core/views.h"
#include "files/notes.h"
#include "files/result_file.h"
#include "numbering.h"
#include "ops/warp/transforms.h"
#include "progress.h"

namespace halokit::app {
namespace {

/// Of the frames that are in memory together.
constexpr std::int64_t block_bytes = 64 << 20;

/// Writes the aligned pages of all channels and slices: to one file, or as the files of a folder.
class AlignedPages {
 public:
  AlignedPages(std::filesystem::path path, const Sequence& frames, const Sequence::FirstFrame& first)
      : path_(std::move(path)), pages_(frames.pages().size()) {
    std::error_code unknown;
    if (!path_.has_filename() || std::filesystem::is_directory(path_, unknown) || !path_.has_extension()) {
      extension_ = first.dtype == DType::uint8 || first.dtype == DType::uint16 ? "png" : "tif";
      return;
    }
    file_.emplace(path_, frames.page_axes(), std::nullopt, io::ArrayLayout{}, first.channels);
  }

  [[nodiscard]] std::vector<std::filesystem::path> files() const {
    if (extension_.empty()) return {path_};
    std::vector<std::filesystem::path> all;
    for (std::int64_t page = 0; page < pages_; ++page) all.push_back(file_of(page));
    return all;
  }

  void write(std::int64_t page, Array& samples, const ResultFile::Source& source) {
    if (!extension_.empty()) {
      if (page == 0) make_folder(path_);
      file_.emplace(file_of(page), std::vector<io::PageAxis>(), std::nullopt, io::ArrayLayout{}, 1);
    }
    const io::Image& like = source.image;
    io::WriteOptions options{.maxval = like.maxval, .has_alpha = like.has_alpha};
    if (source.gaps.are_nan()) options.dtype = source.gaps.stored_type();
    dropped_.add(path_, file_->add(samples, source, options).dropped);
  }

 private:
  [[nodiscard]] std::filesystem::path file_of(std::int64_t page) const {
    return path_ / fmt::format("frame_{:0{}}.{}", page, std::to_string(pages_ - 1).size(), extension_);
  }

  std::filesystem::path path_;
  std::int64_t pages_;
  std::string extension_;  ///< Of the files of a folder.
  std::optional<ResultFile> file_;
  DropNotes dropped_;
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
    sequence_.add_to(parser_);
    parser_.add_option("--out", out_, "Write frame,x,y,score here (default: standard output)");
    auto* const aligned = parser_.add_option(
        "--aligned", aligned_,
        "Write the frames, moved back in all channels, to this TIFF or NPY file, or to this folder");
    for (const Option& option : options_of(sampling_)) {
      if (option.name != std::string_view("has_alpha")) add_flag_for(parser_, option)->needs(aligned);
    }
  }

  void run() override {
    io::RowWriter rows(out_);
    const Sequence frames(paths_, limits(), sequence_);
    if (const auto mixed = two_series_in(frames)) warn(*mixed + ", but are registered as one");
    Sequence::FirstFrame first = frames.read_first();
    std::optional<AlignedPages> aligned;
    std::vector<std::filesystem::path> inputs = paths_, outputs;
    if (!aligned_.empty()) outputs = aligned.emplace(aligned_, frames, first).files();
    inputs.push_back(reference_);
    outputs.push_back(out_);
    check_inputs_survive(frames.pages(), inputs, outputs);
    const Grey reference = reference_.empty() ? std::move(first.grey) : sequence_.image(reference_, limits());

    const Shape shape = reference.shape();
    const std::int64_t most =
        std::clamp<std::int64_t>(block_bytes / dense_bytes(shape, DType::float64), 1, frames.size());
    ProgressMeter progress("frames", frames.size());
    std::vector<nd::Drift> drifts;
    while (std::ssize(drifts) < frames.size()) {
      const std::int64_t start = std::ssize(drifts);
      for (const nd::Drift& drift :
           measure(frames, start, std::min(most, frames.size() - start), reference)) {
        const std::int64_t index = std::ssize(drifts);
        if (out_.empty() || std::isnan(drift.x)) progress.clear();
        if (std::isnan(drift.x))
          warn(fmt::format("{} is flat or not finite, so it has no shift", frames.name(index)));
        rows.write(fmt::format("{}{},{:.4f},{:.4f},{:.6f}", index == 0 ? "frame,x,y,score\n" : "", index,
                               drift.x, drift.y, drift.score));
        drifts.push_back(drift);
        progress.advance();
      }
      pause_writing();
    }
    progress.clear();
    if (aligned) align(frames, drifts, *aligned);
    finish_writing();
  }

 private:
  std::vector<nd::Drift> measure(const Sequence& frames, std::int64_t start, std::int64_t count,
                                 const Grey& reference) {
    const Shape shape = reference.shape();
    Array block({count * shape.rows, shape.columns}, sum_type(reference.view().dtype));
    for (std::int64_t index = 0; index < count; ++index) {
      const Grey frame = frames.read(start + index);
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
  void align(const Sequence& frames, const std::vector<nd::Drift>& drifts, AlignedPages& aligned) {
    ProgressMeter progress("aligned frames", frames.pages().size());
    for (std::int64_t page = 0; page < frames.pages().size(); ++page, progress.advance()) {
      io::Image frame = frames.pages().read(page);
      const Gaps gaps(frame, true);
      const nd::Drift& drift = drifts[frames.frame_of_page(page)];
      const Point first = std::isnan(drift.x) ? Point{} : Point{drift.x, drift.y};
      Array moved(frame.pixels.shape(), frame.pixels.dtype());
      nd::Axes axes{0, 1};
      axes.channels_last = moved.shape().channels > 1;
      WarpOptions sampling = sampling_;
      sampling.has_alpha = frame.has_alpha;
      if (parser_.count("--fill") == 0) sampling.fill = gaps.default_fill();
      nd::shift(frame.pixels.view(), Point{-first.x, -first.y}, moved.view(), axes, sampling,
                {Device::cpu, execution().threads});
      aligned.write(page, moved, {frame, gaps, {translation_to(first.x, first.y)}});
    }
  }

  std::vector<std::filesystem::path> paths_;
  std::filesystem::path reference_, out_, aligned_;
  nd::RegisterOptions options_;
  WarpOptions sampling_;
  SequenceOptions sequence_;
};

}  // namespace

std::unique_ptr<Command> register_command(CLI::App& parent) { return std::make_unique<Register>(parent); }

}  // namespace halokit::app
