#pragma once

#include <stdexcept>

namespace halokit {

/// The one exception that halokit throws. Its message is a single line naming the operation and the cause.
class Error : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

}  // namespace halokit
