#include "iterative_command.h"

namespace halokit::app {
namespace {

class Reconstruct : public IterativeCommand {
 public:
  explicit Reconstruct(CLI::App& parent)
      : IterativeCommand(parent, "reconstruct",
                         "Rebuild an image from its edges, exactly or by Jacobi's method",
                         "halokit reconstruct edges.npy photo.png --iterations 1000") {
    parser_.add_option("EDGES", edges_, "Edge image to read, as `halokit edges` writes it")->required();
    add_iteration_options();
    add_choice("--method", method_,
               {{"auto", ReconstructMethod::automatic},
                {"step", ReconstructMethod::step},
                {"spectral", ReconstructMethod::spectral},
                {"exact", ReconstructMethod::exact}},
               "How to compute (default: auto, which is exact without --iterations or --tolerance)");
    parser_.add_option("--start", start_, "The first guess (default: the edge image)");
  }

  void run() override {
    const io::Image input = io::read_image(edges_, limits());
    ReconstructOptions options{iterations_, tolerance_, method_, {}, steps_per_pass_};
    std::optional<io::Image> start;
    if (!start_.empty()) options.start = start.emplace(io::read_image(start_, limits())).pixels.view();
    Array result = allocate(input, start);
    options.progress = watch();
    finish_reading();
    conclude(reconstruct(input.pixels.view(), result.view(), options, execution()), result, input, 3);
  }

 private:
  std::filesystem::path edges_;
  std::filesystem::path start_;
  ReconstructMethod method_ = ReconstructMethod::automatic;
};

}  // namespace

std::unique_ptr<Command> reconstruct_command(CLI::App& parent) {
  return std::make_unique<Reconstruct>(parent);
}

}  // namespace halokit::app
