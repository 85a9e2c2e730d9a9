#include "halokit/nd.h"
#include "ops/catalog.h"

namespace halokit {
namespace {

class EdgesOperation final : public NeighbourhoodOperation {
  [[nodiscard]] std::int64_t halo(int /*axis*/, int /*axes*/) const override { return 1; }
  [[nodiscard]] DType result_type(DType input) const override { return stencil_type(input); }
  void run(const nd::ConstView& images, const nd::View& out, const nd::Axes& axes,
           const Execution& execution) const override {
    nd::edges(images, out, axes, execution);
  }
};

}  // namespace

CatalogEntry edges_entry() {
  return {
      .name = "edges",
      .summary = "Make the edge image that reconstruct undoes",
      .documentation =
          "The sum of the four neighbours less 4 times the pixel, with zeros outside; in a volume, that of\n"
          "the six less 6 times. It is exact for integer images, and may be negative.\n"
          "The result is float32, or float64 for 16 bits and float64.",
      .make = make_operation<EdgesOperation>,
      .python_example = ">>> edges([[0.0, 1.0, 0.0]])\narray([[ 1., -4.,  1.]])",
      .most_axes = 3,
      .guesses_channels = true};
}

}  // namespace halokit
