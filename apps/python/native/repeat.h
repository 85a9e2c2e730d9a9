#pragma once

#include <nanobind/nanobind.h>

#include "core/overrides.h"
#include "exec/replay.h"

/// A small call spends longer on its checks and its plan than on its samples. So a call is remembered, and
/// one that differs only in where its arrays lie goes straight to its kernel.
namespace halokit::python {

namespace nb = nanobind;

/// It stands among the arguments of a call that may be remembered, under the name `recorder`.
struct Recorder {
  Recorder() { overrides.replay = &replay; }
  Recorder(const Recorder&) = delete;
  Recorder& operator=(const Recorder&) = delete;

  Replay replay;
  Overrides overrides;
};

/// Needs the GIL.
void forget_calls();

void bind_repeat(nb::module_& module);

}  // namespace halokit::python
