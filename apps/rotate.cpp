#include <array>

#include "command.h"
#include "core/views.h"
#include "image_output.h"

namespace halokit::app {
namespace {

class Rotate : public Command {
 public:
  explicit Rotate(CLI::App& parent)
      : Command(parent, "rotate", "Rotate an image by any angle",
                "halokit rotate photo.png turned.png --angle 30 --interpolation cubic --expand") {
    parser_.add_option("IN", input_, "Image to read")->required();
    parser_.add_option("OUT", output_.path, "Image to write; the extension picks the format")->required();
    parser_.add_option("--angle", degrees_, "Degrees anticlockwise")->required();
    add_choice("--interpolation", options_.interpolation,
               {{"nearest", Interpolation::nearest},
                {"linear", Interpolation::linear},
                {"cubic", Interpolation::cubic},
                {"scatter", Interpolation::scatter}},
               "How to sample (default: linear); scatter is the classic forward method");
    parser_.add_flag("--expand", options_.expand, "Grow the canvas to hold the whole picture");
    parser_
        .add_option_function<std::array<double, 2>>(
            "--center",
            [this](const std::array<double, 2>& at) {
              options_.center = Point{at[0], at[1]};
            },
            "The point to turn about (default: the middle)")
        ->delimiter(',')
        ->type_name("X,Y");
    parser_.add_option("--fill", options_.fill, "The value outside the image; may be nan (default: 0)");
    add_dtype(output_.dtype, "The output's type (default: the input's)");
  }

  void run() override {
    const io::Image input = io::read_image(input_, limits());
    const Array& image = input.pixels;
    options_.has_alpha = input.has_alpha;
    // Another integer type may have room for what the input's would saturate.
    const bool widened = output_.dtype && *output_.dtype != image.dtype() && image.dtype() != DType::float64;
    Array result = output_.allocate(rotate_shape(image.shape(), degrees_, options_),
                                    widened ? DType::float32 : image.dtype(), input);
    finish_reading();

    rotate(image.view(), degrees_, result.view(), options_, execution());
    finish_computing(dense_bytes(image.shape(), image.dtype()) + dense_bytes(result.shape(), result.dtype()));

    output_.write(result, input);
    finish_writing();
  }

 private:
  std::filesystem::path input_;
  ImageOutput output_;
  double degrees_ = 0;
  RotateOptions options_;
};

}  // namespace

std::unique_ptr<Command> rotate_command(CLI::App& parent) { return std::make_unique<Rotate>(parent); }

}  // namespace halokit::app
