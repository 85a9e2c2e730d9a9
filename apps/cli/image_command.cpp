#include "image_command.h"

#include "core/dtypes.h"
#include "core/views.h"
#include "io/formats.h"
#include "io/messages.h"

namespace halokit::app {

ImageCommand::ImageCommand(CLI::App& parent, const std::string& name, const std::string& summary,
                           const std::string& example)
    : Command(parent, name, summary, example) {
  parser_
      .add_option("FILES", files_,
                  "IN OUT, where OUT's extension picks the format; or several files or folders, and last the "
                  "folder to write to")
      ->required()
      ->type_name("");
  parser_
      .add_option("--format", format_,
                  "The extension of the files in an output folder (default: the input's, or png)")
      ->type_name("EXT");
  axes_.add_to(parser_);
  parser_.final_callback([this] {
    if (format_.starts_with('.')) format_.erase(0, 1);
    check_usage();
  });
}

void ImageCommand::add_output_options(const std::string& default_type) {
  add_dtype(dtype_, "The output's type (default: " + default_type + ")");
  parser_.add_flag("--normalize", normalize_,
                   "Stretch the result over the output's range instead of clipping");
}

void ImageCommand::add_filter_alpha(bool& filter_alpha) {
  parser_.add_flag("--filter-alpha", filter_alpha,
                   "Filter opacity like any other channel, instead of keeping it");
}

bool ImageCommand::is_batch() const {
  std::error_code unknown;
  return files_.size() > 2 || !files_.back().has_filename() ||
         std::filesystem::is_directory(files_.front(), unknown) ||
         std::filesystem::is_directory(files_.back(), unknown);
}

void ImageCommand::check_usage() const {
  if (files_.size() < 2 || files_.back().empty()) throw CLI::RequiredError("OUT");
  const std::filesystem::path& last = files_.back();
  std::error_code unknown;
  const bool names_file = std::filesystem::exists(last, unknown) || io::find_output_format(last) != nullptr;
  if (is_batch() && names_file && !std::filesystem::is_directory(last, unknown)) {
    throw CLI::ValidationError(fmt::format("several images need a folder as OUT, not {:?}", last.string()));
  }
  if (format_.empty()) return;
  if (!is_batch()) throw CLI::ValidationError("--format is for an output folder; end OUT with / to make one");
  if (io::find_output_format("name." + format_) == nullptr) {
    throw CLI::ValidationError("--format must be one of " + io::list_output_extensions());
  }
}

std::vector<Job> ImageCommand::plan() const {
  std::vector<Job> jobs = is_batch() ? plan_batch({files_.begin(), files_.end() - 1}, files_.back(), format_)
                                     : std::vector<Job>{{files_.front(), files_.back()}};
  std::vector<std::filesystem::path> inputs = operands_;
  std::vector<std::filesystem::path> outputs = side_outputs_;
  for (const Job& job : jobs) {
    inputs.push_back(job.input);
    outputs.push_back(job.output);
  }
  check_inputs_survive(inputs, outputs);
  if (jobs.size() > 1 && !side_outputs_.empty())
    io::fail_on_file("write", side_outputs_.front(), "it is for one image only", ErrorKind::invalid_input);
  return jobs;
}

void ImageCommand::run() {
  prepare();
  const std::vector<Job> jobs = plan();
  if (is_batch())
    io::naming_file("make the folder", files_.back(),
                    [&] { std::filesystem::create_directories(files_.back()); });
  if (jobs.size() == 1) return run_job(jobs.front());

  progress_.emplace("files", std::ssize(jobs));
  std::int64_t failures = 0;
  for (const Job& job : jobs) {
    try {
      run_job(job);
    } catch (const Error& error) {
      progress_->clear();
      fmt::print(stderr, "halokit: {}\n", error.what());
      ++failures;
    }
    progress_->advance();
  }
  if (failures > 0) fail("{} of {} files failed", failures, jobs.size());
}

void ImageCommand::run_job(const Job& job) {
  const Items pages(job.input, limits(), axes_, on_volumes_);
  pages_ = pages.size();
  depth_ = pages.depth();
  if ((pages_ > 1 || on_volumes_) && !side_outputs_.empty())
    io::fail_on_file("write", side_outputs_.front(), "it is for one image only", ErrorKind::invalid_input);
  output_ = job.output;
  shortfall_.clear();
  const bool counts_pages = !progress_ && pages_ > 1;
  if (counts_pages) progress_.emplace(on_volumes_ ? "volumes" : "pages", pages_);
  for (page_ = 0; page_ < pages_; ++page_) {
    io::Image input = pages.read(page_);
    if (page_ == 0) {
      axes_.check(input, job.input, guesses_channels_);
      writer_ = pages.open_result(output_, input, result_depth(depth_), input.pixels.shape().channels);
    }
    gaps_ = Gaps(input, moves_pixels_);
    label_ = progress_ ? fmt::format("{:?}: ", pages.name(page_)) : "";
    try {
      process(input);
    } catch (const Error& error) {
      fail(error.kind(), "{}{}", label_, error.what());
    }
    if (counts_pages) progress_->advance();
  }
  if (!shortfall_.empty()) fail("{}", shortfall_);
}

nd::Axes ImageCommand::item_axes(const Array& image) const {
  nd::Axes axes = on_volumes_ ? nd::Axes{0, 1, 2} : nd::Axes{1, 2};
  axes.channels_last = image.shape().channels > 1;
  return axes;
}

KernelFile ImageCommand::read_kernel(const std::filesystem::path& path, double gap) {
  return KernelFile::read(operands_.emplace_back(path), limits(), gap);
}

Items ImageCommand::open_paired(const std::filesystem::path& path) {
  return {operands_.emplace_back(path), limits(), axes_, on_volumes_};
}

io::Image ImageCommand::read_paired(const Items& images, const io::Image& input, std::string_view what,
                                    double gap) const {
  if (images.depth() != depth_)
    fail("{} has {} planes, but the input has {}", images.name(0), images.depth(), depth_);
  if (images.size() != 1 && images.size() != pages_)
    fail("{} is one of {} images, but the input has {}", images.name(0), images.size(), pages_);
  io::Image image = with_gaps(images.read(images.size() == 1 ? 0 : page_), gap);
  const auto plane = [&](const io::Image& tall) {
    const Shape shape = tall.pixels.shape();
    return Shape{shape.rows / depth_, shape.columns, shape.channels};
  };
  if (plane(image) != plane(input))
    fail("the {} is {}, but the input is {}", what, describe(plane(image)), describe(plane(input)));
  return image;
}

/// Pictures keep the input's depth unless told otherwise.
io::WriteOptions ImageCommand::write_options(const io::Image& input) const {
  io::WriteOptions options{dtype_, dtype_ ? 0 : input.maxval, normalize_, input.has_alpha};
  if (!options.dtype && io::is_picture(output_)) options.dtype = picture_type(stored_type());
  if (!options.dtype && gaps_.are_nan()) options.dtype = natural_;
  return options;
}

Array ImageCommand::allocate(Shape shape, DType natural, const io::Image& input) {
  natural_ = natural;
  io::check_writable(output_, shape, write_options(input));
  // Integers are made while writing, which can count what it clips and stretch the range first.
  return {shape, dtype_ && is_float(*dtype_) ? *dtype_ : gaps_.are_nan() ? sum_type(natural) : natural};
}

Array ImageCommand::allocate_like_input(Shape shape, const io::Image& input) {
  const DType own = stored_type();
  // Another integer type may have room for what the input's would saturate.
  return allocate(shape, dtype_ && *dtype_ != own ? sum_type(own) : own, input);
}

void copy_alpha(const io::Image& input, Array& result) {
  const std::int64_t alpha = result.shape().channels - 1;
  if (input.has_alpha) copy(channel_of(input.pixels.view(), alpha), channel_of(result.view(), alpha));
}

std::string clipping_remark(std::int64_t clipped, Shape result) {
  return fmt::format(
      "{} of {} samples were clipped; --normalize, or a float .tif or .npy output, keeps the range", clipped,
      result.samples());
}

void ImageCommand::write(Array& result, const io::Image& input, const io::Change& change) {
  std::optional<Gaps::Overlay> overlay;
  if (!moves_pixels_) {
    overlay = {depth_, result_depth(depth_)};
    for (const int axis : {0, 1, 2}) overlay->first[axis] = std::llrint((*change.to_source)[axis][3]);
  }
  const io::WriteResult written = writer_->add(result, {input, gaps_, change, overlay}, write_options(input));
  if (written.clipped > 0) remark(clipping_remark(written.clipped, result.shape()));
  if (progress_ && execution().report != nullptr) remark("timing");
  finish_writing();
  if (progress_ && dropped_.has_news(written.dropped)) progress_->clear();
  dropped_.add(output_, written.dropped);
}

void ImageCommand::remark(const std::string& text) {
  if (progress_) progress_->clear();
  fmt::print(stderr, "{}{}\n", label_, text);
}

void ImageCommand::fall_short(const std::string& cause) {
  if (!shortfall_.empty()) {
    remark(cause);
  } else {
    shortfall_ = label_ + cause;
  }
}

}  // namespace halokit::app
