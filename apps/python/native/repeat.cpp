#include "repeat.h"

#include <nanobind/stl/string_view.h>

#include <algorithm>
#include <unordered_map>

#include "unlocked.h"

namespace halokit::python {
namespace {

constexpr std::size_t max_remembered_calls = 256;
/// A call with a larger kernel or more angles is not small.
constexpr std::size_t max_key_bytes = 16 << 10;

/// A NumPy array, by the buffer protocol. It is not `valid` if that fails.
struct HostBuffer {
  explicit HostBuffer(nb::handle array)
      : valid(PyObject_GetBuffer(array.ptr(), &view, PyBUF_RECORDS_RO) == 0) {
    if (!valid) PyErr_Clear();
  }
  ~HostBuffer() {
    if (valid) PyBuffer_Release(&view);
  }
  HostBuffer(const HostBuffer&) = delete;
  HostBuffer& operator=(const HostBuffer&) = delete;

  Py_buffer view{};
  bool valid;
};

struct Remembered {
  std::string key;
  Replay replay;
  Execution execution;
  nb::object shape, dtype;  ///< Of the result.
  std::vector<nb::object>
      named;  ///< The objects that the key names by their addresses, which must not be reused.
};

/// The GIL guards it.
struct CallMemory {
  std::unordered_map<std::string_view, std::shared_ptr<const Remembered>> calls;
  nb::object numpy = nb::module_::import_("numpy");
  nb::object ndarray = numpy.attr("ndarray"), empty = numpy.attr("empty");
  // Making and hashing a string each time would show.
  nb::object image = name("image"), out = name("out"), dtype = name("dtype"), locate = name("locate"),
             stream = name("stream"), will_write = name("will_write"), allocate = name("allocate");
  std::array<nb::object, 3> maps{name("x"), name("y"), name("z")};

  static nb::object name(const char* text) { return nb::steal(PyUnicode_InternFromString(text)); }
};

CallMemory& memory() {
  return process_wide([] { return CallMemory(); });
}

/// All that decides what a call does. Each `add` returns false for what cannot be part of one.
class Key {
 public:
  Key() { named.reserve(4); }

  bool add_value(nb::handle value) {
    PyObject* const object = value.ptr();
    if (value.is_none() || PyBool_Check(object)) return add_address(object);
    if (PyLong_CheckExact(object)) {
      int overflow = 0;
      return add('i', PyLong_AsLongLongAndOverflow(object, &overflow)) && overflow == 0;
    }
    if (PyTuple_Check(object)) return add_items(nb::borrow<nb::tuple>(value));
    if (PyList_CheckExact(object)) return add_items(nb::borrow<nb::list>(value));
    if (std::string_view text; PyUnicode_CheckExact(object) && nb::try_cast(value, text))
      return add_text(text);
    if (PyFloat_Check(object)) return add('f', PyFloat_AsDouble(object));
    if (!value.type().is(memory().ndarray)) return false;
    const HostBuffer array(value);
    // The samples of an array of objects say nothing of their values.
    return array.valid && *array.view.format != 'O' && PyBuffer_IsContiguous(&array.view, 'A') != 0 &&
           add_layout(array.view) &&
           add_text({static_cast<const char*>(array.view.buf), std::size_t(array.view.len)});
  }

  /// For an object that never changes.
  bool add_identity(nb::handle object) {
    named.push_back(nb::borrow(object));
    return add_address(object.ptr());
  }

  bool add_address(const void* address) { return add('k', std::bit_cast<std::uintptr_t>(address)); }

  bool add_layout(const Py_buffer& view) {
    const auto axes = [&](const Py_ssize_t* values) {
      return add_text({reinterpret_cast<const char*>(values), view.ndim * sizeof *values});
    };
    return add('a', view.readonly) && add_text(view.format) && axes(view.shape) && axes(view.strides);
  }

  [[nodiscard]] std::string_view bytes() const { return {bytes_.data(), size_}; }

  std::vector<nb::object> named;

 private:
  template <class Value>
  bool add(char kind, Value value) {
    return append(&kind, 1) && append(&value, sizeof value);
  }

  bool add_text(std::string_view text) { return add('s', text.size()) && append(text.data(), text.size()); }

  bool append(const void* data, std::size_t size) {
    if (size > max_key_bytes - size_) return false;
    std::copy_n(static_cast<const char*>(data), size, bytes_.data() + size_);
    size_ += size;
    return true;
  }

  // The limit on the key also ends a list that holds itself.
  template <class Items>
  bool add_items(const Items& items) {
    bool added = add('(', items.size());
    for (const nb::handle item : items) added = added && add_value(item);
    return added;
  }

  std::array<char, max_key_bytes> bytes_;
  std::size_t size_ = 0;
};

/// The arrays of a call. `library` is None for NumPy's.
struct Arrays {
  nb::object library;

