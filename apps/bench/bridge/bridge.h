#pragma once

#include <exception>
#include <string>

#include "halokit/halokit.h"

namespace halokit::bench {

/// Of every call, wherever its data lies.
inline Execution bridge_execution;

/// Runs a call for Python, and returns its error message or null.
template <class Body>
const char* guarded(Body&& body) noexcept {
  thread_local std::string message;
  try {
    body();
    return nullptr;
  } catch (const std::exception& error) {
    message = error.what();
    return message.c_str();
  }
}

}  // namespace halokit::bench
