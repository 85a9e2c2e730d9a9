#include <fmt/format.h>

#include <algorithm>
#include <pugixml.hpp>
#include <sstream>

#include "io/metadata/description.h"

namespace halokit::io {
namespace {

using Node = pugi::xml_node;

bool load(pugi::xml_document& document, std::string_view text) {
  return document.load_buffer(text.data(), text.size(),
                              pugi::parse_default | pugi::parse_declaration | pugi::parse_comments,
                              pugi::encoding_utf8);
}

/// Whatever the prefix of their namespace.
std::vector<Node> children_named(const Node& parent, std::string_view name) {
  std::vector<Node> found;
  for (const Node& child : parent.children()) {
    const std::string_view own = child.name();
    if (own.substr(own.find(':') + 1) == name) found.push_back(child);
  }
  return found;
}

bool remove_children(Node parent, std::string_view name) {
  const std::vector<Node> found = children_named(parent, name);
  for (const Node& child : found) parent.remove_child(child);
  return !found.empty();
}

template <class Value>
void set_attribute(Node node, const std::string& name, const Value& value) {
  pugi::xml_attribute old = node.attribute(name.c_str());
  (old.empty() ? node.append_attribute(name.c_str()) : old).set_value(fmt::to_string(value).c_str());
}

std::string of_axis(std::string_view prefix, char letter) {
  return fmt::format("{}{}", prefix, static_cast<char>(std::toupper(letter)));
}

/// The element Pixels of each image.
std::vector<Node> images_of(const pugi::xml_document& document) {
  std::vector<Node> images;
  for (const Node& image : children_named(document.document_element(), "Image")) {
    for (const Node& pixels : children_named(image, "Pixels")) images.push_back(pixels);
  }
  return images;
}

/// The elements TiffData that point into this file, and whether any point into others.
std::pair<std::vector<Node>, bool> planes_here(const Node& pixels) {
  const std::string_view own = pixels.parent().parent().attribute("UUID").value();
  std::vector<Node> planes = children_named(pixels, "TiffData");
  const auto is_elsewhere = [&](const Node& plane) {
    const std::vector<Node> file = children_named(plane, "UUID");
    return !own.empty() && !file.empty() && own != file.front().child_value();
  };
  const bool is_spread = std::erase_if(planes, is_elsewhere) > 0;
  return {std::move(planes), is_spread};
}

/// Of the image's pages in this file, with all of z, c and t. Nothing if they lie in no order.
std::optional<std::vector<PageAxis>> axes_of(const Node& pixels, std::int64_t samples) {
  const auto [planes, is_spread] = planes_here(pixels);
  std::string order = pixels.attribute("DimensionOrder").value();
  if (!std::ranges::is_permutation(order, std::string_view("XYZCT")) || !order.starts_with("XY")) return {};
  std::vector<PageAxis> axes;
  for (const char capital : order.substr(2)) {
    const auto letter = static_cast<char>(std::tolower(capital));
    std::int64_t extent = pixels.attribute(of_axis("Size", letter).c_str()).as_int(1);
    if (letter == 'c' && extent % samples == 0) extent /= samples;
    if (is_spread) {
      std::set<int> here;
      for (const Node& plane : planes)
        here.insert(plane.attribute(of_axis("First", letter).c_str()).as_int());
      extent = std::ssize(here);
    }
    axes.insert(axes.begin(), {letter, extent});
  }
  if (pages_along(axes) < 0) return {};

  // A microscope may save the planes in another order than it states, and say where each one is.
  const auto offset_of = [&](const Node& plane) {
    double page = 0;
    for (const auto [letter, extent] : axes)
      page = page * static_cast<double>(extent) + plane.attribute(of_axis("First", letter).c_str()).as_int();
    return plane.attribute("IFD").as_int() - page;
  };
  const auto differ = [&](const Node& a, const Node& b) { return offset_of(a) != offset_of(b); };
  for (int permutation = 0; permutation < 6; ++permutation) {
    if (std::ranges::adjacent_find(planes, differ) == planes.end()) return axes;
    std::ranges::next_permutation(axes, {}, &PageAxis::letter);
  }
  return {};
}

const char* ome_type(DType dtype) {
  constexpr std::pair<DType, const char*> types[] = {
      {DType::uint8, "uint8"}, {DType::uint16, "uint16"}, {DType::int16, "int16"}, {DType::float32, "float"}};
  for (const auto& [own, name] : types) {
    if (own == dtype) return name;
  }
  return "double";
}

void rewrite_scale(Node pixels, const Rewriting& result) {
  for (const int axis : {0, 1, 2}) {
    const std::string name = of_axis("PhysicalSize", "xyz"[axis]);
    const pugi::xml_attribute size = pixels.attribute(name.c_str());
    if (size.empty() || (result.growth && (*result.growth)[axis] == 1)) continue;
    if (result.growth) {
      set_attribute(pixels, name, size.as_double() * (*result.growth)[axis]);
    } else {
      pixels.remove_attribute(size);
      result.dropped.insert("pixel size");
    }
  }
}

void rewrite_image(Node pixels, std::int64_t first, std::int64_t pages, const Rewriting& result) {
  const Shape shape = result.pages.shape;
  std::string order = "XY";
  for (const PageAxis& axis : result.axes) {
    if (axis.letter != '?') order.insert(2, of_axis("", axis.letter));
  }
  for (const char letter : {'z', 'c', 't'}) {
    if (order.find(of_axis("", letter)) == std::string::npos) order += of_axis("", letter);
    set_attribute(pixels, of_axis("Size", letter),
                  extent_along(result.axes, letter) * (letter == 'c' ? shape.channels : 1));
  }
  set_attribute(pixels, "DimensionOrder", order);
  set_attribute(pixels, "SizeX", shape.columns);
  set_attribute(pixels, "SizeY", shape.rows);
  set_attribute(pixels, pixels.attribute("PixelType").empty() ? "Type" : "PixelType", ome_type(result.dtype));
  if (shape.channels > 1) set_attribute(pixels, "Interleaved", true);
  for (const char* name : {"SignificantBits", "BigEndian"}) pixels.remove_attribute(name);
  rewrite_scale(pixels, result);

  const std::vector<Node> runs = children_named(pixels, "TiffData");
  Node all = pixels.insert_child_before(runs.front().name(), runs.front());
  for (const Node& run : runs) pixels.remove_child(run);
  set_attribute(all, "IFD", first);
  set_attribute(all, "PlaneCount", pages);
  if (result.change.keeps_grid()) return;
  if (remove_children(pixels, "Plane")) result.dropped.insert("positions and times of planes");
  remove_children(pixels.parent(), "ROIRef");
}

std::string rewrite_ome(const std::string& text, const Rewriting& result) {
  pugi::xml_document document;
  load(document, text);
  const std::vector<Node> images = images_of(document);
  const std::int64_t pages = result.pages.count / std::ssize(images);
  for (std::int64_t index = 0; index < std::ssize(images); ++index)
    rewrite_image(images[index], index * pages, pages, result);
  document.document_element().remove_attribute("UUID");  // That names the input.
  if (!result.change.keeps_grid() && remove_children(document.document_element(), "ROI"))
    result.dropped.insert("regions of interest");
  std::ostringstream out;
  document.save(out, "", pugi::format_raw);
  return out.str();
}

std::optional<Resolution> resolution_of(const Node& pixels) {
  const auto size = [&](const std::string& name) {
    return pixels.attribute(name.c_str()).as_double() *
           length_of_unit(pixels.attribute((name + "Unit").c_str()).as_string("um"));
  };
  const double width = size("PhysicalSizeX"), height = size("PhysicalSizeY");
  return width > 0 && height > 0 ? Resolution::of(centimetre / width, centimetre / height, centimetre)
                                 : std::nullopt;
}

}  // namespace

std::optional<Description> ome_description(std::string_view text, const Pages& pages) {
  pugi::xml_document document;
  if (text.find("OME") == std::string_view::npos || !load(document, text) ||
      children_named(document, "OME").empty())
    return std::nullopt;
  Description description{.name = "OME description", .holds_counts = true};
  std::vector<Node> images = images_of(document);
  bool is_whole =
      std::erase_if(images, [](const Node& image) { return planes_here(image).first.empty(); }) == 0;
  if (images.empty()) {
    if (pages.count > 1) description.doubt = "its OME description lies in another file";
    return description;
  }
  description.resolution = resolution_of(images.front());
  const auto axes = axes_of(images.front(), pages.shape.channels);
  if (!axes) {
    description.doubt = "its OME description has the planes in no regular order";
    return description;
  }
  for (std::int64_t first = 0; const Node& image : images) {
    const auto [planes, is_spread] = planes_here(image);
    const auto own = axes_of(image, pages.shape.channels);
    if (!own || describe_extents(*own) != describe_extents(*axes) ||
        image.attribute("SizeX").as_llong() != pages.shape.columns ||
        image.attribute("SizeY").as_llong() != pages.shape.rows) {
      if (pages.count > std::ssize(images))
        description.doubt = fmt::format("it holds {} series that differ", images.size());
      return description;
    }
    is_whole &= !is_spread && (images.size() == 1 || planes.front().attribute("IFD").as_llong() == first);
    first += pages_along(*axes);
  }
  description.axes = *axes;
  description.axes.insert(description.axes.begin(), {'?', std::ssize(images)});
  std::erase_if(description.axes, [](PageAxis axis) { return axis.extent == 1; });
  if (is_whole && pages_along(description.axes) == pages.count)
    description.rewrite = std::bind_front(rewrite_ome, std::string(text));
  return description;
}

}  // namespace halokit::io
