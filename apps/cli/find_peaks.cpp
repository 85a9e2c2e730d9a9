#include <fmt/core.h>

#include "batch.h"
#include "canvas.h"
#include "command.h"
#include "core/views.h"
#include "grey.h"
#include "items.h"

namespace halokit::app {
namespace {

class FindPeaks : public Command {
 public:
  explicit FindPeaks(CLI::App& parent)
      : Command(parent, "find-peaks",
                "List the bright spots of an image or a volume, to a fraction of a pixel",
                "halokit find-peaks stack.tif --axes zyx --distance 3 --threshold 500 --out spots.csv "
                "--preview spots.png") {
    parser_.add_option("IMAGE", image_, "An image, a stack or a volume; colour is reduced to luma")
        ->required();
    add_options({{"distance", "No sample this near to a peak is higher: one, or one for each axis",
                  AxisSizes{&distance_}}});
    add_options(options_of(options_));
    parser_.add_option("--out", out_, "Write the peaks here: frame,x,y,z,value (default: standard output)");
    parser_.add_option("--preview", preview_,
                       "Draw the peaks on the first frame; of a volume, on its highest samples along z");
    axes_.add_to(parser_);
  }

  void run() override {
    check_inputs_survive({image_}, {out_, preview_});
    io::RowWriter rows(out_);
    if (!preview_.empty()) io::check_writable(preview_, {1, 1, 3});
    const bool of_volumes = axes_.means_volumes(distance_.size());
    const Items frames(image_, limits(), axes_, of_volumes);
    for (std::int64_t index = 0; index < frames.size(); ++index) {
      io::Image given = frames.read(index);
      if (index == 0) axes_.check(given, image_, false);
      const Grey frame(std::move(given), frames.name(index));
      finish_reading();
      const std::vector<nd::Peak> peaks =
          nd::find_peaks(as_planes(frame.view(), frames.depth()), distance_,
                         of_volumes ? nd::Axes{0, 1, 2} : nd::Axes{1, 2}, options_, execution());
      finish_computing(bytes_of(frame.view()));
      if (index == 0) rows.write("frame,x,y,z,value");
      std::string text;
      for (const nd::Peak& peak : peaks)
        text += fmt::format("\n{},{:.3f},{:.3f},{:.3f},{:.9g}", index, peak.x, peak.y, peak.z, peak.value);
      if (!text.empty()) rows.write(std::string_view(text).substr(1));
      if (index == 0 && !preview_.empty()) draw(frame.view(), frames.depth(), peaks);
      pause_writing();
    }
    finish_writing();
  }

 private:
  void draw(const ConstView& tall, std::int64_t depth, const std::vector<nd::Peak>& peaks) const {
    const Shape shape{tall.shape.rows / depth, tall.shape.columns};
    std::vector<double> highest(shape.samples(), NAN), plane(shape.samples());
    for (std::int64_t z = 0; z < depth; ++z) {
      copy(crop_rows(tall, z * shape.rows, shape.rows), view(plane.data(), shape));
      std::ranges::transform(highest, plane, highest.begin(),
                             [](double a, double b) { return std::fmax(a, b); });
    }
    Canvas canvas(view(highest.data(), shape));
    const double reach = static_cast<double>(std::clamp<std::int64_t>(distance_.back(), 3, 12));
    for (const nd::Peak& peak : peaks)
      canvas.box({peak.x - reach, peak.y - reach}, {peak.x + reach, peak.y + reach}, {255, 200, 0});
    canvas.write(preview_);
  }

  std::filesystem::path image_;
  std::filesystem::path out_;
  std::filesystem::path preview_;
  AxesOption axes_;
  nd::Extents distance_;
  nd::PeakOptions options_;
};

}  // namespace

std::unique_ptr<Command> find_peaks_command(CLI::App& parent) { return std::make_unique<FindPeaks>(parent); }

}  // namespace halokit::app
