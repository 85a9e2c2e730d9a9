#include "request.h"

#include <unordered_map>

#include "core/cpu.h"
#include "repeat.h"

namespace halokit::python {

Request::Request(std::string operation, nb::dict arguments, std::uintptr_t stream, std::vector<int> axes,
                 bool channels_last)
    : operation_(std::move(operation)), arguments_(std::move(arguments)) {
  assign(options_of(execution_));
  // Asking the system is a good part of a small call, and the library would do so several times.
  if (execution_.threads == 0) execution_.threads = default_threads();
  execution_.stream = reinterpret_cast<void*>(stream);
  execution_.cancel = &interruption_;
  if (const nb::handle recorder = PyDict_GetItemString(arguments_.ptr(), "recorder"))
    execution_.overrides = &nb::cast<Recorder&>(recorder).overrides;
  axes_.along = std::move(axes);
  axes_.channels_last = channels_last;
}

nb::object Request::given(const char* name) const {
  // Making and hashing a string for each option would show in a small call. The GIL guards the map.
  static std::unordered_map<const char*, nb::handle> keys;
  nb::handle& key = keys[name];
  if (!key.is_valid()) key = PyUnicode_InternFromString(name);
  return arguments_[key];
}

ItemAxes Request::image_axes(const Operand& input, int fewest, int most) const {
  nd::Axes axes = axes_;
  // The channels of a volume are a batch.
  if (axes.along.size() == 3) axes.channels_last = false;
  return as_operation(operation_, [&] { return item_axes(input.view().shape, axes, fewest, most); });
}

nd::ConstView Request::repeated(const Operand& other, const char* name, const Operand& input,
                                const ItemAxes& item) const {
  nd::ConstView one = other.view();
  const nd::Extents& shape = input.view().shape;
  nd::Extents wanted;
  for (int axis = 0; axis < std::ssize(shape); ++axis) {
    if (item.has(axis)) wanted.push_back(shape[axis]);
  }
  if (!item.rows) wanted.insert(wanted.begin(), 1);
  // Either may have an axis for its one channel.
  const std::size_t rank = std::max(wanted.size(), one.shape.size());
  wanted.resize(rank, 1);
  one.shape.resize(rank, 1);
  one.strides.resize(rank, 1);
  if (one.shape != wanted) {
    fail("{}: bad {}: its shape ({}) does not fit ({})", operation_, name,
         fmt::join(other.view().shape, ", "), fmt::join(shape, ", "));
  }
  nd::Extents strides(shape.size());
  for (int axis = 0, next = item.rows ? 0 : 1; axis < std::ssize(shape); ++axis) {
    if (item.has(axis)) strides[axis] = one.strides[next++];
  }
  return {one.data, one.dtype, shape, strides, one.memory};
}

nd::ConstView Request::paired(const Operand& other, const char* name, const Operand& input,
                              const ItemAxes& item) const {
  if (other.view().shape == input.view().shape) return other.view();
  return repeated(other, name, input, item);
}

std::optional<nd::ConstView> Request::paired(const Operand* other, const char* name,
                                             const Operand& input) const {
  if (other == nullptr) return std::nullopt;
  return paired(*other, name, input, image_axes(input, 2, 3));
}

}  // namespace halokit::python
