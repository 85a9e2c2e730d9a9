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
        takes_volumes_(entry.most_axes == 3),
        filter_alpha_(!entry.keeps_alpha) {
    parser_.footer(fmt::format("{}\n\n{}", entry.documentation, parser_.get_footer()));
    guesses_channels_ = entry.guesses_channels;
    add_options(operation_->options());
    for (const Option& option : operation_->options()) {
      if (!std::holds_alternative<nd::Footprint*>(option.field)) continue;
      footprint_ = std::get<nd::Footprint*>(option.field);
      parser_
          .add_option("--footprint", footprint_file_,
                      "Instead of a size: an image or a volume that is not zero for the samples that count")
          ->excludes("--" + with_dashes(option.name));
    }
    add_output_options("as described below, or the input's depth for a picture");
    if (entry.keeps_alpha) add_filter_alpha(filter_alpha_);
  }

  void prepare() override {
    if (!footprint_file_.empty()) {
      const KernelFile file = read_kernel(footprint_file_, 0);
      std::vector<double> samples(file.samples.shape().samples());
      copy(file.samples.view(), view(samples.data(), file.samples.shape()));
      *footprint_ = {file.view("footprint").shape, std::vector<bool>(samples.begin(), samples.end())};
    }
    if (footprint_ != nullptr && footprint_->size.empty()) throw CLI::RequiredError("--size or --footprint");
    on_volumes_ = takes_volumes_ && names_volumes(operation_->values_for_axes());
  }

  void process(const io::Image& input) override {
    const Array& image = input.pixels;
    Array result = allocate(image.shape(), operation_->result_type(stored_type()), input);
    finish_reading();
    operation_->run(array_of(image.view()), array_of(result.view()), item_axes(image), execution());
    if (!filter_alpha_) copy_alpha(input, result);
    finish_computing(bytes_of(image.view()) + bytes_of(result.view()));
    write(result, input, {.keeps_units = operation_->keeps_units()});
  }

 private:
  std::unique_ptr<NeighbourhoodOperation> operation_;
  bool takes_volumes_;
  bool filter_alpha_;
  nd::Footprint* footprint_ = nullptr;  ///< Among the operation's options.
  std::filesystem::path footprint_file_;
};

}  // namespace

std::unique_ptr<Command> catalog_command(CLI::App& parent, const CatalogEntry& entry) {
  return std::make_unique<CatalogCommand>(parent, entry);
}

}  // namespace halokit::app
