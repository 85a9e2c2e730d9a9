#include "core/views.h"
#include "image_command.h"

namespace halokit::app {
namespace {

class CatalogCommand : public ImageCommand {
 public:
  CatalogCommand(CLI::App& parent, const CatalogEntry& entry)
      : ImageCommand(parent, with_dashes(entry.name), entry.summary,
                     fmt::format("halokit {} {}", with_dashes(entry.name), entry.command_example)),
        operation_(entry.make()),
        filter_alpha_(!entry.keeps_alpha) {
    parser_.footer(fmt::format("{}\n\n{}", entry.documentation, parser_.get_footer()));
    guesses_channels_ = entry.guesses_channels;
    add_options(operation_->options());
    add_output_options("as described below, or the input's depth for a picture");
    if (entry.keeps_alpha) add_filter_alpha(filter_alpha_);
  }

  void process(const io::Image& input) override {
    const Array& image = input.pixels;
    Array result = allocate(image.shape(), operation_->result_type(image.dtype()), input);
    nd::Axes axes{0, 1};
    axes.channels_last = image.shape().channels > 1;
    finish_reading();
    operation_->run(image.view(), result.view(), axes, execution());
    if (const std::int64_t alpha = image.shape().channels - 1; input.has_alpha && !filter_alpha_)
      copy(channel_of(image.view(), alpha), channel_of(result.view(), alpha));
    finish_computing(bytes_of(image.view()) + bytes_of(result.view()));
    write(result, input);
  }

 private:
  std::unique_ptr<NeighbourhoodOperation> operation_;
  bool filter_alpha_;
};

}  // namespace

std::unique_ptr<Command> catalog_command(CLI::App& parent, const CatalogEntry& entry) {
  return std::make_unique<CatalogCommand>(parent, entry);
}

}  // namespace halokit::app
