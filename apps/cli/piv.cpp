#include <fmt/core.h>

#include <algorithm>

#include "batch.h"
#include "canvas.h"
#include "command.h"
#include "core/views.h"
#include "exec/call.h"
#include "piv/arrows.h"
#include "piv/field_file.h"
#include "piv/pairs.h"
#include "piv/result_folder.h"
#include "progress.h"

namespace halokit::app {
namespace {

namespace fs = std::filesystem;

bool names_folder(const fs::path& path) {
  return !path.empty() && (!path.has_filename() || fs::is_directory(path));
}

class Piv : public Command {
 public:
  explicit Piv(CLI::App& parent)
      : Command(parent, "piv", "Measure a flow from pairs of particle images",
                "halokit piv a.tif b.tif --windows 64,32,32 --out flow.csv --preview flow.png") {
    parser_
        .add_option("FRAMES", paths_,
                    "Two images; or files, a folder in numeric order, a multi-page TIFF or a 3D NPY")
        ->required();
    add_flag_for(parser_,
                 {"pairs", "Frames 1-2, 3-4; or 1-2, 2-3; or the first half with the second", &pairing_});
    add_options(options_of(options_));
    for (const char* flag : {"--scale", "--dt"}) check_flag(flag, positive_number());
    sequence_.add_to(parser_);
    parser_.add_option("--mask", mask_, "An image of the frames' size; only its non-zero pixels count");
    parser_
        .add_option("--background", background_,
                    "Subtract this image, or each pixel's minimum over the frames")
        ->type_name("min|FILE");
    auto* ensemble =
        parser_.add_flag("--ensemble", ensemble_, "One field from the summed correlations of all pairs");
    auto* out = parser_.add_option(
        "--out", out_,
        "The CSV of x,y,u,v,quality,status; a folder for several pairs (default: standard output)");
    parser_.add_option("--preview", preview_, "A picture of the arrows; a folder for several pairs");
    parser_.add_flag("--resume", resume_, "Keep the pairs that are finished in the folder")
        ->needs(out)
        ->excludes(ensemble);
    parser_.add_flag("--allow-gaps", allow_gaps_, "Pair the frames as they come, whatever their numbers");
  }

  void run() override {
    Sequence frames(paths_, limits(), sequence_);
    shape_ = frames.read_first().shape();
    if (pairing_ == Pairing::halves) frames.interleave_halves();
    check_pairing(frames, pairing_, allow_gaps_);
    const std::vector<std::int64_t> firsts = first_frames(frames, pairing_);
    const bool several = firsts.size() > 1 && !ensemble_;
    if (several && out_.empty())
      fail("there are {} pairs: name a folder for them with --out, or join them with --ensemble",
           firsts.size());
    std::optional<Grey> mask;
    if (!mask_.empty()) options_.mask = mask.emplace(mask_, limits(), sequence_.axes.letters, 0).view();
    // Bad options are refused before the frames are read for a background.
    static_cast<void>(PivPlan(shape_, options_));

    preview_is_folder_ = !preview_.empty() && (several || names_folder(preview_));
    check_outputs(frames, firsts);
    if (preview_is_folder_) make_folder(preview_);
    if (!preview_.empty() && !preview_is_folder_)
      io::check_writable(preview_, {shape_.rows, shape_.columns, 3});
    if (several || (!ensemble_ && (resume_ || names_folder(out_)))) {
      fill_folder(frames, firsts);
    } else {
      write_one_field(frames, firsts);
    }
    finish_writing();
  }

 private:
  [[nodiscard]] int threads() { return Call::on_cpu(execution()).threads; }

  void check_outputs(const Sequence& frames, const std::vector<std::int64_t>& firsts) const {
    std::vector<fs::path> inputs = paths_;
    inputs.insert(inputs.end(), {mask_, background_});
    std::vector<fs::path> outputs{out_};
    if (!preview_is_folder_) outputs.push_back(preview_);
    for (const std::int64_t first : firsts) {
      if (!out_.empty()) outputs.push_back(out_ / (frames.stem(first) + ".csv"));
      if (preview_is_folder_) outputs.push_back(preview_ / (frames.stem(first) + ".png"));
    }
    check_inputs_survive(frames.pages(), inputs, outputs);
  }

  PivPlan make_plan(const Sequence& frames, std::size_t pairs) {
    PivOptions options = options_;
    Array minimum;
    std::optional<Grey> given;
    if (background_ == "min") {
      minimum = minimum_of(frames, shape_, threads());
      options.background = minimum.view();
    } else if (!background_.empty()) {
      options.background = given.emplace(sequence_.image(background_, limits())).view();
    }
    return PivPlan(shape_, options, static_cast<std::int64_t>(pairs));
  }

