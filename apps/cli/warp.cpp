#include <numeric>

#include "core/views.h"
#include "image_command.h"

namespace halokit::app {
namespace {

class Warp : public ImageCommand {
 public:
  explicit Warp(CLI::App& parent)
      : ImageCommand(parent, "warp", "Shift, resize, transform or remap an image or a volume",
                     "halokit warp photo.png small.png --size 640x480 --interpolation cubic") {
    auto* const how = parser_.add_option_group("Transform")->require_option(1, 2);
    auto* const matrix = how->add_option("--matrix", matrix_file_,
                                         "A file of 2x3, 3x3 for a perspective, or 3x4 for a volume: from a "
                                         "pixel of the output to its place in the input");
    auto* const shift = how->add_option("--shift", offset_, "Move the picture right and down")
                            ->delimiter(',')
                            ->allow_extra_args(false)
                            ->type_name("DX,DY[,DZ]");
    auto* const size = add_flag_for(
        *how, {"size", "Resize to this; with --matrix, the size of the output", AxisSizes{&size_}});
    auto* const maps = how->add_option("--map", map_files_,
                                       "Files with the x and the y of each output pixel's place in the input")
                           ->expected(2)
                           ->allow_extra_args(false)
                           ->type_name("X Y");
    parser_.add_option("--map-z", depth_map_file_, "And with its z, for a volume")->needs(maps);
    size->required(false);
    shift->excludes(matrix, size, maps);
    maps->excludes(matrix, size);
    add_options(options_of(options_));
    parser_.remove_option(parser_.get_option("--has-alpha"));  // The file says that.
    parser_.add_flag("--antialias,!--no-antialias", antialias_,
                     "In resizing, smooth along an axis that shrinks (default: yes)");
    add_dtype(dtype_, "The output's type (default: the input's)");
    guesses_channels_ = false;
    moves_pixels_ = true;
  }

  void prepare() override {
    if (!matrix_file_.empty()) matrix_ = read_kernel(matrix_file_);
    if (!depth_map_file_.empty()) map_files_.push_back(depth_map_file_);
    for (const std::filesystem::path& path : map_files_) maps_.push_back(read_kernel(path));
    if (offset_.size() == 1 || offset_.size() > 3)
      throw CLI::ValidationError("--shift takes DX,DY or DX,DY,DZ");
    if (resizes() && parser_.count("--border") + parser_.count("--fill") > 0)
      throw CLI::ValidationError(
          "resizing reads nothing outside the image, so it takes no --border or --fill");

    const std::size_t rank = matrix_          ? (matrix_->samples.shape().columns == 4 ? 3 : 2)
                             : !maps_.empty() ? maps_.size()
                                              : std::max(offset_.size(), size_.size());
    on_volumes_ = names_volumes(rank);
    const std::size_t sides = on_volumes_ ? 3 : 2;
    if (size_.size() == 1) size_.resize(sides, size_.front());
    if (!maps_.empty()) size_ = maps_.front().view("map").shape;
    if (!size_.empty() && size_.size() != sides)
      fail("the {} has {} axes, but the transform has {}", maps_.empty() ? "size" : "map", size_.size(),
           sides);
  }

  void process(const io::Image& input) override {
    const Array& image = input.pixels;
    options_.has_alpha = input.has_alpha;
    options_.fill = fill_or_default(options_.fill);
    Shape shape = image.shape();
    if (!size_.empty()) {
      const double samples =
          std::accumulate(size_.begin(), size_.end(), static_cast<double>(shape.channels), std::multiplies());
      if (samples > static_cast<double>(limits().max_samples))
        fail("the output would have {} samples, which is over --max-samples", samples);
      shape = {result_depth(1) * size_.end()[-2], size_.back(), shape.channels};
    }
    Array result = allocate_like_input(shape, input);
    finish_reading();

    const nd::ConstView in = array_of(image.view());
    warp(in, as_planes(result.view(), result_depth(in.shape.front())), item_axes(image));
    finish_computing(bytes_of(image.view()) + bytes_of(result.view()));

    write(result, input, {to_source(in.shape)});
  }

  [[nodiscard]] std::int64_t result_depth(std::int64_t depth) const override {
    return size_.size() == 3 ? size_.front() : depth;
  }

 private:
  [[nodiscard]] bool resizes() const { return matrix_file_.empty() && offset_.empty() && map_files_.empty(); }

  /// For an input of (planes, rows, columns, channels). Nothing unless the transform is affine.
  [[nodiscard]] std::optional<io::Change::Map> to_source(const nd::Extents& in) const {
    if (!maps_.empty()) return std::nullopt;
    io::Change::Map map = io::Change::identity;
    for (std::size_t axis = 0; axis < offset_.size(); ++axis) map[axis][3] = -offset_[axis];
    for (std::size_t axis = 0; resizes() && axis < size_.size(); ++axis) {
      map[axis][axis] =
          static_cast<double>(in[2 - axis]) / static_cast<double>(size_[size_.size() - 1 - axis]);
      map[axis][3] = (map[axis][axis] - 1) / 2;
    }
    if (!matrix_) return map;
    const Shape shape = matrix_->samples.shape();
    std::vector<double> given(shape.samples());
    copy(matrix_->samples.view(), view(given.data(), shape));
    const bool has_w = shape.rows == 3 && shape.columns == 3;
    if (has_w && (given[6] != 0 || given[7] != 0)) return std::nullopt;
    for (std::int64_t index = 0; index < (has_w ? 6 : shape.samples()); ++index) {
      const std::int64_t column = index % shape.columns;
      map[index / shape.columns][column + 1 < shape.columns ? column : 3] =
          given[index] / (has_w ? given[8] : 1);
    }
    return map;
  }

  void warp(const nd::ConstView& in, const nd::View& out, const nd::Axes& axes) {
    if (resizes())
      return nd::resize(in, out, axes, {options_.interpolation, antialias_, options_.has_alpha}, execution());
    if (!offset_.empty())
      return nd::shift(in, nd::view(offset_.data(), {std::ssize(offset_)}), out, axes, options_, execution());
    if (!matrix_) {
      std::vector<nd::ConstView> maps;
      maps.reserve(maps_.size());
      for (const KernelFile& map : maps_) maps.push_back(map.view("map"));
      return nd::remap(in, maps, out, axes, options_, execution());
    }
    const nd::ConstView matrix = matrix_->view("matrix");
    if (matrix.shape == nd::Extents{3, 3})
      return nd::warp_perspective(in, matrix, out, axes, options_, execution());
    nd::warp_affine(in, matrix, out, axes, options_, execution());
  }

  std::filesystem::path matrix_file_, depth_map_file_;
  std::vector<std::filesystem::path> map_files_;
  std::vector<double> offset_;
  nd::Extents size_;
  bool antialias_ = true;
  WarpOptions options_;
  std::optional<KernelFile> matrix_;
  std::vector<KernelFile> maps_;
};

}  // namespace

std::unique_ptr<Command> warp_command(CLI::App& parent) { return std::make_unique<Warp>(parent); }

}  // namespace halokit::app
