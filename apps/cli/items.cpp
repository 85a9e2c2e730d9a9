#include "items.h"

#include <algorithm>
#include <cstring>

#include "core/fail.h"
#include "core/views.h"
#include "files/notes.h"
#include "io/metadata/description.h"
#include "ops/names.h"

namespace halokit::app {
namespace {

/// `depth` pages from `first` on, `step` apart.
io::Image stacked_pages(const io::Frames& pages, std::int64_t first, std::int64_t depth, std::int64_t step,
                        const io::ReadLimits& limits) {
  io::Image volume = with_remarks(pages.read(first), pages.name(first));
  if (depth == 1) return volume;
  const Shape shape = volume.pixels.shape();
  if (shape.samples() > limits.max_samples / depth) {
    fail("{:?} starts a volume of {} planes of {}, which is over --max-samples {}", pages.name(first), depth,
         describe(shape), limits.max_samples);
  }
  Array tall({depth * shape.rows, shape.columns, shape.channels}, volume.pixels.dtype()), masks;
  for (std::int64_t plane = 0; plane < depth; ++plane) {
    const std::int64_t page = first + plane * step;
    const io::Image later = plane > 0 ? pages.read(page) : io::Image{};
    const io::Image& image = plane > 0 ? later : volume;
    if (image.pixels.shape() != shape || image.pixels.dtype() != tall.dtype()) {
      fail("the planes of a volume must be alike, but {:?} is {} {}, and the first is {} {}",
           pages.name(page), describe(image.pixels.shape()), name_of(image.pixels.dtype()), describe(shape),
           name_of(tall.dtype()));
    }
    if (image.no_data && !std::isnan(*image.no_data) && image.no_data != volume.no_data)
      fail("the planes of a volume must be alike, but {:?} has a no-data value of its own", pages.name(page));
    copy(image.pixels.view(), crop_rows(tall.view(), plane * shape.rows, shape.rows), {Device::cpu, 1});
    if (image.mask.data() == nullptr) continue;
    if (masks.data() == nullptr) {
      masks = Array({depth * shape.rows, shape.columns}, DType::uint8);
      std::memset(masks.data(), 1, masks.shape().samples());
    }
    copy(image.mask.view(), crop_rows(masks.view(), plane * shape.rows, shape.rows), {Device::cpu, 1});
  }
  volume.pixels = std::move(tall);
  volume.mask = std::move(masks);
  return volume;
}

}  // namespace

Items::Items(const std::filesystem::path& path, const io::ReadLimits& limits, const AxesOption& axes,
             bool of_volumes)
    : limits_(limits),
      pages_(io::Frames::pages_of(path, limits, of_volumes && axes.letters.empty() ? "zyx" : axes.letters)),
      axes_(axes.axes_of(pages_.files().front())),
      has_letters_(!axes.letters.empty()) {
  const io::FrameFile& file = pages_.files().front();
  // A lone image is a stack of one if the letters say so.
  if (axes_.empty() && axes.letters.find('y') == 1 && axes.letters.front() != 'x' &&
      axes.letters.front() != 'c')
    axes_ = {{axes.letters.front(), 1}};
  if (!of_volumes) return;
  if (!axes.letters.empty() && axes.letters.find('z') == std::string::npos)
    fail("this works on volumes, so --axes must have z, but it is {}", axes.letters);
  axes.check_pages(file);
  const std::vector<std::size_t> longer = long_axes(axes_);
  depth_axis_ = std::ranges::find(axes_, 'z', &io::PageAxis::letter) - axes_.begin();
  if (depth_axis_ == axes_.size()) {
    if (longer.empty()) fail("this works on volumes, but {:?} holds one image", file.path);
    if (longer.size() > 1)
      fail("this works on volumes, but the pages of {:?} are {}; --axes says which is z", file.path,
           io::describe_extents(axes_));
    depth_axis_ = longer.front();
    AxesOption::check_lone_axis(file, axes_[*depth_axis_], 'z');
  }
  depth_ = axes_[*depth_axis_].extent;
  step_ = io::pages_along(std::span(axes_).subspan(*depth_axis_ + 1));
}

io::Image Items::read(std::int64_t index) const {
  return stacked_pages(pages_, first_page(index), depth_, step_, limits_);
}

std::unique_ptr<ResultFile> Items::open_result(const std::filesystem::path& path, const io::Image& first,
                                               std::int64_t depth, std::int64_t channels) const {
  std::vector<io::PageAxis> axes = axes_;
  if (depth_axis_) axes[*depth_axis_].extent = depth;
  // Without letters, an array is yx or yxc, which the shape of a result tells apart unless it has one
  // channel.
  const io::ArrayLayout& array = first.layout;
  const bool keeps_array = has_letters_ || depth_axis_ || (array.axes == "yxc" && array.shape.back() == 1);
  return std::make_unique<ResultFile>(path, axes, depth_axis_, keeps_array ? array : io::ArrayLayout{},
                                      channels);
}

KernelFile KernelFile::read(const std::filesystem::path& path, const io::ReadLimits& limits, double gap) {
  const io::Frames pages = io::Frames::pages_of(path, limits);
  const io::FrameFile& file = pages.files().front();
  if (long_axes(file.axes).size() > 1)
    fail("the pages of {:?} are {}, but must be one volume", file.path, io::describe_extents(file.axes));
  io::Image image = with_gaps(stacked_pages(pages, 0, pages.size(), 1, limits), gap);
  const Shape shape = image.pixels.shape();
  if (pages.size() == 1) return {std::move(image.pixels), !image.layout.axes.empty() && shape.channels > 1};
  if (shape.channels > 1) fail("{:?} has {} channels, but must be grey", path.string(), shape.channels);
  Array volume({pages.size(), shape.rows / pages.size(), shape.columns}, image.pixels.dtype());
  std::memcpy(volume.data(), image.pixels.data(), bytes_of(volume.view()));
  return {std::move(volume), true};
}

nd::ConstView KernelFile::view(std::string_view what) const {
  const ConstView all = samples.view();
  if (!is_volume && all.shape.channels > 1)
    fail("the {} has {} channels, but must have one", what, all.shape.channels);
  nd::ConstView array = as_planes(all, 1);
  array.shape.erase(array.shape.begin());
  array.strides.erase(array.strides.begin());
  array.shape.resize(is_volume ? 3 : 2);
  array.strides.resize(array.shape.size());
  return array;
}

}  // namespace halokit::app
