#include "ops/match/column_peaks.h"

#include "column_peaks_variants.h"
#include "exec/convert.h"
#include "exec/launch.h"
#include "exec/scratch.h"

namespace halokit {

ColumnPeaks::ColumnPeaks(const Call& call, const ConstBatch& maps)
    : columns_(maps.shape.columns), fields_(maps.items * abi::column_peak_fields * columns_) {
  const ScratchBatch found(call, {abi::column_peak_fields, columns_}, maps.items, DType::float32);
  launch(call, call.choose(variants::column_peaks, DType::float32), Buffer::of(maps),
         Buffer::of(found.batch()));
  download(call, crop_rows(found.batch(), 0, maps.items * abi::column_peak_fields), fields_.data());
}

}  // namespace halokit
