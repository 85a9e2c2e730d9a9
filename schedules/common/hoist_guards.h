#pragma once

#include <Halide.h>

#include <optional>

namespace halokit::schedules {

/// A CUDA thread stores many outputs, each under its own test of the image's edge. That costs a branch and a
/// fresh address for each, which can be more than the sum did. Halide partitions only loops, so this works on
/// the lowered code: it makes all the tests of such a run at once, and if they pass takes a copy without
/// them.
class GuardHoisting : public Halide::Internal::IRMutator {
 public:
  using IRMutator::mutate;

  Halide::Internal::Stmt mutate(const Halide::Internal::Stmt& statement) override {
    if (!statement.defined()) return statement;
    std::vector<Stmt> done, pending;
    const auto end_run = [&] {
      if (!pending.empty()) done.push_back(hoisted(Block::make(std::exchange(pending, {}))));
    };
    for (Stmt rest = statement; rest.defined();) {
      const auto* const block = rest.as<Block>();
      const Stmt next = block != nullptr ? block->first : rest;
      rest = block != nullptr ? block->rest : Stmt();
      if (Run().without_guards(next)) {
        pending.push_back(next);
      } else {
        end_run();
        done.push_back(IRMutator::mutate(next));
      }
    }
    end_run();
    return Block::make(done);
  }

 private:
  using Expr = Halide::Expr;
  using Stmt = Halide::Internal::Stmt;
  using Block = Halide::Internal::Block;
  using IfThenElse = Halide::Internal::IfThenElse;

  static Stmt hoisted(const Stmt& stores) {
    Run run;
    const Stmt unguarded = run.without_guards(stores).value_or(stores);
    if (run.guards < 4) return stores;
    Expr all = run.tests.back();
    for (std::size_t i = 0; i + 1 < run.tests.size(); ++i) all = all && run.tests[i];
    return IfThenElse::make(all, unguarded, stores);
  }

  struct Run {
    std::vector<Expr> tests;  ///< Together they imply every guard.
    int guards = 0;
    std::map<std::string, Expr> lets;

    /// Nothing, unless the statement only stores to outputs.
    std::optional<Stmt> without_guards(const Stmt& statement) {
      using namespace Halide::Internal;
      if (const auto* const store = statement.as<Store>())
        return store->param.defined() ? std::optional(statement) : std::nullopt;
      if (const auto* const marker = statement.as<ProducerConsumer>()) return without_guards(marker->body);
      if (const auto* const block = statement.as<Block>()) {
        const std::optional<Stmt> first = without_guards(block->first);
        const std::optional<Stmt> rest = first ? without_guards(block->rest) : std::nullopt;
        return rest ? std::optional(Block::make(*first, *rest)) : std::nullopt;
      }
      if (const auto* const let = statement.as<LetStmt>()) {
        lets[let->name] = substitute(lets, let->value);
        const std::optional<Stmt> body = without_guards(let->body);
        return body ? std::optional(LetStmt::make(let->name, let->value, *body)) : std::nullopt;
      }
      const auto* const guard = statement.as<IfThenElse>();
      if (guard == nullptr || guard->else_case.defined()) return std::nullopt;
      ++guards;
      require(substitute(lets, guard->condition));
      return without_guards(guard->then_case);
    }

    /// Of two tests that differ by a constant, the stricter is kept.
    void require(const Expr& test) {
      for (Expr& kept : tests) {
        if (equal(kept, test)) return;
        const Expr one = excess(kept), other = excess(test);
        const auto apart =
            one.defined() && other.defined() ? as_const_int(simplify(other - one)) : std::nullopt;
        if (!apart) continue;
        if (*apart > 0) kept = test;
        return;
      }
      tests.push_back(test);
    }

    /// For a comparison of ints: what is at most 0 where it holds.
    static Expr excess(const Expr& test) {
      const auto* const less = test.as<Halide::Internal::LT>();
      const auto* const at_most = test.as<Halide::Internal::LE>();
      if (less != nullptr && less->a.type() == Halide::Int(32)) return less->a - less->b + 1;
      return at_most != nullptr && at_most->a.type() == Halide::Int(32) ? at_most->a - at_most->b : Expr();
    }
  };
};

/// Halide's own pass leaves in a kernel what depends on a value that it has only just lifted.
class InvariantHoisting : public Halide::Internal::IRMutator {
 public:
  using IRMutator::mutate;
  Halide::Internal::Stmt mutate(const Halide::Internal::Stmt& statement) override {
    return hoist_loop_invariant_values(statement);
  }
};

/// For a pipeline whose guards read no buffer, and pass in all but the last tiles.
inline void hoist_guards(Halide::Pipeline pipeline) {
  pipeline.add_custom_lowering_pass(new InvariantHoisting);
  pipeline.add_custom_lowering_pass(new GuardHoisting);
}

}  // namespace halokit::schedules
