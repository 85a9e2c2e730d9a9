#include "ops/filter/long_filters.h"

#include <numeric>

#include "box_variants.h"
#include "chunk_sums_variants.h"
#include "column_box_variants.h"
#include "column_taps_variants.h"
#include "core/dtypes.h"
#include "exec/chunks.h"
#include "exec/executor.h"
#include "ops/filter/packed_taps.h"

namespace halokit {
namespace {

/// The outputs that are made from one array of working space.
constexpr std::int64_t samples_at_a_time = 9 << 20;

bool can_interleave(std::int64_t channels) { return abi::tile_runs % channels == 0; }

/// The variant that stores the output's integers, if `may_store_integers`, or else one for the sums.
template <class Entry>
const Entry* long_variant(const Call& call, std::span<const Entry> table, Shape taps, DType sums,
                          const FilterUse& use, bool may_store_integers) {
  if (use.job == nullptr) return nullptr;
  const std::int64_t channels = use.image.channels;
  const schedules::LongFilterFacts facts{std::max(taps.rows, taps.columns), std::min(taps.rows, taps.columns),
                                         use.facts(taps).width / (can_interleave(channels) ? 1 : channels),
                                         use.image.rows};
  const Entry* const storing = may_store_integers ? call.find(table, use.job->out.dtype, facts) : nullptr;
  return storing != nullptr ? storing : call.find(table, sums, facts);
}

/// The taps of one axis.
struct Line {
  explicit Line(const std::vector<double>& taps)
      : length(static_cast<int>(taps.size())),
        first(taps.front()),
        sum(std::reduce(taps.begin(), taps.end())) {}

  int length;
  double first;
  double sum;
};

/// Sums down the columns of `in`, for `outputs` steps of `step` rows.
struct ColumnJob {
  ConstBatch in;
  int step;
  Border border;
  double fill;
  int top;
  std::int64_t outputs;
};

ColumnJob first_pass(const Job& job) {
  return {job.in, 1, job.border, job.fill, static_cast<int>(job.top), job.out.shape.rows};
}

/// What the kernels of a box read in place of most of its samples.
class ChunkSums : public ScratchBatch {
 public:
  ChunkSums(const Call& call, const ColumnJob& job, const Line& box, DType sums)
      : ScratchBatch(call, {rows_for(job, box), job.in.shape.columns * job.in.shape.channels}, job.in.items,
                     sums) {
    if (!are_needed(box)) return;
    launch_on_batch(call, call.choose(variants::chunk_sums, sums), job.in, job.step,
                    static_cast<int>(job.border), job.fill, job.top, box.first, Buffer::of(batch()));
  }

 private:
  static bool are_needed(const Line& box) { return box.length >= 2 * abi::box_chunk; }
  static std::int64_t rows_for(const ColumnJob& job, const Line& box) {
    return are_needed(box)
               ? (ceil_div(job.outputs, abi::box_chunk) + box.length / abi::box_chunk - 1) * job.step
               : 1;
  }
};

/// Cuts jobs into parts whose working space is bounded, and whose channels the kernels can interleave.
class LongFilter : public Filter {
 public:
  LongFilter(const Call& call, const Factors& factors, DType sums, const VariantInfo& last)
      : Filter(call, factors.shape(), sums), down_(factors.column), across_(factors.row), last_(last) {
    traits_.out = {last.dtype, Layout::adjacent};
    traits_.sample_seconds = 0.7 * nanosecond;
    traits_.reusable = true;
  }

  void run(const Call& call, const Job& job) const final {
    if (can_interleave(job.in.shape.channels)) {
      const Chunks chunks(call, traits_, job, samples_at_a_time * size_of(job.out.dtype), false);
      for (std::int64_t index = 0; index < chunks.count(); ++index) run_part(call, chunks[index]);
      return;
    }
    for (std::int64_t channel = 0; channel < job.in.shape.channels; ++channel) {
      Job plane = job;
      plane.in = channel_of(job.in, channel);
      plane.out = channel_of(job.out, channel);
      execute(call, *this, plane);
    }
  }

  [[nodiscard]] Work describe(Shape out) const final {
    return {"separable", halokit::describe(last_), flops_each() * static_cast<double>(out.samples())};
  }

 protected:
  virtual void run_part(const Call& call, const Job& job) const = 0;
  [[nodiscard]] virtual double flops_each() const { return 12; }

  Line down_;
  Line across_;

 private:
  const VariantInfo& last_;
};

class CpuBox final : public LongFilter {
 public:
  CpuBox(const Call& call, const Factors& factors, DType sums, const variants::box_variant& variant)
      : LongFilter(call, factors, sums, variant), variant_(variant) {
    traits_.in.layout = Layout::adjacent;
  }

 private:
  void run_part(const Call& call, const Job& job) const override {
    const ChunkSums chunks(call, first_pass(job), down_, dtype());
    const auto channels = static_cast<int>(job.in.shape.channels);
    launch_on_batch(call, variant_, job.in, channels, static_cast<int>(job.border), job.fill,
                    static_cast<int>(job.left) * channels, static_cast<int>(job.top),
                    static_cast<int>(job.out.shape.columns) * channels, Buffer::of(chunks.batch()),
                    down_.length, across_.length, down_.first, across_.first, Buffer::of(job.out));
  }