  /// Where the array's first sample lies, or null if the call cannot be remembered. Adds its layout to `key`.
  void* locate(nb::handle array, Key* key) const {
    if (library.is_none()) {
      const HostBuffer buffer(array);
      const bool usable = buffer.valid && buffer.view.itemsize > 0 &&
                          reinterpret_cast<std::uintptr_t>(buffer.view.buf) % buffer.view.itemsize == 0;
      return usable && (key == nullptr || key->add_layout(buffer.view)) ? buffer.view.buf : nullptr;
    }
    const nb::object found = library.attr(memory().locate)(array);
    if (found.is_none()) return nullptr;
    const auto parts = nb::cast<nb::tuple>(found);
    if (key != nullptr && !(key->add_identity(parts[1]) && key->add_value(parts[2]))) return nullptr;
    return PyLong_AsVoidPtr(parts[0].ptr());
  }
};

/// Null if the call has to be made anew.
nb::object replay(const Remembered& call, const Arrays& arrays, nb::handle operation, nb::handle image,
                  const void* in, nb::object out, void* target) {
  Execution execution = call.execution;
  const Interruption interruption;
  execution.cancel = &interruption;
  const CallMemory& names = memory();
  const nb::handle library = arrays.library;
  if (!library.is_none()) execution.stream = PyLong_AsVoidPtr(library.attr(names.stream)(image).ptr());
  if (out.is_none()) {
    out = library.is_none() ? names.empty(call.shape, call.dtype)
                            : library.attr(names.allocate)(image, call.shape, call.dtype);
    target = arrays.locate(out, nullptr);
  } else if (!library.is_none()) {
    library.attr(names.will_write)(out);
  }
  const auto name = nb::cast<std::string_view>(operation);
  bool ran = false;
  if (target != nullptr) {
    const Unlocked unlocked;
    ran = as_operation(name, [&] { return call.replay.run(in, target, execution); });
  }
  return ran ? out : nb::object();
}

/// What `anew(operation, arguments)` gives. `library_of` takes the type of an array to its library.
nb::object repeat(nb::handle anew, nb::handle operation, const nb::dict& arguments, nb::handle library_of) {
  CallMemory& known = memory();
  const nb::object image = arguments[known.image], out = arguments[known.out];
  const Arrays arrays{image.type().is(known.ndarray) ? nb::none() : library_of(image.type())};
  Key key;
  bool has_key = (out.is_none() || out.type().is(image.type())) && key.add_value(operation) &&
                 key.add_identity(image.type());
  const void* const in = has_key ? arrays.locate(image, &key) : nullptr;
  void* const target = in != nullptr && !out.is_none() ? arrays.locate(out, &key) : nullptr;
  has_key = in != nullptr && (out.is_none() || target != nullptr) && key.add_value(nb::bool_(out.is_none()));
  std::array<const void*, 3> maps{};
  for (const auto [name, value] : arguments) {
    if (!has_key || name.is(known.image) || name.is(known.out)) continue;
    const auto* const map = std::ranges::find(known.maps, name.ptr(), &nb::object::ptr);
    if (map != known.maps.end() && !value.is_none()) {
      // A map counts by where it lies. So does the output then, which might overlap it.
      const void* const place = maps[map - known.maps.begin()] =
          value.type().is(image.type()) ? arrays.locate(value, &key) : nullptr;
      has_key = place != nullptr && key.add_address(place) && key.add_address(target);
      continue;
    }
    has_key = name.is(known.dtype) && !value.is_none() && !PyUnicode_Check(value.ptr())
                  ? key.add_identity(value)
                  : key.add_value(value);
  }
  if (!has_key) return anew(operation, arguments);

  if (const auto found = known.calls.find(key.bytes()); found != known.calls.end()) {
    // Another thread may forget the call meanwhile.
    const std::shared_ptr call = found->second;
    if (nb::object result = replay(*call, arrays, operation, image, in, out, target)) return result;
  }
  const nb::object holder = nb::type<Recorder>()();
  const Recorder& recorder = nb::cast<Recorder&>(holder);
  const nb::dict recorded = nb::steal<nb::dict>(PyDict_Copy(arguments.ptr()));
  recorded["recorder"] = holder;
  nb::object result = anew(operation, recorded);
  // It was not, if the image had to be converted first.
  if (!recorder.replay.was_on(in, arrays.locate(result, nullptr), maps)) return result;

  const auto call = std::make_shared<const Remembered>(
      Remembered{std::string(key.bytes()),
                 recorder.replay,
                 {.device = Device::automatic, .threads = nb::cast<int>(arguments["threads"])},
                 result.attr("shape"),
                 result.attr("dtype"),
                 std::move(key.named)});
  if (known.calls.size() >= max_remembered_calls) forget_calls();
  known.calls.erase(call->key);
  known.calls.emplace(call->key, call);
  return result;
}

}  // namespace

void forget_calls() { std::exchange(memory().calls, {}); }

void bind_repeat(nb::module_& module) {
  nb::class_<Recorder>(module, "Recorder").def(nb::init<>());
  module.def("repeat", repeat);
  module.def("remembered_calls", [] { return memory().calls.size(); });
}

}  // namespace halokit::python
