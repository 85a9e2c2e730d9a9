#pragma once

#include <map>

#include "generators/pipeline/chain.h"
#include "generators/pipeline/values.h"

namespace halokit::algorithms {

/// A pass of a pipeline as a chain, with the stages that its plan has.
inline Chain fuse_pass(const abi::Pass& pass, const definitions::PassArguments& arguments,
                       const ChainTiling& tiling) {
  using Halide::Expr;
  Chain chain(arguments.width, arguments.height, tiling, pass.spacing, pass.periodic);
  std::multimap<int, std::pair<abi::Held, Halide::Func>> held;

  // A value may be held with several borders.
  const auto image_under = [&](const abi::Value& filter) {
    const abi::Correlation& wanted = pass.filters[filter.index];
    const auto serves = [&](const auto& entry) {
      const int reader = entry.second.first.reader;
      if (entry.first != filter.operands[0]) return false;
      if (pass.periodic || !wanted.extends) return reader < 0;
      return reader >= 0 && pass.values[reader].operands == filter.operands &&
             pass.filters[pass.values[reader].index].border == wanted.border;
    };
    return std::find_if(held.begin(), held.end(), serves)->second.second;
  };
  const auto source = [&](definitions::Values&, int index) -> Expr {
    const abi::Value& value = pass.values[index];
    if (const auto found = held.find(index); found != held.end()) return found->second.second(chain.here());
    if (value.op == abi::Op::input)
      return cast(definitions::type_of(value), chain.read(arguments.inputs[value.index], value.channel));
    if (value.op != abi::Op::filter) return {};
    return filtered(image_under(value), pass, value, pass.spacing, arguments.arithmetic)(chain.here());
  };

  for (const abi::Stage& stage : pass.stages) {
    definitions::Values values(pass, arguments, source);
    std::vector<Chain::Field> fields;
    for (const abi::Held& one : stage.held) {
      Chain::Field& field = fields.emplace_back(Chain::Field{values.number(one.value)});
      if (one.reader < 0) continue;
      const abi::Value& filter = pass.values[one.reader];
      field.border = pass.filters[filter.index].border;
      field.fill = values.compute(filter.operands[1]);
    }
    const std::vector<Halide::Func> made = chain.hold(fields, stage.halo_x, stage.halo_y, stage.along_rows);
    for (std::size_t i = 0; i < made.size(); ++i)
      held.insert({stage.held[i].value, {stage.held[i], made[i]}});
  }

  const std::vector<std::vector<Expr>> results = definitions::Values(pass, arguments, source).results();
  if (pass.reductions.empty()) {
    chain.write(results);
  } else {
    std::vector<Expr> reduced(results.size());
    std::transform(results.begin(), results.end(), reduced.begin(),
                   [](const auto& channels) { return channels[0]; });
    chain.reduce(reduced, folds_of(pass, arguments.arithmetic));
  }
  return chain;
}

}  // namespace halokit::algorithms
