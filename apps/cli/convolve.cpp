#include "ops/volume/convolve.h"

#include <numeric>

#include "core/dtypes.h"
#include "core/fail.h"
#include "core/views.h"
#include "image_command.h"
#include "load_kernel.h"
#include "ops/filter/folding.h"

namespace halokit::app {
namespace {

class Convolve : public ImageCommand {
 public:
  explicit Convolve(CLI::App& parent)
      : ImageCommand(parent, "convolve", "Convolve or correlate an image or a volume with a kernel",
                     "halokit convolve photo.png blurred.png --kernel gaussian:2 --border reflect") {
    parser_
        .add_option("--kernel", kernel_name_,
                    "A text, NPY or image file, with three axes for a volume, or: identity, edge, laplacian, "
                    "sobel-x, sobel-y, sharpen, emboss, box:N, gaussian:SIGMA, disk:RADIUS")
        ->required();
    parser_.add_flag("--correlate", correlate_, "Do not flip the kernel");
    add_options(options_of(options_));
    add_output_options();
    parser_
        .add_option("--save-matrix", matrix_file_,
                    "Also write the convolution as a sparse Matrix Market matrix")
        ->type_name("FILE.mtx");
    add_filter_alpha(filter_alpha_);
  }

  void prepare() override {
    // A named kernel is made for each size of image, since it may be far larger than need be.
    is_named_ = named_kernel_for(kernel_name_, {1, 1}, {}).has_value();
    if (!is_named_) {
      kernel_ = load_kernel(kernel_name_, [this](const auto& path) {
        KernelFile file = read_kernel(path);
        on_volumes_ = file.is_volume;
        return io::Image{std::move(file.samples)};
      });
    }
    if (!matrix_file_.empty()) add_side_output(matrix_file_);
  }

  [[nodiscard]] std::int64_t result_depth(std::int64_t depth) const override {
    if (!on_volumes_ || options_.mode == Mode::same) return depth;
    const std::int64_t more = kernel_.shape().rows - 1;
    // A kernel that does not fit gets its error later.
    return options_.mode == Mode::full ? depth + more : std::max<std::int64_t>(depth - more, 1);
  }

  void process(const io::Image& input) override {
    if (on_volumes_) return process_volume(input);
    if (is_named_ && std::exchange(kernel_is_for_, input.pixels.shape()) != input.pixels.shape())
      kernel_ = *named_kernel_for(kernel_name_, kernel_is_for_, options_);
    const DType natural = sum_type(input.pixels.dtype());
    Array result =
        allocate(convolve_shape(input.pixels.shape(), kernel_.shape(), options_.mode), natural, input);
    finish_reading();

    (correlate_ ? correlate : convolve)(input.pixels.view(), kernel_.view(), result.view(), options_,
                                        execution());
    if (input.has_alpha && !filter_alpha_) keep_alpha(input.pixels.view(), kernel_.shape(), result.view());
    finish_computing(dense_bytes(input.pixels.shape(), input.pixels.dtype()) +
                     dense_bytes(result.shape(), result.dtype()));

    if (!matrix_file_.empty()) {
      const Operation operation = correlate_ ? Operation::correlate : Operation::convolve;
      io::write_matrix(matrix_file_,
                       convolution_matrix(input.pixels.shape(), kernel_.view(), options_, operation));
    }
    write(result, input, change());
  }

 private:
  [[nodiscard]] io::Change change() const {
    const Shape shape = kernel_.shape();
    std::vector<double> taps(shape.samples());
    copy(kernel_.view(), view(taps.data(), shape), {Device::cpu});
    io::Change change{.keeps_units = std::abs(std::reduce(taps.begin(), taps.end()) - 1) < 1e-4};
    // An output lies under the middle of the kernel.
    const auto sides = on_volumes_ ? std::array{shape.channels, shape.columns, shape.rows}
                                   : std::array<std::int64_t, 3>{shape.columns, shape.rows, 1};
    for (int axis = 0; axis < 3 && options_.mode != Mode::same; ++axis)
      (*change.to_source)[axis][3] =
          static_cast<double>(sides[axis] - 1) / (options_.mode == Mode::full ? -2 : 2);
    return change;
  }

  void process_volume(const io::Image& input) {
    const bool keeps_alpha = input.has_alpha && !filter_alpha_;
    if (keeps_alpha && options_.mode != Mode::same)
      fail("a volume keeps its opacity only in mode same; pass --filter-alpha");
    const nd::ConstView volume = array_of(input.pixels.view()), kernel = kernel_.view();
    const nd::Axes axes = item_axes(input.pixels);
    const nd::Extents shape =
        as_operation("convolve", [&] { return convolved_shape(volume, kernel.shape, axes, options_.mode); });
    Array result = allocate({shape[0] * shape[1], shape[2], shape[3]}, sum_type(volume.dtype), input);
    finish_reading();
    (correlate_ ? nd::correlate : nd::convolve)(volume, kernel, as_planes(result.view(), shape[0]), axes,
                                                options_, execution());
    if (keeps_alpha) copy_alpha(input, result);
    finish_computing(bytes_of(input.pixels.view()) + bytes_of(result.view()));
    write(result, input, change());
  }

  /// An edge kernel sums to zero, and would make an opaque picture invisible.
  void keep_alpha(const ConstView& image, Shape kernel, const View& result) {
    const std::int64_t alpha = image.shape.channels - 1;
    const ConstView opacity = channel_of(image, alpha);
    const View out = channel_of(result, alpha);
    if (options_.mode != Mode::full) {
      const ConstView rows = crop_rows(opacity, (image.shape.rows - out.shape.rows) / 2, out.shape.rows);
      return copy(crop_columns(rows, (image.shape.columns - out.shape.columns) / 2, out.shape.columns), out);
    }
    // The canvas grows, so the opacity at the edge is repeated outward, along one axis at a time.
    Array taller({out.shape.rows, image.shape.columns}, out.dtype);
    const ConvolveOptions grow{
        .mode = Mode::full, .border = Border::nearest, .method = ConvolveMethod::direct};
    const auto impulse = [](std::int64_t length) {
      std::vector<float> taps(length);
      taps[length / 2] = 1;
      return taps;
    };
    convolve(opacity, view(impulse(kernel.rows).data(), {kernel.rows, 1}), taller.view(), grow,
             {Device::cpu});
    convolve(taller.view(), view(impulse(kernel.columns).data(), {1, kernel.columns}), out, grow,
             {Device::cpu});
  }

  std::filesystem::path matrix_file_;
  std::string kernel_name_;
  Array kernel_;
  bool is_named_ = false;
  Shape kernel_is_for_{};
  bool correlate_ = false;
  bool filter_alpha_ = false;
  ConvolveOptions options_;
};

}  // namespace

std::unique_ptr<Command> convolve_command(CLI::App& parent) { return std::make_unique<Convolve>(parent); }

}  // namespace halokit::app
