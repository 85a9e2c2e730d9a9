#include "items.h"

#include <cstring>

#include "core/fail.h"
#include "core/views.h"
#include "ops/names.h"

namespace halokit::app {
namespace {

/// `depth` pages, of which `image` is the one at `first`.
io::Image stacked_pages(const io::Frames& pages, std::int64_t first, std::int64_t depth, io::Image image,
                        const io::ReadLimits& limits) {
  if (depth == 1) return image;
  const Shape shape = image.pixels.shape();
  if (shape.samples() > limits.max_samples / depth) {
    fail("{:?} starts a volume of {} planes of {}, which is over --max-samples {}", pages.name(first), depth,
         describe(shape), limits.max_samples);
  }
  Array tall({depth * shape.rows, shape.columns, shape.channels}, image.pixels.dtype());
  for (std::int64_t plane = 0; plane < depth; ++plane) {
    if (plane > 0) image = pages.read(first + plane);
    if (image.pixels.shape() != shape || image.pixels.dtype() != tall.dtype()) {
      fail("the planes of a volume must be alike, but {:?} is {} {}, and the first is {} {}",
           pages.name(first + plane), describe(image.pixels.shape()), name_of(image.pixels.dtype()),
           describe(shape), name_of(tall.dtype()));
    }
    copy(image.pixels.view(), crop_rows(tall.view(), plane * shape.rows, shape.rows), {Device::cpu, 1});
  }
  image.pixels = std::move(tall);
  return image;
}

}  // namespace

Items::Items(const std::filesystem::path& path, const io::ReadLimits& limits, const AxesOption& axes,
             bool of_volumes)
    : limits_(limits),
      pages_(io::Frames::pages_of(path, limits, of_volumes && axes.letters.empty() ? "zyx" : axes.letters)) {
  if (!of_volumes) return;
  const io::ArrayLayout& layout = first_.emplace(pages_.read(0)).layout;
  std::string batch = axes.letters.empty() ? "z" : axes.letters;
  std::erase_if(batch, [](char letter) { return letter == 'y' || letter == 'x' || letter == 'c'; });
  if (!batch.ends_with('z'))
    fail("this works on volumes, so --axes must have z after the letters of any batch, but it is {}",
         axes.letters);
  if (layout.axes.empty() && batch != "z")
    fail("{:?} does not say how many of its pages make a volume; save it as NPY for --axes {}", path.string(),
         axes.letters);
  if (layout.axes.empty() ? pages_.size() == 1 && axes.letters.empty()
                          : layout.axes.find('z') == std::string::npos)
    fail("this works on volumes, but {:?} holds one image", path.string());
  depth_ = layout.axes.empty() ? pages_.size() : layout.shape[layout.axes.find('z')];
}

io::Image Items::read(std::int64_t index) const {
  io::Image first = index == 0 && first_ ? *std::exchange(first_, {}) : pages_.read(index * depth_);
  return stacked_pages(pages_, index * depth_, depth_, std::move(first), limits_);
}

KernelFile KernelFile::read(const std::filesystem::path& path, const io::ReadLimits& limits) {
  const io::Frames pages = io::Frames::pages_of(path, limits);
  io::Image image = stacked_pages(pages, 0, pages.size(), pages.read(0), limits);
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