  const variants::box_variant& variant_;
};

/// Each pass sums down the columns and writes its output transposed.
template <class Entry>
class TwoPasses : public LongFilter {
 public:
  TwoPasses(const Call& call, const Factors& factors, DType sums, const Entry& first, const Entry& second)
      : LongFilter(call, factors, sums, second), variants_{&first, &second} {}

 protected:
  /// `pass` is 0 or 1.
  virtual void run_pass(const Call& call, int pass, const ColumnJob& job, const Batch& out) const = 0;

  template <class... Arguments>
  void launch_pass(const Call& call, int pass, const ColumnJob& job, const Batch& out,
                   Arguments&&... arguments) const {
    launch_on_batch(call, *variants_.at(pass), job.in, job.step, static_cast<int>(job.border), job.fill,
                    job.top, static_cast<int>(job.outputs) * job.step, std::forward<Arguments>(arguments)...,
                    Buffer::of(out));
  }

 private:
  void run_part(const Call& call, const Job& job) const final {
    const Shape in = job.in.shape;
    const std::int64_t rows = job.out.shape.rows;
    // Its rows start on a sector of memory.
    const ScratchBatch padded(call, {in.columns * in.channels, round_up(rows, 8)}, job.in.items, dtype());
    const Batch between = crop_columns(padded.batch(), 0, rows);
    run_pass(call, 0, first_pass(job), between);
    run_pass(call, 1,
             {between, static_cast<int>(in.channels), job.border, job.fill * down_.sum,
              static_cast<int>(job.left), job.out.shape.columns},
             job.out);
  }

  std::array<const Entry*, 2> variants_;
};

class CudaBox final : public TwoPasses<variants::column_box_variant> {
 public:
  using TwoPasses::TwoPasses;

 private:
  void run_pass(const Call& call, int pass, const ColumnJob& job, const Batch& out) const override {
    const Line& box = pass == 0 ? down_ : across_;
    const ChunkSums chunks(call, job, box, dtype());
    launch_pass(call, pass, job, out, Buffer::of(chunks.batch()), box.length, box.first);
  }
};

/// The last band overlaps the one before, and has zeros there.
PackedTaps in_whole_bands(const Call& call, std::vector<double> taps, DType sums, int band) {
  const std::int64_t rest = std::ssize(taps) % band;
  if (rest > 0) taps.insert(taps.end() - rest, band - rest, 0);
  return {call, taps, sums, static_cast<int>(taps.size()), band};
}

class CudaTaps final : public TwoPasses<variants::column_taps_variant> {
 public:
  CudaTaps(const Call& call, const Factors& factors, DType sums, const variants::column_taps_variant& first,
           const variants::column_taps_variant& second)
      : TwoPasses(call, factors, sums, first, second),
        column_(in_whole_bands(call, factors.column, sums, first.knobs.band)),
        row_(in_whole_bands(call, factors.row, sums, second.knobs.band)) {
    traits_.reusable = column_.is_lasting() && row_.is_lasting();
  }

 private:
  void run_pass(const Call& call, int pass, const ColumnJob& job, const Batch& out) const override {
    launch_pass(call, pass, job, out, (pass == 0 ? column_ : row_).run(),
                (pass == 0 ? down_ : across_).length);
  }
  [[nodiscard]] double flops_each() const override { return 2.0 * (down_.length + across_.length); }

  PackedTaps column_;
  PackedTaps row_;
};

template <class Passes, class Entry>
std::unique_ptr<Filter> in_two_passes(const Call& call, std::span<const Entry> table, const Factors& factors,
                                      DType sums, const FilterUse& use) {
  const Entry* const first = long_variant(call, table, factors.shape(), sums, use, false);
  if (first == nullptr) return nullptr;
  return std::make_unique<Passes>(
      call, factors, sums, *first,
      *long_variant(call, table, factors.shape(), sums, use, sums == DType::float32));
}

}  // namespace

std::unique_ptr<Filter> box_filter(const Call& call, const Factors& factors, DType sums,
                                   const FilterUse& use) {
  if (call.on_gpu()) return in_two_passes<CudaBox>(call, variants::column_box, factors, sums, use);
  const auto* const variant =
      long_variant(call, variants::box, factors.shape(), sums, use, use.can_store_integers(factors.weight()));
  return variant != nullptr ? std::make_unique<CpuBox>(call, factors, sums, *variant) : nullptr;
}

bool has_box_filter(const Call& call, Shape taps, DType sums, const FilterUse& use) {
  return long_variant(call, variants::column_box, taps, sums, use, false) != nullptr ||
         long_variant(call, variants::box, taps, sums, use, false) != nullptr;
}

std::unique_ptr<Filter> two_pass_filter(const Call& call, const Factors& factors, DType sums,
                                        const FilterUse& use) {
  return in_two_passes<CudaTaps>(call, variants::column_taps, factors, sums, use);
}

bool has_two_pass_filter(const Call& call, Shape taps, DType sums, const FilterUse& use) {
  return long_variant(call, variants::column_taps, taps, sums, use, false) != nullptr;
}

}  // namespace halokit
