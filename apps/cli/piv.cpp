#include <fmt/ranges.h>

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

/// Those that version 1 of a folder did not have.
std::string later_options(const PivOptions& options) {
  const auto text = [](const auto& given) { return given ? fmt::format("{}", *given) : "-"; };
  return fmt::format(
      "taper {}; highpass {}; cap {}; quality {}; correlation {}; residual {}; limits {}; second peak {}; "
      "from first "
      "{}; dense {}",
      text(options.taper), text(options.highpass), text(options.cap), options.min_quality,
      options.min_correlation, options.max_residual, text(options.limits), options.second_peak,
      options.from_first, text(options.dense ? std::optional(options.dense_sigma) : std::nullopt));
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
                           &pairing_});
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
        "A .csv, OpenPIV's .txt, .vtk or .npz; a folder for several pairs (default: CSV on standard output)");
    add_flag_for(parser_,
                 {"format", "That of --out, whatever its name; a folder gets it beside CSV", &format_})
        ->default_str("");
    parser_.add_option("--columns", extra_names_, "More columns after x,y,u,v,quality,status")
        ->delimiter(',')
        ->allow_extra_args(false)
        ->check(CLI::IsMember(
            std::vector<std::string>(names_of<FieldExtra>.begin(), names_of<FieldExtra>.end())));
    parser_.add_option("--preview", preview_, "A picture of the arrows; a folder for several pairs");
    parser_.add_flag("--resume", resume_, "Keep the pairs that are finished in the folder")
        ->needs(out)
        ->excludes(ensemble);
    parser_.add_flag("--allow-gaps", allow_gaps_, "Pair the frames as they come, whatever their numbers");
  }

  void run() override {
    Sequence frames(paths_, limits(), sequence_);
    image_ = frames.read_first().shape();
    shape_ = frame_shape(image_, pairing_);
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
    const PivSettings checked(shape_, options_, {});
    grid_ = options_.dense ? shape_ : checked.passes.back().grid.count;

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
    fmt::print(stderr, "halokit: {}\n", statuses_.summary());
    finish_writing();
  }

 private:
  [[nodiscard]] int threads() { return Call::on_cpu(execution()).threads; }

  [[nodiscard]] std::vector<FieldExtra> extras() const {
    std::vector<FieldExtra> extras;
    extras.reserve(extra_names_.size());
    for (const std::string& name : extra_names_) extras.push_back(value_named<FieldExtra>(name, "a column"));
    return extras;
  }

  void check_outputs(const Sequence& frames, const std::vector<std::int64_t>& firsts) const {
    std::vector<fs::path> inputs = paths_;
    inputs.insert(inputs.end(), {mask_, background_});
    std::vector<fs::path> outputs{out_};
    if (!preview_is_folder_) outputs.push_back(preview_);
    for (const std::int64_t first : ensemble_ ? std::vector<std::int64_t>{} : firsts) {
      for (const FieldFormat format : std::set{FieldFormat::csv, format_}) {
        if (!out_.empty())
          outputs.push_back(out_ / fmt::format("{}.{}", frames.stem(first), halokit::name_of(format)));
      }
      if (preview_is_folder_) outputs.push_back(preview_ / (frames.stem(first) + ".png"));
    }
    check_inputs_survive(frames.pages(), inputs, outputs);
  }

  void load_background(const Sequence& frames) {
    if (background_ == "min") {
      minimum_ = minimum_of(frames, pairing_, image_, threads());
      options_.background = minimum_.view();
    } else if (!background_.empty()) {
      options_.background = given_background_.emplace(sequence_.image(background_, limits())).view();
    }
  }

  void write_one_field(const Sequence& frames, const std::vector<std::int64_t>& firsts) {
    if (names_folder(out_)) {
      make_folder(out_);
      out_ /= fmt::format("ensemble.{}", halokit::name_of(format_));
    }
    if (parser_.count("--format") == 0) format_ = field_format_of(out_);
    if (format_ == FieldFormat::txt && !extra_names_.empty())
      fail("OpenPIV's text has no place for --columns; write .csv, .vtk or .npz");
    const io::RowWriter checked_early(out_);
    load_background(frames);
    PivPlan plan(shape_, options_);
    std::optional<PairQueue> pairs(std::in_place, frames, firsts, pairing_, image_, threads());
    std::array<ConstView, 2> latest = pairs->next();
    finish_reading();

    ProgressMeter progress("correlations", std::ssize(firsts) * std::ssize(options_.windows));
    std::int64_t asked = 0;
    const auto source = [&](std::int64_t index) {
      if (asked++ == 0) return latest;
      progress.advance();
      if (index == 0) pairs.emplace(frames, firsts, pairing_, image_, threads());
      return latest = pairs->next();
    };
    const PivField field = firsts.size() == 1 ? plan.run(latest[0], latest[1], execution())
                                              : plan.ensemble(std::ssize(firsts), source, execution());
    progress.clear();
    finish_computing(2 * std::ssize(firsts) * dense_bytes(shape_, latest[0].dtype));
    statuses_.add(field);
    write_field(out_.empty() ? "/dev/stdout" : out_, FieldTable(field, extras()), format_);
    preview(latest[0], field, ensemble_ ? "ensemble" : frames.stem(0));
  }

  void fill_folder(const Sequence& frames, const std::vector<std::int64_t>& firsts) {
    std::vector<std::string> names;
    names.reserve(firsts.size());
    for (const std::int64_t first : firsts) names.push_back(frames.stem(first));
    load_background(frames);
    PivPlan plan(shape_, options_, std::ssize(firsts));
    ResultFolder folder(out_, names, settings(frames), resume_);
    if (folder.continues_version_1()) {
      options_.taper = 0;  // As in the pairs that it has.
      plan = PivPlan(shape_, options_, std::ssize(firsts));
    }

    PairQueue pairs(frames, firsts, pairing_, image_, threads());
    ProgressMeter progress("pairs", std::ssize(firsts));
    for (std::size_t pair = 0; pair < firsts.size(); ++pair, progress.advance()) {
      const auto [a, b] = pairs.next();
      if (const std::optional<PivField> finished = folder.take_finished(pair, pairs.fingerprint())) {
        statuses_.add(*finished);
        continue;
      }
      finish_reading();
      PivField field = plan.run(a, b, execution());
      finish_computing(2 * dense_bytes(shape_, a.dtype));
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
      draw_arrows(frame, field, options_, preview_is_folder_ ? preview_ / (name + ".png") : preview_);
  }

  [[nodiscard]] RunSettings settings(const Sequence& frames) const {
    std::string windows;
    for (const Shape& window : options_.windows) windows += (windows.empty() ? "" : ",") + describe(window);
    std::string choices = sequence_.axes.letters.empty() ? "" : "; axes " + sequence_.axes.letters;
    if (sequence_.channel) choices += fmt::format("; channel {}", *sequence_.channel);
    if (sequence_.slice) choices += fmt::format("; slice {}", *sequence_.slice);
    const std::string common = fmt::format(
        "frames {}; pairs {}; windows {}; step {}x{}; mask {:?}; background {:?}{}; y {}; scale "
        "{}; dt {}{}",
        describe(shape_), halokit::name_of(pairing_), windows, options_.step.x, options_.step.y,
        mask_.filename().string(), background_.filename().string(),
        background_ == "min" ? fmt::format(" of {}", frames.size()) : "", options_.y_up ? "up" : "down",
        options_.scale, options_.dt, choices);
    const auto fingerprint = [](const auto& image) { return image ? fingerprint_of(*image) : "-"; };
    const std::string later = later_options(options_);
    const bool suits_version_1 =
        later == later_options({}) && extra_names_.empty() && format_ == FieldFormat::csv;
    return {fmt::format("version 2; {}; {}; columns {}; mask samples {}; background samples {}", common,
                        later, extra_names_, fingerprint(options_.mask), fingerprint(options_.background)),
            suits_version_1 ? "version 1; " + common : "", grid_, extras(), format_};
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
  FieldFormat format_ = FieldFormat::csv;
  std::vector<std::string> extra_names_;
  Shape image_, shape_, grid_;  ///< Of a file's image, of a frame and of a field.
  Array minimum_;
  std::optional<Grey> given_background_;
  StatusCounts statuses_;
  bool preview_is_folder_ = false;
};

}  // namespace

std::unique_ptr<Command> piv_command(CLI::App& parent) { return std::make_unique<Piv>(parent); }

}  // namespace halokit::app
