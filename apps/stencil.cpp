#include "core/views.h"
#include "iterative_command.h"

namespace halokit::app {
namespace {

class Stencil : public IterativeCommand {
 public:
  explicit Stencil(CLI::App& parent)
      : IterativeCommand(
            parent, "stencil", "Repeat a 3x3 stencil: diffusion, relaxation, smoothing",
            "halokit stencil plate.npy later.npy --weights heat.txt --iterations 5000 --border reflect") {
    parser_.add_option("IN", input_, "Image to start from")->required();
    add_iteration_options()->required();
    parser_.add_option("--weights", weights_, "A text or NPY file of 3x3 weights, which are not flipped")
        ->required();
    parser_.add_option("--source", source_, "An image to add at every step");
    add_border(border_);
  }

  void run() override {
    const Array weights = io::read_image(weights_, limits()).pixels;
    const io::Image input = io::read_image(input_, limits());
    StencilOptions options{tolerance_, {}, border_, steps_per_pass_};
    std::optional<io::Image> source;
    if (!source_.empty()) options.source = source.emplace(io::read_image(source_, limits())).pixels.view();
    Array result = allocate(input, source);
    options.progress = watch();
    finish_reading();

    const Convergence outcome =
        stencil(input.pixels.view(), weights.view(), result.view(), *iterations_, options, execution());
    if (const std::int64_t alpha = result.shape().channels - 1; input.has_alpha) {
      copy(channel_of(input.pixels.view(), alpha), channel_of(result.view(), alpha));
    }
    conclude(outcome, result, input, source ? 3 : 2);
  }

 private:
  std::filesystem::path input_;
  std::filesystem::path weights_;
  std::filesystem::path source_;
  Border border_ = Border::constant;
};

}  // namespace

std::unique_ptr<Command> stencil_command(CLI::App& parent) { return std::make_unique<Stencil>(parent); }

}  // namespace halokit::app
