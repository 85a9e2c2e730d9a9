#include "common/pointwise.h"
#include "sparse_product/schedule.h"

namespace halokit::schedules {

void schedule_sparse_product_cuda(algorithms::SparseProductStages& stages, const BlockKnobs& knobs) {
  tile_into_grid(stages.output, knobs);
}

}  // namespace halokit::schedules
