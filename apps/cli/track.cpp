#include <fmt/core.h>

#include <array>

#include "batch.h"
#include "canvas.h"
#include "command.h"
#include "core/views.h"
#include "exec/call.h"
#include "files/notes.h"
#include "numbering.h"
#include "progress.h"
#include "template_list.h"

namespace halokit::app {
namespace {

class Track : public Command {
 public:
  explicit Track(CLI::App& parent)
      : Command(parent, "track", "Track a target through a sequence with one or more templates",
                "halokit track frames/ --box 120,80,40,40 --search 12,12 --follow --preview seen/") {
    parser_.add_option("FRAMES", paths_, "Files, a folder in numeric order, a multi-page TIFF or a 3D NPY")
        ->required();
    auto* source = parser_.add_option_group("Templates")->require_option(1);
    auto* box = source->add_option("--box", box_, "Cut one from the first frame; the target is its middle")
                    ->delimiter(',')
                    ->type_name("X,Y,W,H");
    auto* list = source->add_option("--templates", list_,
                                    "A CSV of file,x,y, where x,y is the target's place in that template");
    list->needs(parser_.add_option("--center", center_, "Where the target is expected")
                    ->delimiter(',')
                    ->type_name("X,Y")
                    ->excludes(box));
    parser_.add_option("--search", search_, "Pixels to search each way")
        ->delimiter(',')
        ->type_name("DX,DY")
        ->check(CLI::NonNegativeNumber)
        ->required();
    add_options(options_of(options_));
    check_flag("--vote", CLI::Range(0.0, 1.0));
    check_flag("--min-score", CLI::Range(-1.0, 1.0));
    check_flag("--blur", CLI::Range(0.0, 1000.0));
    parser_.add_option("--scale", scale_, "The length of one pixel, in any unit; adds x_scaled and y_scaled")
        ->check(positive_number());
    parser_.add_option("--dt", dt_, "The time from one frame to the next, in any unit; adds time")
        ->check(positive_number());
    sequence_.add_to(parser_);
    parser_.add_option("--out", out_,
                       "Write frame,x,y,score,template,votes,status here (default: standard output)");
    parser_.add_option("--preview", preview_, "A folder for the frames with the box drawn in");
  }

  void run() override {
    io::RowWriter rows(out_);
    const Sequence frames(paths_, limits(), sequence_);
    if (const auto mixed = two_series_in(frames)) warn(*mixed + ", but are tracked as one");
    Grey frame = frames.read_first().grey;
    Tracker tracker = list_.empty() ? tracker_from_box(frame.view()) : tracker_from_list();
    std::vector<std::filesystem::path> outputs{out_};
    for (std::int64_t index = 0; index < frames.size() && !preview_.empty(); ++index)
      outputs.push_back(preview_of(frames, index));
    check_inputs_survive(frames.pages(), paths_, outputs);
    if (!preview_.empty()) make_folder(preview_);
    ProgressMeter progress("frames", frames.size());
    for (std::int64_t index = 0; index < frames.size(); ++index, progress.advance()) {
      if (index > 0) frame = frames.read(index);
      finish_reading();
      const TrackResult result =
          as_operation(frames.name(index), [&] { return tracker.update(frame.view(), execution()); });
      finish_computing(template_bytes_);
      if (out_.empty()) progress.clear();
      rows.write((index == 0 ? header() : "") + row(index, result));
      if (!preview_.empty()) draw(frame.view(), result, preview_of(frames, index));
      pause_writing();
    }
    progress.clear();
    finish_writing();
  }

 private:
  Tracker tracker_from_box(const ConstView& frame) {
    const auto [x, y, width, height] = box_;
    if (width < 1 || height < 1) fail("the box is {}x{}, but must have at least one pixel", width, height);
    if (x < 0 || y < 0 || x > frame.shape.columns - width || y > frame.shape.rows - height)
      fail("the box {},{},{},{} is not inside the {} frame", x, y, width, height, describe(frame.shape));
    const Point middle{(width - 1) / 2.0, (height - 1) / 2.0};
    options_.targets = {middle};
    return tracker_of({crop_columns(crop_rows(frame, y, height), x, width)}, {x + middle.x, y + middle.y});
  }

  Tracker tracker_from_list() {
    std::vector<Grey> templates;
    std::vector<ConstView> views;
    for (const ListedTemplate& listed : read_template_list(list_)) {
      views.push_back(templates.emplace_back(sequence_.image(listed.file, limits())).view());
      options_.targets.push_back(listed.target);
      check_inputs_survive({list_, listed.file}, {out_});
    }
    return tracker_of(views, {center_[0], center_[1]});
  }

  Tracker tracker_of(const std::vector<ConstView>& templates, Point center) {
    for (const ConstView& pattern : templates)
      template_bytes_ += dense_bytes(shapes_.emplace_back(pattern.shape), DType::float32);
    return {templates, center, {search_[0], search_[1]}, options_, execution()};
  }

  [[nodiscard]] std::filesystem::path preview_of(const Sequence& frames, std::int64_t index) const {
    return preview_ / fmt::format("frame_{:0{}}.png", index, std::to_string(frames.size() - 1).size());
  }

  [[nodiscard]] std::string header() const {
    return fmt::format("frame,x,y,score,template,votes,status{}{}\n", scale_ ? ",x_scaled,y_scaled" : "",
                       dt_ ? ",time" : "");
  }

  [[nodiscard]] std::string row(std::int64_t index, const TrackResult& result) const {
    std::string text = fmt::format("{},{:.3f},{:.3f},{:.6f},{},{},{}", index, result.x, result.y,
                                   result.score, result.best_template, result.votes, name_of(result.status));
    if (scale_) text += fmt::format(",{:.7g},{:.7g}", result.x * *scale_, result.y * *scale_);
    if (dt_) text += fmt::format(",{:.10g}", static_cast<double>(index) * *dt_);
    return text;
  }

  /// The best template's outline, and a cross on the target.
  void draw(const ConstView& frame, const TrackResult& result, const std::filesystem::path& path) const {
    constexpr std::array<Colour, 3> by_status{{{0, 255, 0}, {255, 40, 40}, {255, 200, 0}}};
    const Colour colour = by_status.at(static_cast<std::size_t>(result.status));
    const Point target = options_.targets[result.best_template];
    const Shape shape = shapes_[result.best_template];
    const Point corner{result.x - target.x, result.y - target.y};
    Canvas canvas(frame);
    canvas.box({corner.x - 1, corner.y - 1},
               {corner.x + static_cast<double>(shape.columns), corner.y + static_cast<double>(shape.rows)},
               colour);
    canvas.line({result.x - 2, result.y}, {result.x + 2, result.y}, colour);
    canvas.line({result.x, result.y - 2}, {result.x, result.y + 2}, colour);
    canvas.write(path);
  }

  std::vector<std::filesystem::path> paths_;
  std::array<int, 4> box_{};
  std::filesystem::path list_;
  std::array<double, 2> center_{};
  std::array<int, 2> search_{};
  TrackerOptions options_;
  SequenceOptions sequence_;
  std::optional<double> scale_;
  std::optional<double> dt_;
  std::filesystem::path out_;
  std::filesystem::path preview_;
  std::vector<Shape> shapes_;
  std::int64_t template_bytes_ = 0;
};

}  // namespace

std::unique_ptr<Command> track_command(CLI::App& parent) { return std::make_unique<Track>(parent); }

}  // namespace halokit::app
