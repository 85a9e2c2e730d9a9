#include <fmt/core.h>

#include <cmath>

#include "command.h"
#include "core/views.h"
#include "items.h"

namespace halokit::app {
namespace {

class Corr2 : public Command {
 public:
  explicit Corr2(CLI::App& parent)
      : Command(parent, "corr2",
                "Print Pearson's correlation of two images of one size, or of each pair in two stacks",
                "halokit corr2 before.png after.png") {
    parser_.add_option("A", first_, "An image")->required();
    parser_.add_option("B", second_, "An image with the same size and channels; alpha is left out")
        ->required();
    add_options({nan_option(nan_)});
    axes_.add_to(parser_);
  }

  void run() override {
    const Items firsts(first_, limits(), axes_, axes_.means_volumes());
    const Items seconds(second_, limits(), axes_, axes_.means_volumes());
    if (seconds.size() != 1 && seconds.size() != firsts.size())
      fail("B must hold one image or as many as A, which has {}, but it holds {}", firsts.size(),
           seconds.size());
    io::Image b;
    for (std::int64_t index = 0; index < firsts.size(); ++index) {
      const io::Image a = with_gaps(firsts.read(index));
      if (index == 0) axes_.check(a, first_);
      if (index < seconds.size()) b = with_gaps(seconds.read(index));
      print_correlation(a, b);
    }
    finish_writing();
  }

 private:
  void print_correlation(const io::Image& a, const io::Image& b) {
    finish_reading();
    const ConstView first = without_alpha(a), second = without_alpha(b);
    if (first.shape != second.shape)
      fail("corr2: the images differ in shape: {} and {}", describe(first.shape), describe(second.shape));
    const double r =
        nd::corr2(as_planes(first, 1), as_planes(second, 1), {1, 2, 3}, execution(), nan_).front();
    finish_computing(bytes_of(a.pixels.view()) + bytes_of(b.pixels.view()));
    if (std::isnan(r))
      fmt::print(stderr,
                 "halokit: r is undefined, since an image is flat or has a sample that is not finite\n");
    fmt::print("{:.9g}\n", r);
    pause_writing();
  }

  static ConstView without_alpha(const io::Image& image) {
    ConstView colours = image.pixels.view();
    if (image.has_alpha) --colours.shape.channels;
    return colours;
  }

  std::filesystem::path first_;
  std::filesystem::path second_;
  AxesOption axes_;
  NanPolicy nan_ = NanPolicy::propagate;
};

}  // namespace

std::unique_ptr<Command> corr2_command(CLI::App& parent) { return std::make_unique<Corr2>(parent); }

}  // namespace halokit::app
