#include "iterative_command.h"

namespace halokit::app {
namespace {

class Reconstruct : public IterativeCommand {
 public:
  explicit Reconstruct(CLI::App& parent)
      : IterativeCommand(parent, "reconstruct",
                         "Rebuild an image from its edges, exactly or by Jacobi's method",
                         "halokit reconstruct edges.npy photo.png --iterations 1000") {
    add_iteration_options(options_of(options_));
    parser_.add_option("--start", start_file_, "The first guess (default: the edge image)");
  }

  void prepare() override {
    on_volumes_ = names_volumes();
    if (!start_file_.empty()) starts_ = open_paired(start_file_);
  }

  void process(const io::Image& input) override {
    std::optional<io::Image> start;
    std::optional<nd::ConstView> guess;
    if (starts_) guess = array_of(start.emplace(read_paired(*starts_, input, "start")).pixels.view());
    Array result = allocate_iterate(input, start);
    options_.progress = watch(options_.iterations);
    finish_reading();
    const Convergence outcome = nd::reconstruct(array_of(input.pixels.view()), array_of(result.view()),
                                                item_axes(input.pixels), options_, execution(), guess);
    conclude(outcome, options_.tolerance, result, input, 3);
  }

 private:
  std::filesystem::path start_file_;
  std::optional<Items> starts_;
  ReconstructOptions options_;
};

}  // namespace

std::unique_ptr<Command> reconstruct_command(CLI::App& parent) {
  return std::make_unique<Reconstruct>(parent);
}

}  // namespace halokit::app
