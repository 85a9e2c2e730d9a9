#include "core/dtypes.h"
#include "core/views.h"
#include "image_command.h"

namespace halokit::app {
namespace {

class Deconvolve : public ImageCommand {
 public:
  explicit Deconvolve(CLI::App& parent)
      : ImageCommand(parent, "deconvolve",
                     "Undo a known blur in an image or a volume, by Richardson and Lucy's method",
                     "halokit deconvolve stack.tif sharp.tif --psf psf.tif --iterations 20") {
    guesses_channels_ = false;
    parser_
        .add_option("--psf", psf_file_,
                    "The blur of one point: an image, or for a volume a TIFF stack or NPY array")
        ->required();
    parser_.add_option("--iterations", iterations_, "More are sharper and noisier; 10 to 50 are usual")
        ->required()
        ->check(CLI::NonNegativeNumber.description(""));
    parser_.add_option("--start", start_file_,
                       "The first estimate, such as an earlier result (default: a flat one)");
    add_options(options_of(options_));
    add_output_options();
  }

  void prepare() override {
    psf_ = read_kernel(psf_file_);
    if (names_volumes() && !psf_.is_volume)
      fail("the PSF has 2 axes, but --axes names a volume; to deconvolve each page alone, write t for z");
    on_volumes_ = psf_.is_volume;
    if (!start_file_.empty()) starts_ = open_paired(start_file_);
  }

  void process(const io::Image& input) override {
    std::optional<io::Image> start;
    if (starts_)
      options_.start = array_of(start.emplace(read_paired(*starts_, input, "start")).pixels.view());
    const Array& image = input.pixels;
    Array result =
        allocate(image.shape(), sum_type(image.dtype(), (start ? *start : input).pixels.dtype()), input);
    finish_reading();
    {
      ProgressMeter meter("iterations", iterations_);
      options_.progress = [&, done = std::int64_t{0}](double share) mutable {
        const auto now = static_cast<std::int64_t>(share * static_cast<double>(iterations_));
        meter.advance(now - std::exchange(done, now));
      };
      nd::deconvolve(array_of(image.view()), psf_.view("PSF"), array_of(result.view()), iterations_,
                     item_axes(image), options_, execution());
    }
    copy_alpha(input, result);
    finish_computing(bytes_of(image.view()) + bytes_of(result.view()));
    write(result, input);
  }

 private:
  std::filesystem::path psf_file_;
  std::filesystem::path start_file_;
  KernelFile psf_;
  std::optional<Items> starts_;
  std::int64_t iterations_ = 0;
  nd::DeconvolveOptions options_;
};

}  // namespace

std::unique_ptr<Command> deconvolve_command(CLI::App& parent) { return std::make_unique<Deconvolve>(parent); }

}  // namespace halokit::app
