#pragma once

#include <filesystem>

#include "axes_option.h"
#include "batch.h"
#include "command.h"
#include "files/notes.h"
#include "items.h"
#include "progress.h"

namespace halokit::app {

/// What to say when writing a result of that shape has clipped some samples.
std::string clipping_remark(std::int64_t clipped, Shape result);

/// Gives the result the input's opacity, if it has one.
void copy_alpha(const io::Image& input, Array& result);

/// A subcommand that makes an image from an image: for one file or a batch, and for each page of each file.
/// A volume comes as one tall image.
class ImageCommand : public Command {
 public:
  void run() final;

 protected:
  ImageCommand(CLI::App& parent, const std::string& name, const std::string& summary,
               const std::string& example);

  /// `--dtype` and `--normalize`.
  void add_output_options(const std::string& default_type = "float, or the input's depth for a picture");
  void add_filter_alpha(bool& filter_alpha);

  /// Reads what all images share.
  virtual void prepare() {}
  /// Ends with a call of `write`. An `Error` ends this file, but not the batch.
  virtual void process(const io::Image& input) = 0;

  /// The planes of the result for a volume of so many.
  [[nodiscard]] virtual std::int64_t result_depth(std::int64_t depth) const { return depth; }

  /// As `AxesOption::means_volumes`.
  [[nodiscard]] bool names_volumes(std::size_t values = 1) const { return axes_.means_volumes(values); }
  /// The input, or an image like it, as (planes, rows, columns, channels).
  template <class Void>
  [[nodiscard]] nd::BasicView<Void> array_of(const BasicView<Void>& image) const {
    return as_planes(image, depth_);
  }
  /// Those of that array to work along.
  [[nodiscard]] nd::Axes item_axes(const Array& image) const;

  /// Reads a file beside the inputs, and keeps outputs from replacing it.
  [[nodiscard]] KernelFile read_kernel(const std::filesystem::path& path, double gap = NAN);
  /// The same for a file with one image for all pages of the input, or one for each.
  [[nodiscard]] Items open_paired(const std::filesystem::path& path);
  /// Its image for the current page, which must have the shape of `input`. `what` names it. Missing samples
  /// are `gap`.
  [[nodiscard]] io::Image read_paired(const Items& images, const io::Image& input, std::string_view what,
                                      double gap = NAN) const;
  /// Names a file that is written beside the one output.
  void add_side_output(const std::filesystem::path& path) { side_outputs_.push_back(path); }

  /// The array for a result whose own type is `natural`. Throws now if it could not be written later.
  [[nodiscard]] Array allocate(Shape shape, DType natural, const io::Image& input);
  /// The same for a result that keeps the input's type.
  [[nodiscard]] Array allocate_like_input(Shape shape, const io::Image& input);
  /// Writes the result, and reports clipped samples, dropped metadata and the times.
  void write(Array& result, const io::Image& input, const io::Change& change = {});

  /// Of the input's samples in its file. They come as floats if some are missing.
  [[nodiscard]] DType stored_type() const { return gaps_.stored_type(); }
  /// For a warp: the value of --fill, which is `given`, or else the input's default.
  [[nodiscard]] double fill_or_default(double given) const {
    return parser_.count("--fill") > 0 ? given : gaps_.default_fill();
  }

  /// A line on standard error, which names the image if there are several.
  void remark(const std::string& text);
  /// Fails the current file, but only after all its pages are written.
  void fall_short(const std::string& cause);

  std::optional<DType> dtype_;
  bool guesses_channels_ = true;  ///< As in `CatalogEntry`.
  bool moves_pixels_ =
      false;  ///< If not, a change of grid is a whole number of pixels, and gaps stay in place.
  bool on_volumes_ = false;  ///< `prepare` decides it, before it opens a paired file.

 private:
  [[nodiscard]] bool is_batch() const;
  void check_usage() const;
  [[nodiscard]] std::vector<Job> plan() const;
  void run_job(const Job& job);
  [[nodiscard]] io::WriteOptions write_options(const io::Image& input) const;

  std::vector<std::filesystem::path> files_;
  std::string format_;
  AxesOption axes_;
  bool normalize_ = false;
  std::vector<std::filesystem::path> operands_;
  std::vector<std::filesystem::path> side_outputs_;

  std::optional<ProgressMeter> progress_;
  std::filesystem::path output_;
  std::unique_ptr<ResultFile> writer_;
  DropNotes dropped_;
  Gaps gaps_;
  DType natural_ = DType::float32;  ///< Of the result.
  std::int64_t depth_ = 1;
  std::int64_t page_ = 0;  ///< Or volume.
  std::int64_t pages_ = 0;
  std::string label_;
  std::string shortfall_;
};

}  // namespace halokit::app
