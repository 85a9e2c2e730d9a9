#include <deque>

#include "axes_option.h"
#include "batch.h"
#include "command.h"
#include "core/dtypes.h"
#include "core/views.h"
#include "image_command.h"
#include "io/formats.h"
#include "ops/pipeline/program.h"
#include "pipeline_options.h"
#include "progress.h"

namespace halokit::app {
namespace {

/// A shift is how a stencil reads its neighbours, so it leaves the grid as it is.
bool warps(const pipelines::FilterCall& filter) {
  using enum pipelines::FilterCall::Kind;
  return filter.kind == rotate || filter.kind == warp_affine || filter.kind == warp_perspective ||
         filter.kind == remap;
}

class Run : public Command {
 public:
  explicit Run(CLI::App& parent)
      : Command(parent, "run", "Run a pipeline of your own as one fused kernel",
                "halokit run unsharp.hkp photo.png sharp.png --set amount=2") {
    parser_.add_option("PIPELINE", path_, "Its text")->required()->type_name("");
    parser_
        .add_option(
            "FILES", files_,
            "One for each input, and then one for each output that is an image. Numbers are printed as CSV")
        ->required()
        ->type_name("");
    add_set_option(parser_, parameters_);
    axes_.add_to(parser_);
    parser_.add_flag("--normalize", normalize_,
                     "Stretch each result over its file's range instead of clipping");
  }

  void run() override {
    const Pipeline pipeline = read_pipeline(path_);
    open_files(pipeline);
    std::optional<ProgressMeter> progress;
    if (pages_ > 1) progress.emplace("pages", pages_);
    for (std::int64_t page = 0; page < pages_; ++page) {
      const std::vector<std::string> remarks = run_page(pipeline, page);
      if (progress && !remarks.empty()) progress->clear();
      for (const std::string& remark : remarks) fmt::print(stderr, "{}\n", remark);
      if (progress) progress->advance();
    }
    finish_writing();
  }

 private:
  void open_files(const Pipeline& pipeline) {
    std::vector<std::string> names;
    for (const pipelines::Port& port : pipeline.program().graph.inputs) names.push_back(port.name);
    const auto inputs = std::ssize(names);
    for (const pipelines::Port& port : pipeline.program().graph.outputs)
      (port.dtype ? names : number_names_).push_back(port.name);
    if (files_.size() != names.size())
      throw CLI::ValidationError(fmt::format("the pipeline needs a file for each of {}, but got {}",
                                             fmt::join(names, ", "), files_.size()));

    std::vector<std::filesystem::path> read(files_.begin(), files_.begin() + inputs);
    written_.assign(files_.begin() + inputs, files_.end());
    for (const auto& file : read)
      pages_ = std::max(pages_, inputs_.emplace_back(file, limits(), axes_, false).size());
    for (const Items& pages : inputs_) {
      if (pages.size() != 1 && pages.size() != pages_)
        fail("{} is one of {} images, but another input has {}", pages.name(0), pages.size(), pages_);
    }
    read.push_back(path_);
    check_inputs_survive(read, written_);
  }

  /// A picture holds the output's own integers, or else has the depth of the first input.
  [[nodiscard]] io::WriteOptions write_options(const std::filesystem::path& file, const Array& result,
                                               const io::Image& input, DType stored) const {
    io::WriteOptions options{
        .normalize = normalize_,
        .has_alpha = input.has_alpha && result.shape().channels == input.pixels.shape().channels};
    if (io::is_picture(file))
      options.dtype = picture_type(is_float(result.dtype()) ? stored : result.dtype());
    return options;
  }

  /// Returns what is to be said about it.
  std::vector<std::string> run_page(const Pipeline& pipeline, std::int64_t page) {
    const pipelines::Graph& graph = pipeline.program().graph;
    std::deque<io::Image> images;
    std::vector<Gaps> gaps;
    std::vector<nd::ConstView> inputs;
    std::vector<int> channels;
    std::int64_t bytes = 0;
    for (const Items& pages : inputs_) {
      const pipelines::Port& port = graph.inputs[images.size()];
      io::Image& image = images.emplace_back(pages.read(pages.size() == 1 ? 0 : page));
      if (page == 0) axes_.check(image, pages.name(0), false);
      if (gaps.emplace_back(image, false).are_nan() && !is_float(*port.dtype))
        fail("{:?} has missing samples, which come as NaN; declare the input {} as float32", pages.name(0),
             port.name);
      inputs.emplace_back(image.pixels.view());
      channels.push_back(static_cast<int>(image.pixels.shape().channels));
      bytes += bytes_of(image.pixels.view());
    }
    // Results take their axes and their metadata from the first input that has all pages.
    const std::size_t lead = std::ranges::find(inputs_, pages_, &Items::size) - inputs_.begin();
    const io::Image& first = images.front();
    const DType stored = gaps.front().stored_type();
    std::vector<Array> results;
    std::vector<nd::View> outputs;
    if (!ports_.contains(channels)) ports_[channels] = pipeline.outputs(channels);
    for (const Pipeline::Port& port : ports_[channels]) {
      if (!port.dtype) continue;
      const std::filesystem::path& file = written_[results.size()];
      Array& result = results.emplace_back(
          Shape{first.pixels.shape().rows, first.pixels.shape().columns, port.channels}, *port.dtype);
      io::check_writable(file, result.shape(), write_options(file, result, first, stored));
      if (page == 0) writers_.push_back(inputs_[lead].open_result(file, images[lead], 1, port.channels));
      outputs.emplace_back(result.view());
      bytes += bytes_of(result.view());
    }
    finish_reading();
    const std::vector<double> numbers = pipeline.run(inputs, outputs, parameters_, execution());
    finish_computing(bytes);

    if (!numbers.empty())
      fmt::print("{}{}\n", page == 0 ? fmt::format("{}\n", fmt::join(number_names_, ",")) : "",
                 fmt::join(numbers, ","));
    std::vector<std::string> remarks;
    ResultFile::Source source{images[lead], gaps[lead], {.keeps_units = false}, Gaps::Overlay{}};
    if (std::ranges::any_of(graph.filters, warps)) {
      source.change.to_source.reset();
      source.overlay.reset();
    }
    for (std::size_t i = 0; i < results.size(); ++i) {
      const auto [clipped, dropped] =
          writers_[i]->add(results[i], source, write_options(written_[i], results[i], first, stored));
      dropped_.add(written_[i], dropped);
      if (clipped == 0) continue;
      remarks.push_back(
          fmt::format("{:?}: {}", written_[i].string(), clipping_remark(clipped, results[i].shape())));
    }
    pause_writing();
    return remarks;
  }

  std::filesystem::path path_;
  std::vector<std::filesystem::path> files_;
  Pipeline::Parameters parameters_;
  AxesOption axes_;
  bool normalize_ = false;

  std::vector<Items> inputs_;
  std::int64_t pages_ = 1;
  std::vector<std::filesystem::path> written_;
  std::vector<std::unique_ptr<ResultFile>> writers_;
  DropNotes dropped_;
  std::vector<std::string> number_names_;
  std::map<std::vector<int>, std::vector<Pipeline::Port>> ports_;  ///< The outputs, by the inputs' channels.
};

}  // namespace

std::unique_ptr<Command> run_command(CLI::App& parent) { return std::make_unique<Run>(parent); }

}  // namespace halokit::app
