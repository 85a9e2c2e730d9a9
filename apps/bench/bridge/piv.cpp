#include "bench/bridge/bridge.h"

using namespace halokit;

/// `shifts` gets every u, and then every v.
extern "C" const char* bridge_piv(const ConstView* a, const ConstView* b, double* shifts) {
  return bench::guarded([&] {
    const PivField field = piv(*a, *b, {}, bench::bridge_execution);
    for (const auto component : {&PivVector::u, &PivVector::v}) {
      for (const PivVector& vector : field.vectors) *shifts++ = vector.*component;
    }
  });
}
