#include "io/codecs/npy.h"

#include <fmt/ranges.h>

#include <charconv>
#include <cstring>
#include <limits>
#include <ostream>
#include <string>
#include <vector>

#include "core/views.h"
#include "io/codecs/stored_samples.h"
#include "io/messages.h"

namespace halokit::io {
namespace {

constexpr std::string_view magic = "\x93NUMPY";

std::string_view take(std::string_view& rest, std::size_t count) {
  if (rest.size() < count) fail("it is truncated in its NPY header");
  const std::string_view taken = rest.substr(0, count);
  rest.remove_prefix(count);
  return taken;
}

std::string_view take_header(std::string_view& rest) {
  const int version = static_cast<std::uint8_t>(take(rest, magic.size() + 2)[magic.size()]);
  if (version < 1 || version > 3) fail("NPY version {} is not supported, only 1 to 3", version);
  const std::string_view length_bytes = take(rest, version == 1 ? 2 : 4);
  std::uint32_t length = 0;
  std::memcpy(&length, length_bytes.data(), length_bytes.size());
  return take(rest, length);
}

/// The header's dictionary without spaces and with one kind of quote, as writers differ in both.
std::string compact(std::string_view header) {
  std::string result(header);
  std::erase(result, ' ');
  std::replace(result.begin(), result.end(), '"', '\'');
  return result;
}

/// What lies between `opening` and the next of `closers`.
std::string_view field(std::string_view header, std::string_view opening, std::string_view closers) {
  const std::size_t start = header.find(opening);
  const std::size_t end =
      start == std::string_view::npos ? start : header.find_first_of(closers, start + opening.size());
  if (end == std::string_view::npos) fail("broken NPY header: {} is missing or unfinished", excerpt(opening));
  return header.substr(0, end).substr(start + opening.size());
}

std::vector<std::int64_t> parse_sizes(std::string_view tuple) {
  std::vector<std::int64_t> sizes;
  for (std::string_view rest = tuple; !rest.empty();) {
    const auto [end, error] = std::from_chars(rest.data(), rest.data() + rest.size(), sizes.emplace_back());
    if (error != std::errc{} || sizes.back() < 0) fail("broken NPY header: the shape is {}", excerpt(tuple));
    rest.remove_prefix(end - rest.data());
    if (rest.starts_with('L')) rest.remove_prefix(1);  // Python 2's long integers.
    if (rest.starts_with(',')) rest.remove_prefix(1);
  }
  return sizes;
}

struct NpyHeader {
  std::string type;
  bool big_endian = false;
  bool fortran_order = false;
  std::vector<std::int64_t> sizes;
};

NpyHeader parse_header(const std::string& text) {
  if (text.find("'descr':[") != std::string::npos) fail("it holds a structured array; save a plain one");
  std::string_view type = field(text, "'descr':'", "'");
  const bool big_endian = type.starts_with('>');
  if (type.find_first_of("<>|=") == 0) type.remove_prefix(1);
  const std::string_view fortran_order = field(text, "'fortran_order':", ",}");
  if (fortran_order != "True" && fortran_order != "False") {
    fail("broken NPY header: fortran_order is {}", excerpt(fortran_order));
  }
  return {std::string(type), big_endian, fortran_order == "True", parse_sizes(field(text, "'shape':(", ")"))};
}

Stack images_of(std::string_view data, NpyHeader header, const std::string& letters,
                const ReadLimits& limits) {
  const ArrayLayout layout{letters.substr(letters.size() - header.sizes.size()), header.sizes};
  std::vector<std::int64_t>& sizes = header.sizes;
  sizes.insert(sizes.begin(), letters.size() - sizes.size(), 1);
  const ItemAxes axes = axes_named(letters);
  check_claimed_shape(axes.item_shape(sizes), limits);
  if (std::count(sizes.begin(), sizes.end(), 0) > 0) fail("it is empty: it has no frames");

  const std::int64_t sample_bytes = size_of_stored(header.type);
  std::int64_t size = sample_bytes;
  for (const std::int64_t extent : sizes)
    size *= std::min(extent, std::numeric_limits<std::int64_t>::max() / size);
  check_bytes_present(data, size);
  if (std::ssize(data) > size)
    fail("{} bytes follow its array; save one array in a file", std::ssize(data) - size);

  nd::Extents strides =
      nd::dense_strides(header.fortran_order ? nd::Extents(sizes.rbegin(), sizes.rend()) : sizes);
  if (header.fortran_order) std::reverse(strides.begin(), strides.end());
  std::vector<PageAxis> batch;
  for (int axis = 0; axis < std::ssize(letters); ++axis) {
    if (!axes.has(axis)) batch.push_back({letters[axis], sizes[axis]});
  }
  return {
      axes.count(sizes),
      [=](std::int64_t index) {
        // In a view of bytes, an image's distance from the start counts samples.
        const ConstView image = axes.item(nd::ConstView{data.data(), DType::uint8, sizes, strides}, index);
        const std::int64_t offset = (static_cast<const char*>(image.data) - data.data()) * sample_bytes;
        return Image{.pixels = gather(data.data() + offset,
                                      {header.type, image.shape, image.strides, header.big_endian}),
                     .one_dimensional = layout.shape.size() == 1,
                     .layout = layout};
      },
      batch};
}

}  // namespace

ItemAxes axes_named(std::string_view letters) {
  for (const char letter : letters) {
    if (letter < 'a' || letter > 'z' || letters.find(letter) != letters.rfind(letter))
      fail("the axes {:?} must be lower-case letters that all differ, such as tyx or yxc", letters);
  }
  const auto place = [&](char letter) {
    const std::size_t found = letters.find(letter);
    return found == std::string_view::npos ? std::nullopt : std::optional(static_cast<int>(found));
  };
  const std::optional<int> rows = place('y'), columns = place('x');
  if (!rows || !columns) fail("the axes {:?} must have y for the rows and x for the columns", letters);
  return {rows, *columns, place('c')};
}

bool is_npy(std::string_view head) { return head.starts_with(magic); }

Image decode_npy(std::string_view bytes, const ReadLimits& limits) {
  const NpyHeader header = parse_header(compact(take_header(bytes)));
  const std::size_t rank = header.sizes.size();
  if (rank > 3) fail("its array has {} dimensions, but an image has at most 3; --axes names more", rank);
  return images_of(bytes, header, rank == 3 ? "yxc" : "yx", limits).read(0);
}

std::optional<Image> decode_complex_npy(std::string_view bytes, const ReadLimits& limits) {
  NpyHeader header = parse_header(compact(take_header(bytes)));
  if (header.type != "c8" && header.type != "c16") return std::nullopt;
  const ArrayLayout layout{header.sizes.size() < 2 ? "x" : "yx", header.sizes};
  if (layout.shape.size() > 2)
    fail("its array has {} dimensions, but signals have at most 2", layout.shape.size());
  header.type = header.type == "c8" ? "f4" : "f8";
  std::vector<std::int64_t>& sizes = header.sizes;
  sizes.insert(sizes.begin(), 2 - sizes.size(), 1);
  sizes.insert(header.fortran_order ? sizes.begin() : sizes.end(), 2);
  Image image = images_of(bytes, header, header.fortran_order ? "cyx" : "yxc", limits).read(0);
  image.one_dimensional = layout.shape.size() == 1;
  image.layout = layout;
  return image;
}

Stack open_npy(std::string_view bytes, const ReadLimits& limits, const Release& /*release*/) {
  const NpyHeader header = parse_header(compact(take_header(bytes)));
  const std::size_t rank = header.sizes.size();
  if (rank > 4) fail("its array has {} dimensions, but a sequence has at most 4; --axes names more", rank);
  return images_of(bytes, header, rank == 4 ? "tyxc" : rank == 3 ? "tyx" : "yx", limits);
}

Stack open_npy_as(std::string_view bytes, const ReadLimits& limits, std::string letters) {
  const NpyHeader header = parse_header(compact(take_header(bytes)));
  const std::string given = letters;
  for (const std::string_view kept : {"yxc", "yx"}) {
    if (letters.size() > header.sizes.size())
      std::erase_if(letters, [&](char letter) { return kept.find(letter) == std::string_view::npos; });
  }
  if (letters.size() != header.sizes.size())
    fail("its array has {} dimensions, but the axes {:?} are {}", header.sizes.size(), given, given.size());
  return images_of(bytes, header, letters, limits);
}

std::string npy_header(std::string_view type, const std::vector<std::int64_t>& shape) {
  const std::string dictionary = fmt::format("{{'descr': '{}', 'fortran_order': False, 'shape': ({}{}), }}",
                                             type, fmt::join(shape, ", "), shape.size() == 1 ? "," : "");
  // With the 10 bytes before it and its line feed, the header is a multiple of 64 bytes.
  const auto length = static_cast<std::uint16_t>(round_up(std::ssize(dictionary) + 11, 64) - 10);
  return fmt::format("{}\1{}{}{}{:{}}\n", magic, '\0', static_cast<char>(length & 255),
                     static_cast<char>(length >> 8), dictionary, length - 1);
}

void encode_npy_array(std::ostream& out, const nd::ConstView& array, bool is_complex) {
  std::int64_t bytes = size_of(array.dtype) * (is_complex ? 2 : 1);
  out << npy_header(fmt::format("{}{}", bytes == 1 ? '|' : '<',
                                is_complex ? fmt::format("c{}", bytes) : stored_type_of(array.dtype)),
                    {array.shape.begin(), array.shape.end()});
  for (const std::int64_t extent : array.shape) bytes *= extent;
  out.write(static_cast<const char*>(array.data), bytes);
}

void encode_npy(std::ostream& out, ConstView image, const Encoding& encoding) {
  nd::ConstView array = image;
  if (encoding.options.one_dimensional && image.shape.samples() == image.shape.columns)
    array = {image.data, image.dtype, {image.shape.columns}, {1}};
  encode_npy_array(out, array);
}

}  // namespace halokit::io
