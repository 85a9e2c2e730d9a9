#include "iterative_command.h"

namespace halokit::app {
namespace {

class Stencil : public IterativeCommand {
 public:
  explicit Stencil(CLI::App& parent)
      : IterativeCommand(
            parent, "stencil", "Repeat a 3x3 or 3x3x3 stencil: diffusion, relaxation, smoothing",
            "halokit stencil plate.npy later.npy --weights heat.txt --iterations 5000 --border reflect") {
    parser_.add_option("--iterations", iterations_, "Steps to take; the most, with a tolerance")->required();
    add_iteration_options(options_of(options_));
    parser_
        .add_option("--weights", weights_file_,
                    "A text or NPY file of 3x3 weights, or 3x3x3 for a volume, which are not flipped")
        ->required();
    parser_.add_option("--source", source_file_, "An image to add at every step");
    parser_.add_option("--fixed", fixed_file_, "An image that is not zero where cells keep their values");
  }

  void prepare() override {
    weights_ = read_kernel(weights_file_);
    on_volumes_ = weights_.is_volume;
    if (!fixed_file_.empty()) fixed_ = open_paired(fixed_file_);
    if (!source_file_.empty()) sources_ = open_paired(source_file_);
  }

  void process(const io::Image& input) override {
    std::optional<io::Image> source, fixed;
    std::optional<nd::ConstView> added, held;
    if (sources_) added = array_of(source.emplace(read_paired(*sources_, input, "source")).pixels.view());
    if (fixed_)
      held = array_of(fixed.emplace(read_paired(*fixed_, input, "mask of fixed cells", 0)).pixels.view());
    Array result = allocate_iterate(input, source);
    options_.progress = watch(iterations_);
    finish_reading();

    const Convergence outcome =
        nd::stencil(array_of(input.pixels.view()), weights_.view("table of weights"), array_of(result.view()),
                    iterations_, item_axes(input.pixels), options_, execution(), added, held);
    copy_alpha(input, result);
    conclude(outcome, options_.tolerance, result, input, source ? 3 : 2);
  }

 private:
  std::filesystem::path weights_file_;
  std::filesystem::path source_file_;
  std::filesystem::path fixed_file_;
  KernelFile weights_;
  std::optional<Items> sources_;
  std::optional<Items> fixed_;
  std::int64_t iterations_ = 0;
  StencilOptions options_;
};

}  // namespace

std::unique_ptr<Command> stencil_command(CLI::App& parent) { return std::make_unique<Stencil>(parent); }

}  // namespace halokit::app