  void write_one_field(const Sequence& frames, const std::vector<std::int64_t>& firsts) {
    if (names_folder(out_)) {
      make_folder(out_);
      out_ /= "ensemble.csv";
    }
    io::RowWriter rows(out_);
    PivPlan plan = make_plan(frames, 1);
    std::optional<PairQueue> pairs(std::in_place, frames, firsts, shape_, threads());
    std::array<ConstView, 2> latest = pairs->next();
    finish_reading();

    ProgressMeter progress("correlations", std::ssize(firsts) * std::ssize(options_.windows));
    std::int64_t asked = 0;
    const auto source = [&](std::int64_t index) {
      if (asked++ == 0) return latest;
      progress.advance();
      if (index == 0) pairs.emplace(frames, firsts, shape_, threads());
      return latest = pairs->next();
    };
    const PivField field = plan.ensemble(std::ssize(firsts), source, execution());
    progress.clear();
    finish_computing(2 * std::ssize(firsts) * dense_bytes(shape_, latest[0].dtype));
    rows.write(field_text(field));
    preview(latest[0], field, ensemble_ ? "ensemble" : frames.stem(0));
  }

  void fill_folder(const Sequence& frames, const std::vector<std::int64_t>& firsts) {
    std::vector<std::string> names;
    names.reserve(firsts.size());
    for (const std::int64_t first : firsts) names.push_back(frames.stem(first));
    PivPlan plan = make_plan(frames, firsts.size());
    ResultFolder folder(out_, names, settings(frames), resume_);
    std::vector<std::int64_t> left;
    for (std::size_t pair = 0; pair < firsts.size(); ++pair) {
      if (!folder.is_finished(pair)) left.push_back(firsts[pair]);
    }
    if (resume_)
      fmt::print(stderr, "halokit: {} of {} pairs are already done\n", firsts.size() - left.size(),
                 firsts.size());

    PairQueue pairs(frames, left, shape_, threads());
    ProgressMeter progress("pairs", std::ssize(left));
    for (std::size_t pair = 0; pair < firsts.size(); ++pair) {
      if (folder.is_finished(pair)) continue;
      const auto [a, b] = pairs.next();
      finish_reading();
      PivField field = plan.run(a, b, execution());
      finish_computing(2 * dense_bytes(shape_, a.dtype));
      preview(a, field, names[pair]);
      folder.add(pair, std::move(field));
      pause_writing();
      progress.advance();
    }
    folder.finish();
  }

  void preview(const ConstView& frame, const PivField& field, const std::string& name) const {
    if (!preview_.empty())
      draw_arrows(frame, field, options_, preview_is_folder_ ? preview_ / (name + ".png") : preview_);
  }

  /// All that a pair's result depends on, besides its frames.
  [[nodiscard]] std::string settings(const Sequence& frames) const {
    std::string windows;
    for (const Shape& window : options_.windows) windows += (windows.empty() ? "" : ",") + describe(window);
    std::string choices = sequence_.axes.letters.empty() ? "" : "; axes " + sequence_.axes.letters;
    if (sequence_.channel) choices += fmt::format("; channel {}", *sequence_.channel);
    if (sequence_.slice) choices += fmt::format("; slice {}", *sequence_.slice);
    return fmt::format(
        "version 1; frames {}; pairs {}; windows {}; step {}x{}; mask {:?}; background {:?}{}; y {}; scale "
        "{}; dt {}{}",
        describe(shape_), halokit::name_of(pairing_), windows, options_.step.x, options_.step.y,
        mask_.filename().string(), background_.filename().string(),
        background_ == "min" ? fmt::format(" of {}", frames.size()) : "", options_.y_up ? "up" : "down",
        options_.scale, options_.dt, choices);
  }

  std::vector<fs::path> paths_;
  Pairing pairing_ = Pairing::disjoint;
  PivOptions options_;
  SequenceOptions sequence_;
  fs::path mask_;
  fs::path background_;
  fs::path out_;
  fs::path preview_;
  bool ensemble_ = false;
  bool resume_ = false;
  bool allow_gaps_ = false;
  Shape shape_;
  bool preview_is_folder_ = false;
};

}  // namespace

std::unique_ptr<Command> piv_command(CLI::App& parent) { return std::make_unique<Piv>(parent); }

}  // namespace halokit::app
