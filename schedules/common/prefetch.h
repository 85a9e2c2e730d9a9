#pragma once

#include <Halide.h>

#include <utility>

#include "generators/common/source.h"

/// A CPU task copies some of its input and then computes, so memory and arithmetic would take turns.
///
/// Halide's `prefetch` takes no output, nor anything that its own loop does not read, and it passes by the
/// second-level cache. So these work on the lowered code, where they go with each dense vector access.
namespace halokit::schedules {

/// A place in a buffer, from that of an access.
struct Lookahead {
  Halide::Parameter buffer;
  Halide::Expr rows;
  Halide::Expr samples = 0;
  Halide::Expr is_used = Halide::cast<bool>(1);  ///< The buffer holds samples of its type.
};

class Prefetching : public Halide::Internal::IRMutator {
 public:
  /// Rows are that axis of both buffers. If a stage is named, only the loads of its first element count.
  Prefetching(Halide::Parameter accessed, Lookahead place, int row_axis, std::string stage = "")
      : accessed_(std::move(accessed)),
        place_(std::move(place)),
        row_axis_(row_axis),
        stage_(std::move(stage)) {}

  using IRMutator::mutate;

  Halide::Internal::Stmt mutate(const Halide::Internal::Stmt& statement) override {
    if (std::exchange(is_inside_, true)) return IRMutator::mutate(statement);
    const Stmt whole = IRMutator::mutate(statement);
    is_inside_ = false;
    return Halide::Internal::LetStmt::make(origin_name_, origin(), whole);
  }

 private:
  using Call = Halide::Internal::Call;
  using Expr = Halide::Expr;
  using Stmt = Halide::Internal::Stmt;
  using Variable = Halide::Internal::Variable;
  using IRMutator::visit;

  /// Finds the indices of the loads from a buffer.
  struct Loads : Halide::Internal::IRGraphVisitor {
    Loads(const Expr& value, std::string buffer) : name(std::move(buffer)) { value.accept(this); }
    using IRGraphVisitor::visit;
    void visit(const Halide::Internal::Load* load) override {
      IRGraphVisitor::visit(load);
      if (load->name == name) indices.push_back(load->index);
    }
    std::string name;
    std::vector<Expr> indices;
  };

  static Expr descriptor(const Halide::Parameter& buffer) {
    return Variable::make(Halide::type_of<halide_buffer_t*>(), buffer.name() + ".buffer");
  }
  static Expr address(const Halide::Parameter& buffer) {
    return Halide::reinterpret<std::int64_t>(
        Call::make(Halide::Handle(), Call::buffer_get_host, {descriptor(buffer)}, Call::Extern));
  }
  static Expr stride(const Halide::Parameter& buffer, int axis) {
    return Call::make(Halide::Int(32), Call::buffer_get_stride, {descriptor(buffer), axis}, Call::Extern);
  }

  /// An index serves another buffer only if that has the same strides. Else the access fetches itself.
  [[nodiscard]] Expr origin() const {
    Expr is_alike = place_.is_used;
    for (int axis = row_axis_; axis < accessed_.dimensions(); ++axis)
      is_alike = is_alike && stride(place_.buffer, axis) == stride(accessed_, axis);
    const Expr ahead =
        Halide::cast<std::int64_t>(place_.rows) * stride(accessed_, row_axis_) + place_.samples;
    return select(is_alike, address(place_.buffer) + ahead * place_.buffer.type().bytes(),
                  address(accessed_));
  }

  Stmt visit(const Halide::Internal::Store* store) override {
    constexpr int line_bytes = 64, for_reading = 0, to_second_level = 2, as_data = 1;
    if (!stage_.empty() && (store->name != stage_ || !is_const_zero(store->index))) return store;
    std::vector<Expr> indices{store->index};
    if (store->name != accessed_.name()) {
      if (Loads(store->value, accessed_.name()).indices.empty()) return store;
      indices = Loads(substitute_in_all_lets(store->value), accessed_.name()).indices;
    }
    const int bytes = place_.buffer.type().bytes();
    std::vector<Stmt> steps{store};
    for (const Expr& index : indices) {
      const auto* const run = index.as<Halide::Internal::Ramp>();
      if (run == nullptr || !is_const_one(run->stride)) continue;
      const Expr first =
          Variable::make(Halide::Int(64), origin_name_) + Halide::cast<std::int64_t>(run->base) * bytes;
      for (int offset = 0; offset < run->lanes * bytes; offset += line_bytes) {
        const std::vector<Expr> arguments{reinterpret(Halide::Handle(), first + offset), for_reading,
                                          to_second_level, as_data};
        steps.push_back(Halide::Internal::Evaluate::make(
            Call::make(Halide::Int(32), "llvm.prefetch.p0", arguments, Call::Extern)));
      }
    }
    return Halide::Internal::Block::make(steps);
  }

  Halide::Parameter accessed_;
  Lookahead place_;
  int row_axis_;
  std::string stage_;
  std::string origin_name_ = Halide::Internal::unique_name("prefetched");
  bool is_inside_ = false;
};

inline Halide::Parameter output_of(const Halide::Pipeline& pipeline) {
  return pipeline.outputs().front().output_buffers().front().parameter();
}

inline Halide::Parameter buffer_of(const algorithms::Source::Alternative& source) {
  return source.samples.value().as<Halide::Internal::Call>()->param;
}

/// Each store of the output fetches as many samples of an input, whose loads then overlap with arithmetic.
inline void prefetch_at_stores(Halide::Pipeline pipeline, const Lookahead& place, int row_axis = 1) {
  pipeline.add_custom_lowering_pass(new Prefetching(output_of(pipeline), place, row_axis));
}

/// Each access to the buffer fetches further on in it. A processor does that by itself only within long rows.
inline void prefetch_ahead(Halide::Pipeline pipeline, const Lookahead& place) {
  pipeline.add_custom_lowering_pass(new Prefetching(place.buffer, place, 1));
}

/// The same for a flat buffer, whose words a stage gathers. One fetch serves all the words of a vector.
inline void prefetch_gathered(Halide::Pipeline pipeline, const Lookahead& place, const Halide::Func& stage) {
  pipeline.add_custom_lowering_pass(new Prefetching(place.buffer, place, 0, stage.name()));
}

/// The same for a source of any type, and for the output.
inline void prefetch_ahead(const Halide::Pipeline& pipeline, const algorithms::Source& source, int rows,
                           const Halide::Expr& samples = 0) {
  for (const algorithms::Source::Alternative& one : source.alternatives)
    prefetch_ahead(pipeline, {buffer_of(one), rows, samples});
  prefetch_ahead(pipeline, {output_of(pipeline), rows, samples});
}

}  // namespace halokit::schedules
