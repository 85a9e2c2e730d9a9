#include "generators/pointwise/combine.h"
#include "generators/common/generator.h"
#include "schedules/pointwise/combine.h"

namespace halokit::generators {

class Combine : public KernelGenerator<Combine> {
 public:
  Input<int> operation{"operation"};  ///< An `abi::Combination`.
  Input<Buffer<void, 3>> a{"a"};
  Input<Buffer<void, 3>> b{"b"};
  Input<double> first{"first"};
  Input<double> second{"second"};
  Output<Buffer<void, 3>> out{"out"};  ///< May be `a` or `b`.

  void configure() {
    a.set_type(type);
    b.set_type(type);
    out.set_type(type);
  }

  void generate() {
    const Var u("u"), y("y"), item("item");
    std::vector<Expr> chosen;
    Expr result;
    for (int code = 0; code <= abi::combine_difference; ++code) {
      const Expr own = algorithms::combine(abi::Combination(code), a(u, y, item), b(u, y, item),
                                           Halide::cast(type, first), Halide::cast(type, second));
      result = code == 0 ? own : select(chosen.emplace_back(operation == code), own, result);
    }
    Func combined("combined");
    combined(u, y, item) = result;
    out = combined;
    start_at_origin(a, b, out);
    schedules::schedule_combine(combined, chosen, parse_knobs<schedules::CombineKnobs>(knobs), get_target());
  }
};

}  // namespace halokit::generators

HALIDE_REGISTER_GENERATOR(halokit::generators::Combine, combine)
