#include "ops/catalog.h"

#include "core/process_wide.h"

namespace halokit {

// Each is defined beside its operation.
CatalogEntry box_entry();
CatalogEntry gaussian_entry();
CatalogEntry edges_entry();

std::span<const CatalogEntry> catalog() {
  return process_wide([] {
    return std::array{
        box_entry(),
        gaussian_entry(),
        edges_entry(),
    };
  });
}

}  // namespace halokit
