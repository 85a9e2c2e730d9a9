#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "batch.h"
#include "canvas.h"
#include "command.h"
#include "core/views.h"
#include "exec/call.h"
#include "ops/piv/settings.h"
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
    add_flag_for(parser_, {"pairs",
                           "Frames 1-2, 3-4; or 1-2, 2-3; or the first half with the second; or each image's "
                           "top with its bottom",
                           &run_.pairing});
    add_options(options_of(run_.options));
    for (const char* flag : {"--scale", "--dt"}) check_flag(flag, positive_number());
    run_.sequence.add_to(parser_);
    parser_.add_option("--mask", run_.mask, "An image of the frames' size; only its non-zero pixels count");
    parser_
        .add_option("--background", run_.background,
                    "Subtract this image, or each pixel's minimum over the frames")
        ->type_name("min|FILE");
    auto* ensemble =
        parser_.add_flag("--ensemble", ensemble_, "One field from the summed correlations of all pairs");
    auto* out = parser_.add_option(
        "--out", out_,
        "A .csv, OpenPIV's .txt, .vtk or .npz; a folder for several pairs (default: CSV on standard output)");
    add_flag_for(parser_, {"format", "", &run_.format})
        ->description("The format of --out (default: by its extension); a folder gets it beside CSV");
    const auto add_columns = [this](const std::vector<std::string>& names) {
      for (const std::string& name : names)
        run_.extras.push_back(value_named<io::FieldExtra>(name, "a column"));
    };
    parser_
        .add_option_function<std::vector<std::string>>("--columns", add_columns,
                                                       "More columns after x,y,u,v,quality,status")
        ->delimiter(',')
        ->allow_extra_args(false)
        ->check(CLI::IsMember(
            std::vector<std::string>(names_of<io::FieldExtra>.begin(), names_of<io::FieldExtra>.end())));
    parser_.add_option("--preview", preview_, "A picture of the arrows; a folder for several pairs");
    parser_.add_flag("--resume", resume_, "Keep the pairs that are finished in the folder")
        ->needs(out)
        ->excludes(ensemble);
    parser_.add_flag("--allow-gaps", allow_gaps_, "Pair the frames as they come, whatever their numbers");
  }

  void run() override {
    Sequence frames(paths_, limits(), run_.sequence);
    image_ = frames.read_first().grey.shape();
    run_.frame = frame_shape(image_, run_.pairing);
    run_.images = frames.size();
    if (run_.pairing == Pairing::halves) frames.interleave_halves();
    check_pairing(frames, run_.pairing, allow_gaps_);
    const std::vector<std::int64_t> firsts = first_frames(frames, run_.pairing);
    const bool several = firsts.size() > 1 && !ensemble_;
    if (several && out_.empty())
      fail("there are {} pairs: name a folder for them with --out, or join them with --ensemble",
           firsts.size());
    std::optional<Grey> mask;
    if (!run_.mask.empty())
      run_.options.mask = mask.emplace(run_.mask, limits(), run_.sequence.axes.letters, 0).view();
    // Bad options are refused before the frames are read for a background.
    const Shape windows = checked_grids(run_.frame, run_.options).back().count;
    run_.grid = run_.options.dense ? run_.frame : windows;

    preview_is_folder_ = !preview_.empty() && (several || names_folder(preview_));
    check_outputs(frames, firsts);
    if (preview_is_folder_) make_folder(preview_);
    if (!preview_.empty() && !preview_is_folder_)
      io::check_writable(preview_, {run_.frame.rows, run_.frame.columns, 3});
    if (several || (!ensemble_ && (resume_ || names_folder(out_)))) {
      fill_folder(frames, firsts);
    } else {
      write_one_field(frames, firsts);
    }
    fmt::print(stderr, "halokit: {}\n", statuses_.summary());
    finish_writing();
  }

 private:
  [[nodiscard]] int threads() { return Call::on_cpu(execution()).threads; }

  void check_outputs(const Sequence& frames, const std::vector<std::int64_t>& firsts) const {
    std::vector<fs::path> inputs = paths_;
    inputs.insert(inputs.end(), {run_.mask, run_.background});
    std::vector<fs::path> outputs{out_};
    if (!preview_is_folder_) outputs.push_back(preview_);
    for (const std::int64_t first : ensemble_ ? std::vector<std::int64_t>{} : firsts) {
      for (const FieldFormat format : std::set{FieldFormat::csv, run_.format}) {
        if (!out_.empty())
          outputs.push_back(out_ / fmt::format("{}.{}", frames.stem(first), halokit::name_of(format)));
      }
      if (preview_is_folder_) outputs.push_back(preview_ / (frames.stem(first) + ".png"));
    }
    check_inputs_survive(frames.pages(), inputs, outputs);
  }

  void load_background(const Sequence& frames) {
    if (run_.background == "min") {
      minimum_ = minimum_of(frames, run_.pairing, image_, threads());
      run_.options.background = minimum_.view();
    } else if (!run_.background.empty()) {
      run_.options.background =
          given_background_.emplace(run_.sequence.image(run_.background, limits())).view();
      checked_grids(run_.frame, run_.options);  // Before a folder is begun.
    }
  }

  void write_one_field(const Sequence& frames, const std::vector<std::int64_t>& firsts) {
    if (names_folder(out_)) {
      make_folder(out_);
      out_ /= fmt::format("ensemble.{}", halokit::name_of(run_.format));
    }
    if (parser_.count("--format") == 0) run_.format = field_format_of(out_);
    if (run_.format == FieldFormat::txt && !run_.extras.empty())
      fail("OpenPIV's text has no place for --columns; write .csv, .vtk or .npz");
    const io::RowWriter checked_early(out_);
    load_background(frames);
    PivPlan plan(run_.frame, run_.options);
    std::optional<PairQueue> pairs(std::in_place, frames, firsts, run_.pairing, image_, threads());
    std::array<ConstView, 2> latest = pairs->next();
    finish_reading();

    ProgressMeter progress("correlations", std::ssize(firsts) * std::ssize(run_.options.windows));
    std::int64_t asked = 0;
    const auto source = [&](std::int64_t index) {
      if (asked++ == 0) return latest;
      progress.advance();
      if (index == 0) pairs.emplace(frames, firsts, run_.pairing, image_, threads());
      return latest = pairs->next();
    };
    const PivField field = firsts.size() == 1 ? plan.run(latest[0], latest[1], execution())
                                              : plan.ensemble(std::ssize(firsts), source, execution());
    progress.clear();
    finish_computing(2 * std::ssize(firsts) * dense_bytes(run_.frame, latest[0].dtype));
    statuses_.add(field);
    write_field(out_.empty() ? "/dev/stdout" : out_, io::FieldTable(field, run_.extras), run_.format);
    preview(latest[0], field, ensemble_ ? "ensemble" : frames.stem(0));
  }

  void fill_folder(const Sequence& frames, const std::vector<std::int64_t>& firsts) {
    std::vector<std::string> names;
    names.reserve(firsts.size());
    for (const std::int64_t first : firsts) names.push_back(frames.stem(first));
    load_background(frames);
    ResultFolder folder(out_, names, run_, resume_);
    if (folder.continues_version_1()) run_.options.taper = 0;  // As in the pairs that it has.
    PivPlan plan(run_.frame, run_.options, std::ssize(firsts));

    PairQueue pairs(frames, firsts, run_.pairing, image_, threads());
    ProgressMeter progress("pairs", std::ssize(firsts));
    for (std::size_t pair = 0; pair < firsts.size(); ++pair, progress.advance()) {
      const auto [a, b] = pairs.next();
      if (const std::optional<PivField> finished = folder.take_finished(pair, pairs.fingerprint())) {
        statuses_.add(*finished);
        continue;
      }
      finish_reading();
      PivField field = plan.run(a, b, execution());
      finish_computing(2 * dense_bytes(run_.frame, a.dtype));
      statuses_.add(field);
      preview(a, field, names[pair]);
      folder.add(pair, pairs.fingerprint(), std::move(field));
      pause_writing();
    }
    progress.clear();
    folder.finish();
  }

  void preview(const ConstView& frame, const PivField& field, const std::string& name) const {
    if (!preview_.empty())
      draw_arrows(frame, field, run_.options, preview_is_folder_ ? preview_ / (name + ".png") : preview_);
  }

  std::vector<fs::path> paths_;
  RunSettings run_;
  fs::path out_;
  fs::path preview_;
  bool ensemble_ = false;
  bool resume_ = false;
  bool allow_gaps_ = false;
  Shape image_;  ///< It may hold two frames.
  Array minimum_;
  std::optional<Grey> given_background_;
  StatusCounts statuses_;
  bool preview_is_folder_ = false;
};

}  // namespace

std::unique_ptr<Command> piv_command(CLI::App& parent) { return std::make_unique<Piv>(parent); }

}  // namespace halokit::app
