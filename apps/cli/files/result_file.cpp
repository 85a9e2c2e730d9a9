#include "files/result_file.h"

#include <algorithm>
#include <utility>

#include "core/dtypes.h"
#include "core/views.h"
#include "halokit/copy.h"
#include "io/convert.h"
#include "io/metadata/description.h"

namespace halokit::app {
namespace {

io::ArrayLayout array_layout(const std::vector<io::PageAxis>& axes, std::optional<std::size_t> depth_axis,
                             io::ArrayLayout array, std::int64_t channels) {
  if (!array.axes.empty()) {
    if (depth_axis) array.shape[array.axes.find('z')] = axes[*depth_axis].extent;
    return array;
  }
  const bool has_names = std::ranges::any_of(axes, [](io::PageAxis axis) { return axis.letter != '?'; });
  if (!depth_axis && !has_names && (axes.size() < 2 || io::pages_along(axes) == 1)) return {};
  for (const io::PageAxis& axis : axes) {
    array.axes += static_cast<char>('d' + array.axes.size());  // Any letters of a batch will do.
    array.shape.push_back(axis.extent);
  }
  array.axes += channels > 1 ? "yxc" : "yx";
  array.shape.resize(array.axes.size(), 1);
  return array;
}

}  // namespace

DType picture_type(DType samples) { return size_of(samples) == 2 ? DType::uint16 : DType::uint8; }

ResultFile::ResultFile(const std::filesystem::path& path, std::vector<io::PageAxis> axes,
                       std::optional<std::size_t> depth_axis, const io::ArrayLayout& array,
                       std::int64_t channels)
    : axes_(std::move(axes)),
      writer_(path, io::pages_along(axes_), array_layout(axes_, depth_axis, array, channels)) {
  if (!depth_axis) return;
  depth_ = axes_[*depth_axis].extent;
  interleaved_ = io::pages_along(std::span(axes_).subspan(*depth_axis + 1));
}

std::shared_ptr<io::Metadata> ResultFile::metadata_of(const Source& source, Shape plane) const {
  auto metadata =
      std::make_shared<io::Metadata>(source.image.metadata ? *source.image.metadata : io::Metadata{plane});
  metadata->change = source.change;
  metadata->axes = axes_;
  // Letters that the user gave were for this run; a description keeps its own.
  const io::Description* const description = metadata->description.get();
  for (std::size_t axis = 0;
       description != nullptr && description->axes.size() == axes_.size() && axis < axes_.size(); ++axis)
    metadata->axes[axis].letter = description->axes[axis].letter;
  return metadata;
}

io::WriteResult ResultFile::add(Array& result, const Source& source, io::WriteOptions options) {
  if (source.gaps.are_nan() && !is_float(result.dtype())) {
    // Only floats can be given the gaps back.
    Array reals(result.shape(), DType::float32);
    copy(result.view(), reals.view(), {Device::cpu});
    options.dtype = options.dtype.value_or(result.dtype());
    return add(reals, source, std::move(options));
  }
  const Shape shape = result.shape();
  const std::int64_t rows = shape.rows / depth_, colours = shape.channels - (options.has_alpha ? 1 : 0);
  const DType dtype = options.dtype.value_or(result.dtype());
  Item& item = waiting_.emplace_back(
      Item{result.view(), {}, source.gaps.mark(result, source.overlay, dtype), std::move(options)});
  item.options.no_data = source.image.no_data;
  const auto metadata = metadata_of(source, {rows, shape.columns, shape.channels});
  metadata->change->keeps_units &= !item.options.normalize;
  item.options.metadata = metadata;
  if (depth_ > 1 && std::exchange(item.options.normalize, false)) {
    // All planes get the same stretch. It is rounded as they are written.
    item.samples = Array(shape, sum_type(result.dtype(), dtype));
    io::convert_samples(item.tall, item.samples.view(), io::nominal_range(dtype), colours);
    item.options.dtype = dtype;
  } else if (waiting_.size() < interleaved_) {
    item.samples = Array(shape, result.dtype());
    copy(item.tall, item.samples.view(), {Device::cpu});
  }
  if (item.samples.data() != nullptr) item.tall = item.samples.view();
  if (waiting_.size() < interleaved_) return {};

  io::WriteResult all;
  std::vector<Item> items = std::exchange(waiting_, {});
  for (std::int64_t plane = 0; plane < depth_; ++plane) {
    for (Item& one : items) {
      const std::int64_t height = one.tall.shape.rows / depth_;
      if (one.mask.data() != nullptr) one.options.mask = crop_rows(one.mask.view(), plane * height, height);
      io::WriteResult page = writer_.write(crop_rows(one.tall, plane * height, height), one.options);
      all.clipped += page.clipped;
      if (page.dropped.size() > all.dropped.size()) all.dropped = std::move(page.dropped);
    }
  }
  return all;
}

}  // namespace halokit::app
