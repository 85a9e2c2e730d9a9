#include "core/views.h"
#include "image_command.h"
#include "ops/warp/geometry.h"

namespace halokit::app {
namespace {

class Rotate : public ImageCommand {
 public:
  explicit Rotate(CLI::App& parent)
      : ImageCommand(parent, "rotate", "Rotate an image by any angle",
                     "halokit rotate photo.png rotated.png --angle 30 --interpolation cubic --expand") {
    parser_.add_option("--angle", degrees_, "Degrees anticlockwise")->required();
    add_options(options_of(options_));
    parser_.remove_option(parser_.get_option("--has-alpha"));  // The file says that.
    add_dtype(dtype_, "The output's type (default: the input's)");
    moves_pixels_ = true;
  }

  void process(const io::Image& input) override {
    const Array& image = input.pixels;
    options_.has_alpha = input.has_alpha;
    if (options_.interpolation != Interpolation::scatter) options_.fill = fill_or_default(options_.fill);
    Array result = allocate_like_input(rotate_shape(image.shape(), degrees_, options_), input);
    finish_reading();

    rotate(image.view(), degrees_, result.view(), options_, execution());
    finish_computing(dense_bytes(image.shape(), image.dtype()) + dense_bytes(result.shape(), result.dtype()));

    write(result, input, {matrix_of(rotation_to_source(image.shape(), degrees_, options_))});
  }

 private:
  double degrees_ = 0;
  RotateOptions options_;
};

}  // namespace

std::unique_ptr<Command> rotate_command(CLI::App& parent) { return std::make_unique<Rotate>(parent); }

}  // namespace halokit::app
