#include "core/views.h"
#include "iterative_command.h"

namespace halokit::app {
namespace {

class Edges : public Command {
 public:
  explicit Edges(CLI::App& parent)
      : Command(parent, "edges", "Make the edge image that reconstruct undoes",
                "halokit edges photo.png edges.npy") {
    parser_.add_option("IN", input_, "Image to read")->required();
    parser_
        .add_option("OUT", output_.path, "Image to write; a picture cannot hold negative edges, but NPY can")
        ->required();
    add_dtype(output_.dtype, "The output's type (default: float32, or float64 for 16-bit and float64 input)");
    parser_.add_flag("--normalize", output_.normalize,
                     "Stretch the edges over the output's range, for viewing");
  }

  void run() override {
    const io::Image input = io::read_image(input_, limits());
    const Shape shape = input.pixels.shape();
    Array result = output_.allocate(shape, arithmetic_for(input.pixels.dtype()), input);
    finish_reading();
    edges(input.pixels.view(), result.view(), execution());
    finish_computing(dense_bytes(shape, input.pixels.dtype()) + dense_bytes(shape, result.dtype()));
    output_.write(result, input);
    finish_writing();
  }

 private:
  std::filesystem::path input_;
  ImageOutput output_;
};

}  // namespace

std::unique_ptr<Command> edges_command(CLI::App& parent) { return std::make_unique<Edges>(parent); }

}  // namespace halokit::app
