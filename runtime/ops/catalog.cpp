#include "ops/catalog.h"

#include "core/process_wide.h"

namespace halokit {

// Each is defined beside its operation.
CatalogEntry box_entry();
CatalogEntry gaussian_entry();
CatalogEntry median_entry();
CatalogEntry minimum_entry();
CatalogEntry maximum_entry();
CatalogEntry edges_entry();

std::span<const CatalogEntry> catalog() {
  return process_wide([] {
    // clang-format off
    return std::array{
        box_entry(),
        gaussian_entry(),
        median_entry(),
        minimum_entry(),
        maximum_entry(),
        edges_entry(),
    };
    // clang-format on
  });
}

}  // namespace halokit
